"""Getting a character into the scene, and out to a file."""

from ..files import open_character
from ..files.export import save_character
from ..mannequin import add_mannequin

__all__ = ["add_mannequin", "open_character", "save_character"]
