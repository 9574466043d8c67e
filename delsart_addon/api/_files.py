"""Getting a character into the scene, and out to a file."""

from ..scene._export import save_character
from ..scene._import import open_character
from ..scene._mannequin import add_mannequin

__all__ = ["add_mannequin", "open_character", "save_character"]
