"""Reading a style's TOML and checking it. Every refusal names the file and the key."""

import difflib
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...common import ASSETS, EMOTIONS, DelsartError, FilePath, check_format, read_text
from ...skeleton import SIDES
from ._acting import Acting
from ._movement import MOVEMENT_RANGES, Movement
from ._posture import FIELDS, TOUCHES
from ._style import CARRIED, CELLS, Cell, EmotionStyle, RegionStyle, Style, Values

FORMAT = 2  # Format 1 has no [acting] and no movement.
BUNDLED = ("delsarte", "natural")
TIMING = {"arrival": (0.1, 10.0), "breath": (0.5, 20.0)}

_MISSING = 'missing; add it, or start the file with extends = "delsarte"'

Table = dict[str, Any]


def style_path(style: FilePath) -> Path:
    if style in BUNDLED:
        return ASSETS / "styles" / f"{style}.toml"
    if not isinstance(style, str | Path) or not Path(style).is_file():
        raise DelsartError(f"Unknown style {str(style)!r}. Give {' or '.join(BUNDLED)}, or the path of a style file.")
    return Path(style)


def load_style(style: FilePath) -> Style:
    """A bundled style by name, or a file. A file is read afresh, so that edits show at once."""
    return _bundled(style) if style in BUNDLED else _from_file(style)


def _from_file(style: FilePath) -> Style:
    path = style_path(style)
    return parse_style(read_text(path), path.name)


_bundled = lru_cache(_from_file)


@lru_cache(maxsize=16)
def parse_style(text: str, name: str) -> Style:
    """Its tables are laid over the style that it extends."""
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise DelsartError(f"{name} is not valid TOML: {error}.") from error
    check_format(tables.get("format", FORMAT), FORMAT, name)
    read, base = _Reader(name), Style()
    read.keys(tables, "", ("format", "extends", "acting", "emotions", *CELLS))
    if "extends" in tables:
        read.choice(tables["extends"], "extends", BUNDLED)
        base = load_style(tables["extends"])
    cells = {region: read.cells(tables, region, base.cells.get(region, {})) for region in CELLS}
    style = Style(cells, read.emotions(tables, base.emotions), read.acting(tables, base.acting))
    read.check_complete(style)
    return style


class _Reader:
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

    def value(self, name: str, value: object, place: str) -> tuple[float, ...]:
        field = FIELDS[name]
        if name == "touch":
            self.choice(value, place, ("none", *TOUCHES))
            return tuple(float(value == touch) for touch in TOUCHES)
        numbers = [value] if field.size == 1 else value
        if not isinstance(numbers, list) or len(numbers) != field.size:
            raise self.refuse(place, f"expected a list of {field.size} numbers, not {value!r}")
        return tuple(self.number(number, place, field.low, field.high) for number in numbers)

    def values(self, table: object, place: str, region: str, others: tuple[str, ...] = ()) -> Values:
        names = [n for n, f in FIELDS.items() if f.region == region or (region == "carriage" and n in CARRIED)]
        sided = [name for name in names if FIELDS[name].sided]
        table = self.keys(table, place, (*others, *names, *(SIDES if sided else ())))
        found: Values = {}
        for name in names:
            if name in table:
                value = self.value(name, table[name], f"{place}.{name}")
                found |= {(name, side): value for side in range(1 + FIELDS[name].sided)}
        for side, word in enumerate(SIDES):
            for name, value in self.keys(table.get(word, {}), f"{place}.{word}", sided).items():
                found[name, side] = self.value(name, value, f"{place}.{word}.{name}")
        return found

    def cell(self, table: Table, place: str, region: str, base: Cell, others: tuple[str, ...] = ()) -> Cell:
        values = self.values(table, place, region, (*others, "meaning"))
        if not isinstance(table.get("meaning", ""), str):
            raise self.refuse(f"{place}.meaning", "expected text in quotes")
        return Cell(base.values | values, table.get("meaning", base.meaning))

    def cells(self, tables: Table, region: str, base: Mapping[str, Cell]) -> dict[str, Cell]:
        own = self.keys(tables.get(region, {}), region, CELLS[region])
        return {
            **base,
            **{name: self.cell(own[name], f"{region}.{name}", region, base.get(name, Cell())) for name in own},
        }

    def acting(self, tables: Table, base: Acting) -> Acting:
        ranges = {field.name: field.metadata["range"] for field in fields(Acting)}
        own = self.keys(tables.get("acting", {}), "acting", ranges)
        return replace(base, **{name: self.number(own[name], f"acting.{name}", *ranges[name]) for name in own})

    def emotions(self, tables: Table, base: Mapping[str, EmotionStyle]) -> dict[str, EmotionStyle]:
        own = self.keys(tables.get("emotions", {}), "emotions", EMOTIONS)
        return {
            name: self.emotion(own.get(name, {}), f"emotions.{name}", base.get(name, EmotionStyle()))
            for name in EMOTIONS
        }

    def emotion(self, table: Table, place: str, base: EmotionStyle) -> EmotionStyle:
        self.keys(table, place, (*CELLS, "carriage", "movement", *TIMING))
        base = replace(base, movement=self.movement(table.get("movement", {}), f"{place}.movement", base.movement))
        timing = {key: self.number(table[key], f"{place}.{key}", *TIMING[key]) for key in TIMING if key in table}
        carriage = self.values(table.get("carriage", {}), f"{place}.carriage", "carriage")
        regions = {r: self.region(table[r], f"{place}.{r}", r, base.regions.get(r)) for r in CELLS if r in table}
        return replace(base, regions={**base.regions, **regions}, carriage=base.carriage | carriage, **timing)  # type: ignore[arg-type]

    def movement(self, table: object, place: str, base: Movement) -> Movement:
        own = self.keys(table, place, MOVEMENT_RANGES)
        return replace(base, **{key: self.number(own[key], f"{place}.{key}", *MOVEMENT_RANGES[key]) for key in own})

    def region(self, table: Table, place: str, region: str, base: RegionStyle | None) -> RegionStyle:
        # Shading that was made for other cells no longer applies.
        kept = base if isinstance(table, dict) and "cells" not in table else None
        shading = self.cell(table, place, region, kept.shading if kept else Cell(), ("cells",))
        if kept:
            return RegionStyle(kept.cells, shading)
        if (cells := table.get("cells")) is None:
            raise self.refuse(f"{place}.cells", _MISSING)
        if not isinstance(cells, list) or len(cells) != 2:
            raise self.refuse(f"{place}.cells", f"expected the cells at strength 0 and at 5, not {cells!r}")
        for cell in cells:
            self.choice(cell, f"{place}.cells", CELLS[region])
        return RegionStyle((cells[0], cells[1]), shading)

    def check_complete(self, style: Style) -> None:
        for region, cells in CELLS.items():
            for cell in cells:
                if cell not in style.cells[region]:
                    raise self.refuse(f"{region}.{cell}", _MISSING)
            for name, emotion in style.emotions.items():
                if region not in emotion.regions:
                    raise self.refuse(f"emotions.{name}.{region}.cells", _MISSING)
