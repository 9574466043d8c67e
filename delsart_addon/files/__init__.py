"""Opening characters and takes, and writing glTF, FBX and BVH."""

from ._export import Exporter, remove_leftovers, save_character
from ._import import INPUT_FORMATS, files_beside, open_character, start_empty
from ._take_import import TAKE_FORMATS, TAKE_READERS, read_action

__all__ = [
    "INPUT_FORMATS",
    "TAKE_FORMATS",
    "TAKE_READERS",
    "Exporter",
    "files_beside",
    "open_character",
    "read_action",
    "remove_leftovers",
    "save_character",
    "start_empty",
]
