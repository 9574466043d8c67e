"""Beats, which say what a character feels from a frame on, and their files."""

from ._beat import Beat, checked_beats
from ._files import read_beats, write_beats

__all__ = ["Beat", "checked_beats", "read_beats", "write_beats"]
