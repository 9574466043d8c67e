"""Reading a job file into rows of text: CSV with a job a row, or TOML whose lists multiply out."""

import itertools
import math
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...common import (
    FORMAT_COLUMN,
    MAX_JOBS,
    DelsartError,
    check_format,
    check_unambiguous,
    names_format,
    read_table,
    read_text,
    warn,
    warn_of_notes,
)
from ._job import COLUMNS, FORMAT_1_COLUMNS, SIGHTS, SWITCHES

FORMAT = 2
_SPARE_COLUMNS = ("",) * 32


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """Without the empty ones."""
    fault: str = ""
    loose: tuple[str, ...] = ()
    """Values whose column is in doubt."""
    notes: dict[str, str] = field(default_factory=dict)
    """The cells of the user's own columns."""


def read_rows(path: Path) -> list[Row]:
    rows = list(itertools.islice(_toml_rows(path) if path.suffix.lower() == ".toml" else _csv_rows(path), MAX_JOBS + 1))
    _check_count(path, len(rows))
    if not rows:
        raise DelsartError(f"{path.name} holds no jobs. Add a row under its header.")
    return rows


def _check_count(path: Path, count: int) -> None:
    if count > MAX_JOBS:
        raise DelsartError(f"{path.name} holds more jobs than the limit of {MAX_JOBS:,}. Split it into several files.")


def _csv_rows(path: Path) -> Iterator[Row]:
    table = read_table(path, lambda names: {"input", "output"} <= set(names), "columns named input and output")
    header = [own if (own := re.sub(r"[\s-]+", "_", name)) in COLUMNS else name for name in table.header]
    # With columns to spare, a row that is too long is refused here, alone, and not with the whole file.
    table, width = replace(table, header=table.header + _SPARE_COLUMNS), len(header)
    known = (*COLUMNS, FORMAT_COLUMN) if names_format(table, FORMAT) else FORMAT_1_COLUMNS
    if twice := next((name for name in COLUMNS if name in known and header.count(name) > 1), None):
        raise DelsartError(f"{path.name} has two columns named {twice!r}. Remove one.")
    unused = [name for name in header if name and name not in known and name not in COLUMNS]
    newer: list[tuple[str, str, str]] = []
    for line, values in table.rows():
        filled = {name: value for name, value in zip(header, values, strict=False) if name and value}
        cells = {name: value for name, value in filled.items() if name in known}
        notes = {name: value for name, value in filled.items() if name not in known}
        patterns = (cells.get("output", "") + cells.get("clip", "")).lower()
        unused = [name for name in unused if f"{{{name}}}" not in patterns]
        newer += [(f"line {line}", name, value) for name, value in notes.items() if name in COLUMNS]
        if any(values[width:]):
            fault = "The row has more values than there are columns. Put quotes round a value that holds a comma."
            yield Row(line, cells, fault, tuple(filter(None, values)), notes)
        else:
            unnamed = tuple(value for name, value in zip(header, values, strict=False) if value and not name)
            yield Row(line, cells, _thousands_in(cells, table.sure_mark), unnamed, notes)
    warn_of_notes(path.name, newer, f"add a column named format, with {FORMAT} in its first row")
    if unused:
        warn(f"{path.name}: ignored the columns {', '.join(map(repr, unused))}. Jobs use: {', '.join(COLUMNS)}.")


def _thousands_in(cells: dict[str, str], mark: str) -> str:
    """A strength cannot run to thousands, so one such as 3,000 shows the decimal mark."""
    padded = re.fullmatch(r"\d([.,])\d{3}", cells.get("strength", ""))
    try:
        for column in ("seed", "idle", "scale"):
            check_unambiguous(f"The {column}", cells.get(column, ""), padded[1] if padded else mark)
    except DelsartError as error:
        return str(error)
    return ""


def _toml_rows(path: Path) -> Iterator[Row]:
    text = read_text(path)
    try:
        shared = {key.lower(): value for key, value in tomllib.loads(text).items()}
    except (ValueError, RecursionError) as error:
        hint = " In paths, write / for \\." if "\\" in text else ""
        hint += " Retype any no-break spaces." if "\xa0" in text else ""
        raise DelsartError(f"{path.name} is not valid TOML: {error}.{hint}") from error
    check_format(shared.pop("format", FORMAT), FORMAT, path.name)
    tables = shared.pop("job", [{}])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise DelsartError(f"{path.name}: each group of jobs starts with [[job]], in double brackets.")
    lines = _lines_matching(text, r"\[\[\s*job\s*\]\]") or _lines_matching(text, r"\w")[:1]
    groups = [
        {key.lower(): _choices(path, key.lower(), value) for key, value in (shared | table).items()} for table in tables
    ]
    _check_count(path, sum(math.prod(map(len, group.values())) for group in groups))
    for group, line in zip(groups, itertools.chain(lines, itertools.repeat(1)), strict=False):
        for values in itertools.product(*group.values()):
            yield Row(line, {key: value for key, value in zip(group, values, strict=True) if value})


def _lines_matching(text: str, start: str) -> list[int]:
    return [number for number, line in enumerate(text.split("\n"), 1) if re.match(start, line.strip(), re.IGNORECASE)]


def _choices(path: Path, key: str, value: Any) -> list[str]:
    if key not in COLUMNS:
        raise DelsartError(f"{path.name}: the key {key!r} is unknown. Jobs use: {', '.join(COLUMNS)}.")
    choices = value if isinstance(value, list) and not (key in SIGHTS and _is_position(value)) else [value]
    texts = [",".join(map(str, each)) if key in SIGHTS and _is_position(each) else each for each in choices]
    kinds = (str, int, bool) if key in SWITCHES else (str, int, float)
    if not texts or not all(type(each) in kinds for each in texts):
        raise DelsartError(f"{path.name}: {key} must be a text, a number or a list of those, not {value!r}.")
    if any(re.search(r"[\x00-\x1f]", str(each)) for each in texts):
        raise DelsartError(f"{path.name}: {key} holds a control character: {value!r}. In paths, write / for \\.")
    return [str(each).strip() for each in texts]


def _is_position(value: object) -> bool:
    return isinstance(value, list) and len(value) == 3 and all(type(part) in (int, float) for part in value)
