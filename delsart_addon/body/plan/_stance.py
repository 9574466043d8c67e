"""Where the feet are on the floor."""

from dataclasses import dataclass

import numpy as np

from ...geometry import Array, Z, about, rotate, smoothstep, vectors
from ...skeleton import Pose
from ..figure import OUTWARD, Figure, both
from ..style import Posture


@dataclass(frozen=True)
class Footing:
    """Feet on the floor, in the character's frame. Headings are radians to the left."""

    place: Array  # [T, 2, 3] each ankle's place on the floor with the foot flat; z lifts the foot.
    heading: Array  # [T, 2]
    facing: Array  # [T] the way that the stance faces.
    shift: Array  # [T] weight moved rightward for a step, on top of the posture's.
    stepping: Array  # [T] from 0 at a stand to 1 in the midst of steps.

    def __getitem__(self, frames: slice) -> "Footing":
        return Footing(*(values[frames] for values in vars(self).values()))


def stance(figure: Figure, posture: Posture, facing: Array) -> Footing:
    foot = posture["foot"]
    place = vectors((foot[..., 0] + figure.extra_stance) * OUTWARD, foot[..., 1], 0.0)
    heading = facing[:, None] - posture["toes_out"] * OUTWARD
    return Footing(rotate(about(Z, facing[:, None]), place), heading, facing, *np.zeros((2, len(facing))))


def on_its_feet(pose: Pose) -> Array:
    """`[T]`: 1 standing, and 0 sitting, kneeling or lying."""
    return smoothstep((both(pose.positions, "UpperLeg") - both(pose.positions, "Foot"))[..., 2].max(1), 0.62, 0.8)
