"""Writing a character and its clips as glTF, FBX or BVH."""

from ._exporter import Exporter, checked_scale, save_character

__all__ = ["Exporter", "checked_scale", "save_character"]
