"""Motion over time, for body and hands alike: its clock, filters, resampling, time warps and cycles."""

from ._cycles import crossfaded, cycle_starts, loop_period
from ._filters import SOFTENING_REACH, box_blurred, envelope, smoothed, softened
from ._motion import Clock, Motion
from ._resampling import at_phase, cubic, resampled, rms
from ._retiming import Retiming
from ._time_warp import EVEN, Warp, align

__all__ = [
    "cubic",
    "Retiming",
    "EVEN",
    "SOFTENING_REACH",
    "Clock",
    "Motion",
    "Warp",
    "align",
    "at_phase",
    "box_blurred",
    "crossfaded",
    "envelope",
    "cycle_starts",
    "loop_period",
    "resampled",
    "rms",
    "smoothed",
    "softened",
]
