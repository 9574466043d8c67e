"""Averaging motion over time, in a way that keeps a loop closed."""

from dataclasses import dataclass

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, length

_LANDMARKS = ("head", "leftLowerArm", "rightLowerArm", "leftFoot", "rightFoot")


@dataclass(frozen=True)
class Smoother:
    rate: float
    """Frames a second."""
    period: int = 0
    """The frames after which the motion repeats, or 0 if it does not."""

    def __call__(self, values: Array, seconds: float) -> Array:
        """Close to a Gaussian blur of that deviation along the first axis, in time that does not depend on it."""
        half = round(seconds * self.rate)
        if half < 1 or len(values) < 3:
            return values
        margins = [(3 * half, 3 * half)] + [(0, 0)] * (values.ndim - 1)
        blurred = np.pad(values[: self.period], margins, "wrap") if self.period else np.pad(values, margins, "reflect")
        for _ in range(3):
            total = np.cumsum(blurred, 0)
            blurred = (total[2 * half :] - total[: -2 * half] + blurred[: -2 * half]) / (2 * half + 1)
        return blurred[np.arange(len(values)) % len(blurred)]


def softened(values: Array) -> Array:
    """Without kinks from one frame to the next. The ends stay, so that loops close and stretches join."""
    values = values.copy()
    for _ in range(3 * (len(values) > 2)):
        values[1:-1] = (values[:-2] + 2 * values[1:-1] + values[2:]) / 4
    return values


def smoother_for(pose: Pose, rate: float) -> Smoother:
    """A motion loops if it ends as it began, or one frame short of that."""
    shape = np.array([pose.at[joint] - pose.at["hips"] for joint in _LANDMARKS])
    count = shape.shape[1]
    if count < 4:
        return Smoother(rate)
    gap = length(shape[:, -1] - shape[:, 0]).max()
    stride = length(shape[:, [1, -2]] - shape[:, [0, -3]]).max()
    return Smoother(rate, count - 1 if gap <= 0.4 * stride + 1e-4 else count if gap <= 1.6 * stride else 0)
