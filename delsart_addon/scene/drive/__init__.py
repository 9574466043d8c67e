"""From a wanted pose to the values of a rig's controls."""

from ._drive import bend_channels, drive, undrivable
from ._eyes import Eyes

__all__ = ["Eyes", "bend_channels", "drive", "undrivable"]
