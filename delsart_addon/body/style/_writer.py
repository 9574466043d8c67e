"""Writing a style as TOML that reads back the same."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from ...skeleton import SIDES
from ._posture import FIELDS, TOUCHES
from ._reader import FORMAT, load_style
from ._style import Cell, Style, Values


def style_as_toml(style: Style, extends: str | None = None) -> str:
    """All of it; or, for one that only adds to the bundled style that it `extends`, what differs."""
    head, tables = f"format = {FORMAT}", _tables(style)
    if extends:
        head, base = f"{head}\nextends = {_text(extends)}", _tables(load_style(extends))
        tables = {name: [line for line in lines if line not in base.get(name, ())] for name, lines in tables.items()}
        tables = {name: lines for name, lines in tables.items() if lines}
    return "\n\n".join([head, *("\n".join([f"[{name}]", *lines]) for name, lines in tables.items())]) + "\n"


def _tables(style: Style) -> dict[str, list[str]]:
    tables = {"acting": [f"{name} = {_number(value)}" for name, value in asdict(style.acting).items()]}
    for region, cells in style.cells.items():
        tables |= {f"{region}.{name}": list(_cell(cell)) for name, cell in cells.items()}
    for name, emotion in style.emotions.items():
        tables[f"emotions.{name}"] = [f"arrival = {_number(emotion.arrival)}", f"breath = {_number(emotion.breath)}"]
        for region, entry in emotion.regions.items():
            tables[f"emotions.{name}.{region}"] = [f"cells = {json.dumps(entry.cells)}", *_cell(entry.shading)]
        tables[f"emotions.{name}.carriage"] = list(_values(emotion.carriage))
        tables[f"emotions.{name}.movement"] = [f"{k} = {_number(v)}" for k, v in asdict(emotion.movement).items()]
    return tables


def _cell(cell: Cell) -> Iterator[str]:
    if cell.meaning is not None:
        yield f"meaning = {_text(cell.meaning)}"
    yield from _values(cell.values)


def _values(values: Values) -> Iterator[str]:
    for (name, side), numbers in values.items():
        alike = not FIELDS[name].sided or values.get((name, 1 - side)) == numbers
        if not (alike and side):
            yield f"{'' if alike else SIDES[side] + '.'}{name} = {_value(name, numbers)}"


def _value(name: str, numbers: tuple[float, ...]) -> str:
    if name == "touch":
        return _text(TOUCHES[numbers.index(1)] if any(numbers) else "none")
    listed = ", ".join(map(_number, numbers))
    return f"[{listed}]" if FIELDS[name].size > 1 else listed


def _number(value: float) -> str:
    return f"{value:.12g}"


def _text(text: str) -> str:
    """JSON's escapes are TOML's, but for the delete character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
