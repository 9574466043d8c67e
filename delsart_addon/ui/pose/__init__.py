"""The first panel: the character, its style, the choice of task, and still poses."""

from ._registration import register_pose, unregister_pose
from ._settings import pose_settings

__all__ = ["pose_settings", "register_pose", "unregister_pose"]
