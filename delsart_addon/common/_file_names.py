"""The names that a file can have on every system."""

import re

from ._errors import DelsartError

_LONGEST = 255
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*]')


def check_length(name: str) -> None:
    if len(name.encode(errors="replace")) > _LONGEST:
        raise DelsartError(f"The name {name[:40]}... is over {_LONGEST} bytes. Choose a shorter one.")


def check_portable(name: str) -> None:
    """Refuse a name of a file or folder that Windows would reject, or take for something else."""
    check_length(name)
    if found := _FORBIDDEN.search(name):
        raise DelsartError(f"The name {name!r} holds {found[0]!r}, which Windows forbids. Choose another.")
    if found := _DEVICE.fullmatch(name):
        raise DelsartError(f"The name {name!r} means the device {found[1].upper()} on Windows. Choose another.")
    if name.endswith((".", " ")):
        raise DelsartError(f"The name {name!r} ends in a dot or a space, which Windows drops. Choose another.")
