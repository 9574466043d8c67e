"""Beats, which say what a character feels from a frame on, and their files."""

from ._beat import Beat, checked_beats
from ._files import read_beats, write_beats
from ._typed import typed_blend, typed_parts, typed_switch

__all__ = ["typed_blend", "typed_parts", "typed_switch", "Beat", "checked_beats", "read_beats", "write_beats"]
