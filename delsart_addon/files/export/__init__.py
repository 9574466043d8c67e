"""Writing a character and its clips as glTF, FBX or BVH."""

from ._exporter import Exporter, save_character

__all__ = ["Exporter", "save_character"]
