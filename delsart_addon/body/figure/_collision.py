"""The posed body as something that arms must stay out of."""

from collections.abc import Callable

import numpy as np

from ...geometry import Array, dot, inverse, length, unit, unrotate
from ...skeleton import Pose
from ._figure import MIRROR, Figure, both


class Obstacles:
    """The trunk as its measured outline, the thighs as tapered capsules and the head as an ellipsoid."""

    def __init__(self, figure: Figure, pose: Pose) -> None:
        self._girth, rest = figure.girth, figure.skeleton.positions
        # The trunk bends, so a point is taken back to rest through both of its ends and the two are blended.
        ends = ("hips", figure.chest, "head")
        self._turns = np.array([pose.rotations[joint] for joint in ends])
        origins = np.array([[rest["hips"]], [rest[figure.chest]], [rest["head"] - self._girth.head_centre]])
        self._offsets = (origins - unrotate(self._turns, np.array([pose.positions[joint] for joint in ends])))[
            :, :, None
        ]
        self._waist = float(figure.pelvis[2]) + 0.05
        self._back = max((float(figure.shoulder[0, 2] + figure.shoulder[1, 2]) / 2 - self._waist) * 0.65, 0.05)
        self._hips = both(pose.positions, "UpperLeg").swapaxes(0, 1)[:, :, None]
        self._thighs = both(pose.positions, "LowerLeg").swapaxes(0, 1)[:, :, None] - self._hips
        self._per_thigh = self._thighs / dot(self._thighs, self._thighs)[..., None]

    def depth(self, points: Array) -> tuple[Array, Callable[[], Array]]:
        """How deep own-side points `[T, 2, P, 3]` lie in the trunk, thighs or head, and on demand the way out.

        Shapes are `[4, T, 2, P]` and `[4, T, 2, P, 3]`. Outside, the depth is negative.
        """
        girth = self._girth
        flat = (points * MIRROR[:, None]).reshape(len(points), -1, 3)
        low, high, in_head = flat @ self._turns + self._offsets
        rise = ((low[..., 2:] - self._waist) / self._back).clip(0, 1)
        at_rest = low + (high - low) * rise
        side, ahead, height = at_rest[..., 0], at_rest[..., 1] - girth.axis, at_rest[..., 2]
        depths = np.empty((4, *flat.shape[:2]))
        depths[0] = girth.radius(height, np.arctan2(side, ahead)) - np.sqrt(side * side + ahead * ahead)
        depths[0] -= np.maximum(height - girth.heights[-1], 0)

        offset = flat - self._hips
        along = dot(offset, self._per_thigh).clip(0.2, 1)
        off_thighs = offset - self._thighs * along[..., None]
        depths[1:3] = girth.thigh + (girth.knee - girth.thigh) * np.maximum(along - 0.35, 0) / 0.55 - length(off_thighs)
        depths[3] = length(in_head) * (1 / np.maximum(length(in_head / girth.head_radii), 1e-6) - 1)

        def ways_out() -> Array:
            radial, ways = (at_rest - (0, girth.axis, 0)) * (1, 1, 0), np.empty((4, *flat.shape))
            ways[0] = radial * (1 - rise) @ inverse(self._turns[0]) + radial * rise @ inverse(self._turns[1])
            # A hand leaves a thigh away from the whole body: the shortest way would flip as the thigh swings past it.
            ways[1:3] = unit(off_thighs) * 0.35 + unit(ways[0])
            ways[3] = in_head @ inverse(self._turns[2])
            return unit(ways).reshape(4, *points.shape) * MIRROR[:, None]

        return depths.reshape(4, *points.shape[:-1]), ways_out
