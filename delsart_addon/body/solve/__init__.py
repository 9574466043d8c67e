"""The passes that turn a plan into a pose, frame by frame."""

from ._passes import solve
from ._gesture_from_pose import gesture_from_pose

__all__ = ["gesture_from_pose", "solve"]
