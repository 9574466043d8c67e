"""The half-written files of saves that were killed."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def leftover_mark(path: Path) -> str:
    """Starts the temporary name of a save to this path, so that another batch's files are never taken for ours."""
    return f".{zlib.crc32(os.fsencode(path.name)):08x}"


def remove_leftovers(paths: Iterable[Path]) -> None:
    marked = {path.with_name(leftover_mark(path)) for path in paths}
    for folder in filter(os.path.isdir, {path.parent for path in marked}):
        for leftover in folder.glob(".*.delsart-*"):
            if leftover.with_name(leftover.name.partition(".delsart-")[0]) in marked:
                with suppress(OSError):
                    leftover.unlink()
