"""From a wanted pose to the values of a rig's controls."""

from ._drive import bend_channels, drive, undrivable

__all__ = ["bend_channels", "drive", "undrivable"]
