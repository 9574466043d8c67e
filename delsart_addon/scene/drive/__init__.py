"""From a wanted pose to the values of a rig's controls."""

from ._bends import bend_channels
from ._drive import drive, undrivable
from ._eyes import Eyes

__all__ = ["Eyes", "bend_channels", "drive", "undrivable"]
