"""The control map: which of a rig's controls move each joint."""

from ._control_map import ControlMap, Twist, map_controls
from ._controls import Control

__all__ = ["Control", "ControlMap", "Twist", "map_controls"]
