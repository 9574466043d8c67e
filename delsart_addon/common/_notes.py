"""Format 1 ignored unknown columns, so a file that names no newer format may keep notes in those added since."""

from collections.abc import Iterable

from ._errors import warn
from ._numbers import shown
from ._tables import Table, parse_number

FORMAT_COLUMN = "format"


def names_format(table: Table, number: int) -> bool:
    """Whether any row holds it under `format`. Anything else there, such as glb, is the user's own."""
    columns = [index for index, name in enumerate(table.header) if name == FORMAT_COLUMN]
    return any(parse_number(cells[index]) == number for index in columns for _, cells in table.rows())


def warn_of_notes(file_name: str, notes: Iterable[tuple[str, str, object]], remedy: str) -> None:
    """`notes` has a place, a column and a value for each cell. One warning shows the first of each column."""
    firsts: dict[str, str] = {}
    for place, column, value in notes:
        if value not in (None, ""):
            firsts.setdefault(column, f"`{column}` ({shown(value)}, {place})")
    if firsts:
        it = "them" if len(firsts) > 1 else "it"
        warn(f"{file_name}: ignored {', '.join(firsts.values())} as your own notes. To use {it}, {remedy}.")
