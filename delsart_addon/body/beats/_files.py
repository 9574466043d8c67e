"""Lists of beats as CSV or JSON files."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...common import (
    DelsartError,
    FilePath,
    check_format,
    check_unambiguous,
    checked_number,
    parse_number,
    read_table,
    read_text,
    write_text,
)
from ._beat import Beat, checked_beats

FORMAT = 1
_REQUIRED = ("frame", "emotion", "strength")
_KEYS = (*_REQUIRED, "target", "bone", "transition")
_FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r", "'")


def read_beats(path: FilePath) -> list[Beat]:
    """From CSV or JSON. Targets come as names or positions, and are looked up when the beats are performed."""
    name = Path(path).name
    entries, plain = (_json_entries(path), True) if Path(path).suffix.lower() == ".json" else _csv_entries(path)
    beats = []
    for place, entry in entries:
        try:
            beats.append(_beat(entry, plain))
        except DelsartError as error:
            raise DelsartError(f"{name}, {place}: {error}") from error
    try:
        return checked_beats(beats)
    except DelsartError as error:
        raise DelsartError(f"{name}: {error}") from error


def write_beats(path: FilePath, beats: Iterable[Beat]) -> None:
    """As JSON or CSV, by the file's suffix."""
    entries, suffix = [_entry(beat) for beat in checked_beats(beats)], Path(path).suffix.lower()
    if suffix == ".json":
        write_text(path, json.dumps({"format": FORMAT, "beats": entries}, indent=2, ensure_ascii=False) + "\n")
    elif suffix == ".csv":
        table = io.StringIO()
        writer = csv.DictWriter(table, _KEYS, lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: _cell(value) for key, value in entry.items()} for entry in entries)
        write_text(path, "\ufeff" + table.getvalue())  # Without the mark, Excel misreads names that are not English.
    else:
        raise DelsartError(f"Cannot write beats to {Path(path).name}. End its name with .csv or .json.")


def _csv_entries(path: FilePath) -> tuple[list[tuple[str, Any]], bool]:
    table = read_table(path, lambda names: set(_REQUIRED) <= set(names), "the columns frame, emotion and strength")
    return [
        (f"line {line}", {key: _unguarded(cell) for key, cell in row.items() if key in _KEYS})
        for line, row in table.records()
    ], table.plain


def _json_entries(path: FilePath) -> list[tuple[str, Any]]:
    name = Path(path).name
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DelsartError(f"{name} is not valid JSON: {error}.") from error
    if isinstance(stored, dict):
        stored = {key.lower(): value for key, value in stored.items()}
        check_format(stored.get("format", FORMAT), FORMAT, name)
        stored = stored.get("beats")
    if not isinstance(stored, list):
        raise DelsartError(f'{name} holds no beats. It needs a list named "beats".')
    return [(f"beat {number}", entry) for number, entry in enumerate(stored, 1)]


def _beat(entry: object, plain: bool) -> Beat:
    if not isinstance(entry, Mapping):
        raise DelsartError(f"A beat needs a frame, an emotion and a strength, not {entry!r}.")
    given = {key.lower(): value for key, value in entry.items() if key.lower() in _KEYS and value not in (None, "")}
    if missing := [key for key in _REQUIRED if key not in given]:
        raise DelsartError(f"The beat has no {missing[0]}.")
    # Frames run to thousands and strengths do not, so only a strength such as 3,000 shows that 1,200 is 1.2.
    padded = re.fullmatch(r"\d([.,])\d{3}", given["strength"]) if isinstance(given["strength"], str) else None
    for key in ("frame", "transition"):
        if isinstance(given.get(key), str):
            check_unambiguous(f"The {key}", given[key], padded[1] if padded else "." if plain else "")
    for key in ("frame", "strength", "transition"):
        if isinstance(given.get(key), str) and (number := parse_number(given[key])) is not None:
            given[key] = number
    if not isinstance(given.get("target", ""), str | list) or not isinstance(given.get("bone", ""), str):
        raise DelsartError("A target is an object's name or three numbers, and a bone is a name.")
    if isinstance(given.get("target"), list):
        given["target"] = tuple(given["target"])
    return Beat(**given)


def _entry(beat: Beat) -> dict[str, Any]:
    target, bone = beat.target, beat.bone
    if hasattr(target, "id_data"):
        target, bone = target.id_data.name, bone if target.id_data == target else target.name
    elif target is not None and not isinstance(target, str):
        target = [checked_number("A target's coordinate", number, -1e30, 1e30) for number in target]
    values = (beat.frame, beat.emotion, beat.strength, target, bone, beat.transition)
    return {key: _plain(value) for key, value in zip(_KEYS, values, strict=True) if value is not None}


def _plain(value: object) -> object:
    """Blender holds a slider in single precision, whose last digits are noise."""
    if not isinstance(value, float):
        return value
    return int(value) if value.is_integer() else round(value, 5)


def _cell(value: object) -> object:
    text = " ".join(map(repr, value)) if isinstance(value, list) else value
    # A spreadsheet would run a name that starts as a formula does.
    return "'" + text if isinstance(text, str) and text.startswith(_FORMULA_MARKS) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_MARKS) else cell
