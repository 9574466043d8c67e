"""The bundled mannequin, and a set to show it on."""

from ._demo_set import mark, set_stage
from ._mannequin import add_mannequin

__all__ = ["add_mannequin", "mark", "set_stage"]
