"""Synthetic hands and capture files for the tests."""

import numpy as np

from delsart_addon.skeleton._roles import FINGERS, finger_roles
from delsart_addon.skeleton._skeleton import Skeleton


def arm_skeleton(side, curl=0, joints=3):
    """A level arm, palm down, whose fingers rest curled by `curl` degrees a joint."""
    at = {side + "UpperArm": [0.2, 0, 1.5], side + "LowerArm": [0.5, 0, 1.5], side + "Hand": [0.8, 0, 1.5]}
    for finger, y in zip(FINGERS, (0.025, 0.024, 0, -0.021, -0.04), strict=True):
        point = np.array([0.825 if finger == "Thumb" else 0.9, y, 1.5])
        for j, role in enumerate(finger_roles(side, finger)[:joints]):
            at[role] = point
            bend = np.radians(curl * (j + 1))
            way = [0.7, 0.6, -0.35] if finger == "Thumb" else [np.cos(bend), 0, -np.sin(bend)]
            point = point + np.array(way) * (0.044, 0.028, 0.024)[j]
    mirror = np.array([1 if side == "right" else -1, 1, 1])
    return Skeleton({joint: np.array(point) * mirror for joint, point in at.items()}, {})
