"""The control map: which of a rig's controls move each joint, found by tracing constraints or by trying them."""

from ._control_map import ControlMap, Twist, known_controls, map_controls, measure_controls
from ._controls import Control, Plane
from ._measuring import MOST_EVALUATIONS, Measured
from ._rehearsal import Rehearsal, rehearsing

__all__ = [
    "Measured",
    "MOST_EVALUATIONS",
    "Control",
    "ControlMap",
    "Plane",
    "Rehearsal",
    "Twist",
    "known_controls",
    "map_controls",
    "measure_controls",
    "rehearsing",
]
