"""A beat as the solver takes it: the pose that it asks for, where it looks, and how it gives way to the next."""

from ._attitude import Feeling, still_attitude
from ._gaze import gaze
from ._line_of_sight import bearing_of, facing_of, look, rise_of, trunk_share, within_reach, wrapped
from ._target_path import TargetPath, watched_frames
from ._transitions import Cue, emotion_weights, follow, follow_postures, hump

__all__ = [
    "Cue",
    "Feeling",
    "TargetPath",
    "bearing_of",
    "emotion_weights",
    "facing_of",
    "follow",
    "follow_postures",
    "gaze",
    "hump",
    "look",
    "rise_of",
    "still_attitude",
    "trunk_share",
    "watched_frames",
    "within_reach",
    "wrapped",
]
