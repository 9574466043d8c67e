"""Reading captures. Each format gives a `Capture` for every hand in the file; repairs make a `Take` of one."""

from .. import check_frames
from ._capture import Capture
from ._formats import READERS, read_captures, takes_of
from ._hierarchy import HandJoints, captures_of, find_hands, no_hand
from ._joint_angles import angles_as_csv
from ._smplx import checked_zero_hand

__all__ = [
    "checked_zero_hand",
    "READERS",
    "Capture",
    "HandJoints",
    "angles_as_csv",
    "captures_of",
    "check_frames",
    "find_hands",
    "no_hand",
    "read_captures",
    "takes_of",
]
