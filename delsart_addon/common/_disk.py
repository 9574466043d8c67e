"""Finding the bundled assets, and reading and writing users' files safely."""

import codecs
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ._errors import DelsartError
from ._numbers import shown

FilePath = str | os.PathLike[str]

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package in the extension and the wheel, beside it in a checkout.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def read_text(path: FilePath) -> str:
    """A text file in any of the encodings that editors and spreadsheets save, with "\\n" line ends."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise DelsartError(f"Cannot read {path}: {error.strerror}.") from error
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-le" if data[0] else "utf-16-be", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A temporary name with the same suffix, renamed to `path` if the block succeeds."""
    path = Path(path)
    temporary = path.with_name(f".delsart-{secrets.token_hex(4)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        os.replace(temporary, path)
    except OSError as error:
        raise DelsartError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_text(path: FilePath, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def check_format(found: object, known: int, what: str) -> None:
    """Refuse stored data of a newer format than this version reads."""
    if isinstance(found, bool) or not isinstance(found, int | float) or found < 1 or found % 1:
        raise DelsartError(f"{what}: its format must be a whole number such as {known}, not {shown(found)}.")
    if found > known:
        raise DelsartError(f"{what} has format {shown(found)}; this DelsArt reads up to {known}. Update DelsArt.")
