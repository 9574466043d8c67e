"""Beats over time: transitions, steps, gaze and life, worked out before any frame is solved."""

from ..cues import Cue, Feeling, TargetPath, still_attitude, watched_frames
from ._direction import Direction
from ._on_the_spot import plan_on_the_spot
from ._over_motion import plan_over_motion
from ._plan import Plan, PosedArms, Underlay
from ._source_curves import SourceCurves
from ._stance import Footing
from ._still import plan_still

__all__ = [
    "SourceCurves",
    "PosedArms",
    "Feeling",
    "still_attitude",
    "Cue",
    "Direction",
    "Footing",
    "Plan",
    "TargetPath",
    "Underlay",
    "plan_on_the_spot",
    "plan_over_motion",
    "plan_still",
    "watched_frames",
]
