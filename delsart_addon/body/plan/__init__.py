"""Beats over time: transitions, steps, gaze and life, worked out before any frame is solved."""

from ._attitude import Feeling, still_attitude
from ._direction import Direction
from ._on_the_spot import plan_on_the_spot
from ._over_motion import plan_over_motion
from ._plan import Plan, Underlay
from ._stance import Footing
from ._still import plan_still
from ._target_path import TargetPath, watched_frames
from ._transitions import Cue

__all__ = [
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
