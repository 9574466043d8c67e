"""Getting a character into the scene, and out to a file."""

from ..scene._mannequin import add_mannequin

__all__ = ["add_mannequin"]
