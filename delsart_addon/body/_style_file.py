"""Reading a style's TOML and checking it. Every refusal names the file and the key."""

import difflib
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from .._disk import ASSETS, FilePath, check_format, read_text
from .._emotions import EMOTIONS
from .._errors import DelsartError
from ..skeleton._roles import SIDES
from ._posture import FIELDS, TOUCHES

FORMAT = 1
BUNDLED = ("delsarte", "natural")
_DIVISIONS = ("ex", "nor", "con")
NINE_CELLS = tuple(f"{first}-{second}" for first in _DIVISIONS for second in _DIVISIONS)
CELLS = {"head": NINE_CELLS, "torso": _DIVISIONS, "arms": NINE_CELLS, "hands": NINE_CELLS, "legs": NINE_CELLS}
TIMING = {"arrival": (0.1, 10.0), "breath": (0.5, 20.0)}
# What layering changes besides its own fields.
CARRIED = (
    "pitch",
    "turn",
    "tilt",
    "neck",
    "bend",
    "swell",
    "side",
    "twist",
    "shoulder_lift",
    "shoulder_forward",
    "lean",
)

Table = dict[str, Any]


def style_path(style: FilePath) -> Path:
    if style in BUNDLED:
        return ASSETS / "styles" / f"{style}.toml"
    if not isinstance(style, str | Path) or not Path(style).is_file():
        raise DelsartError(f"Unknown style {str(style)!r}. Give {' or '.join(BUNDLED)}, or the path of a style file.")
    return Path(style)


def read_style(text: str, name: str) -> Table:
    """The tables of a style, laid over those of the style that it extends. Sided fields come as `(name, side)`."""
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise DelsartError(f"{name} is not valid TOML: {error}.") from error
    check_format(tables.get("format", FORMAT), FORMAT, name)
    check = _Checker(name)
    check.keys(tables, "", ("format", "extends", "emotions", *CELLS))
    own = {region: check.cells(tables, region) for region in CELLS} | {"emotions": check.emotions(tables)}
    base = tables.get("extends")
    if base is not None:
        check.choice(base, "extends", BUNDLED)
        own = _overlaid(read_style(read_text(style_path(base)), f"{base}.toml"), own)
    check.complete(own)
    return own


def _overlaid(base: Table, own: Table) -> Table:
    if "cells" in own:  # Adjustments that were made for other cells no longer apply.
        return own
    return base | {k: _overlaid(base.get(k, {}), v) if isinstance(v, dict) else v for k, v in own.items()}


class _Checker:
    def __init__(self, name: str) -> None:
        self.name = name

    def refuse(self, place: str, fault: str) -> DelsartError:
        return DelsartError(f"{self.name}, at {place.strip('.')}: {fault}.")

    def keys(self, table: object, place: str, known: Collection[str]) -> Table:
        if not isinstance(table, dict):
            raise self.refuse(place, f"expected a table, not {table!r}")
        for key in table:
            if key not in known:
                close = difflib.get_close_matches(key, list(known), 1)
                remedy = f"the nearest is {close[0]!r}" if close else "the keys here are " + ", ".join(known)
                raise self.refuse(f"{place}.{key}", f"unknown key; {remedy}")
        return table

    def choice(self, value: object, place: str, choices: tuple[str, ...]) -> None:
        if value not in choices:
            raise self.refuse(place, f"{value!r} is not one of {', '.join(choices)}")

    def number(self, value: object, place: str, low: float, high: float) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            raise self.refuse(place, f"expected a number from {low:g} to {high:g}, not {value!r}")
        return float(value)

    def value(self, name: str, value: object, place: str) -> list[float]:
        field = FIELDS[name]
        if name == "touch":
            self.choice(value, place, ("none", *TOUCHES))
            return [float(value == touch) for touch in TOUCHES]
        numbers = [value] if field.size == 1 else value
        if not isinstance(numbers, list) or len(numbers) != field.size:
            raise self.refuse(place, f"expected a list of {field.size} numbers, not {value!r}")
        return [self.number(number, place, field.low, field.high) for number in numbers]

    def fields(self, table: object, place: str, region: str, others: tuple[str, ...] = ()) -> dict[Any, Any]:
        names = [n for n, f in FIELDS.items() if f.region == region or (region == "carriage" and n in CARRIED)]
        sided = [name for name in names if FIELDS[name].sided]
        table = self.keys(table, place, (*others, *names, *(SIDES if sided else ())))
        found: dict[Any, Any] = {}
        for name in names:
            if name in table:
                value = self.value(name, table[name], f"{place}.{name}")
                found |= {(name, side): value for side in range(1 + FIELDS[name].sided)}
        for side, word in enumerate(SIDES):
            for name, value in self.keys(table.get(word, {}), f"{place}.{word}", sided).items():
                found[name, side] = self.value(name, value, f"{place}.{word}.{name}")
        return found

    def words(self, table: Table, place: str) -> Table:
        if not isinstance(table.get("meaning", ""), str):
            raise self.refuse(f"{place}.meaning", "expected text in quotes")
        return {"meaning": table["meaning"]} if "meaning" in table else {}

    def cells(self, tables: Table, region: str) -> Table:
        return {
            cell: self.fields(table, f"{region}.{cell}", region, ("meaning",)) | self.words(table, f"{region}.{cell}")
            for cell, table in self.keys(tables.get(region, {}), region, CELLS[region]).items()
        }

    def emotions(self, tables: Table) -> Table:
        found: Table = {}
        for emotion, table in self.keys(tables.get("emotions", {}), "emotions", EMOTIONS).items():
            place = f"emotions.{emotion}"
            self.keys(table, place, (*CELLS, "carriage", *TIMING))
            found[emotion] = {k: self.number(table[k], f"{place}.{k}", *TIMING[k]) for k in TIMING if k in table}
            found[emotion]["carriage"] = self.fields(table.get("carriage", {}), f"{place}.carriage", "carriage")
            for region in CELLS.keys() & table.keys():
                found[emotion][region] = self.mapping(table[region], f"{place}.{region}", region)
        return found

    def mapping(self, table: Table, place: str, region: str) -> Table:
        found = self.fields(table, place, region, ("cells", "meaning")) | self.words(table, place)
        if "cells" in table:
            cells = table["cells"]
            if not isinstance(cells, list) or len(cells) != 2:
                raise self.refuse(f"{place}.cells", f"expected the cells at strength 0 and at 5, not {cells!r}")
            for cell in cells:
                self.choice(cell, f"{place}.cells", CELLS[region])
            found["cells"] = tuple(cells)
        return found

    def complete(self, tables: Table) -> None:
        remedy = 'missing; add it, or start the file with extends = "delsarte"'
        for region, cells in CELLS.items():
            for cell in cells:
                if cell not in tables[region]:
                    raise self.refuse(f"{region}.{cell}", remedy)
            for emotion in EMOTIONS:
                if "cells" not in tables["emotions"].get(emotion, {}).get(region, {}):
                    raise self.refuse(f"emotions.{emotion}.{region}.cells", remedy)
