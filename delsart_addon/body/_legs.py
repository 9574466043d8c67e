"""Standing: where the feet are, where that puts the pelvis, and the legs between them."""

from dataclasses import dataclass

import numpy as np

from ..skeleton._easing import smoothstep
from ..skeleton._limb import Limb, limb_as_posed
from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, X, Y, Z, about, across, between, length, rotate, unit
from ._figure import OUTWARD, Figure, both, midway, put_both
from ._posture import DEGREE, Posture

_LEAST_KNEE, _MOST_KNEE = 3 * DEGREE, 140 * DEGREE
_MOST_HEEL = 55 * DEGREE
_HIP_DROP = 9 * DEGREE  # With all the weight on one leg.
_SPARE_HEEL = 0.03  # How far an unweighted heel may rise so that the other knee need not bend.
_SOLE_AHEAD = 0.05  # The weight falls this far ahead of the ankle.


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
    place = np.stack([(foot[..., 0] + figure.extra_stance) * OUTWARD, foot[..., 1], np.zeros(foot.shape[:2])], -1)
    heading = facing[:, None] - posture["toes_out"] * OUTWARD
    return Footing(rotate(about(Z, facing[:, None]), place), heading, facing, *np.zeros((2, len(facing))))


def hip_drop(posture: Posture) -> Array:
    """The pelvis's roll toward the right. The hip that bears no weight is the one that drops."""
    return -_HIP_DROP * posture["weight"]


def pelvis_turn(posture: Posture, footing: Footing) -> Array:
    return about(Z, footing.facing - posture["hips_turn"]) @ about(Y, hip_drop(posture)) @ about(X, -posture["lean"])


def stand(figure: Figure, pose: Pose, posture: Posture, footing: Footing, mass: Array) -> None:
    """Add the legs, and move `pose` so that it stands balanced. `mass` is the centre of the upper body."""
    hips = pose.at["hips"][:, None] + rotate(pose.turn["hips"][:, None], figure.hip - figure.skeleton.at["hips"])
    yaw = about(Z, footing.heading - figure.foot_heading)
    ahead = about(Z, footing.heading)[..., 1]
    ball = footing.place + figure.ankle * Z + rotate(yaw, figure.ball)
    roll_axis = rotate(about(Z, figure.foot_heading), -X)

    def ankles(heel: Array) -> tuple[Array, Array]:
        turn = yaw @ about(roll_axis, heel)
        return ball - rotate(turn, figure.ball), turn

    share = 0.5 + 0.5 * np.clip(posture["weight"] + footing.shift, -1, 1)[:, None] * OUTWARD
    heel = np.clip(posture["heel"], 0, _MOST_HEEL)
    ankle, _ = ankles(heel)
    # A knee that is a little bent at rest is this character's straight one.
    knee = np.hypot(np.maximum(posture["knee"], _LEAST_KNEE), 0.8 * np.maximum(figure.leg.bend, 0))
    support = ((ankle + _SOLE_AHEAD * ahead) * share[..., None]).sum(1)
    # Shares of the body's mass that travel with the upper body, the hip joints, the ankles and the knees.
    knees_ahead = midway(ahead * (0.5 * np.sin(knee / 2))[..., None])
    shift = (support - 0.6 * mass - 0.243 * midway(hips) - 0.157 * midway(ankle) - 0.2 * knees_ahead) / 0.843

    shift[:, 2] = 0
    apart = hips + shift[:, None] - ankle
    highest = np.sqrt(np.maximum(figure.leg.span(knee) ** 2 - length(apart[..., :2]) ** 2, 0.04)) - apart[..., 2]
    lever = np.maximum(length(figure.ball[:, :2]), 0.02)
    spare = np.minimum(_SPARE_HEEL, 0.25 * lever) * smoothstep((0.45 - share) / 0.25) * (1 - heel / _MOST_HEEL)
    shift[:, 2] = soft_minimum(
        highest[:, 0] + spare[:, 0], highest[:, 1] + spare[:, 1], 0.004 + 0.05 * footing.stepping
    )
    ankle, foot_turn = ankles(heel + np.maximum(shift[:, 2:] - highest, 0) / lever)

    for joint in pose.at:
        pose.at[joint] = pose.at[joint] + shift
    hips = hips + shift[:, None]
    # Knees point between the feet and the pelvis.
    pelvis = (footing.facing - posture["hips_turn"])[:, None]
    hinge = -about(Z, pelvis + 0.7 * (footing.heading - pelvis) - posture["knee_out"] * OUTWARD)[..., 0]
    bend = np.clip(figure.leg.bend_for(length(ankle - hips)), 0, _MOST_KNEE)
    upper, lower = figure.leg.aim(ankle - hips, hinge, bend)
    knees = hips + rotate(upper, figure.leg.upper)
    ankle = knees + rotate(lower, figure.leg.lower)
    put_both(pose, "UpperLeg", hips, upper, figure.skeleton)
    put_both(pose, "LowerLeg", knees, lower, figure.skeleton)
    put_both(pose, "Foot", ankle, foot_turn, figure.skeleton)
    put_both(pose, "Toes", ankle + rotate(foot_turn, figure.ball), yaw, figure.skeleton)


def soft_minimum(a: Array, b: Array, blend: Array | float) -> Array:
    """Never above either, and without the kink where they cross."""
    return np.minimum(a, b) - np.maximum(blend - abs(a - b), 0) ** 2 / (4 * blend)


def posed_legs(figure: Figure, pose: Pose) -> Limb:
    hip, knee, ankle = (both(pose.at, part) for part in ("UpperLeg", "LowerLeg", "Foot"))
    return limb_as_posed(knee - hip, ankle - knee, rotate(both(pose.turn, "UpperLeg"), figure.leg.hinge))


def reach_with_legs(figure: Figure, pose: Pose, base: Pose, ankles: Array) -> None:
    """Add the legs of `base` to `pose`, whose hips have moved, bent so that they end at `ankles` `[T, 2, 3]`."""
    leg = posed_legs(figure, base)
    hips = both(base.at, "UpperLeg") + (pose.at["hips"] - base.at["hips"])[:, None]
    was, goal = leg.upper + leg.lower, ankles - hips
    # Left exactly alone, a knee that the source bends backward stays so.
    bend = np.where(abs(length(goal) - length(was)) < 1e-9, leg.bend, leg.bend_for(length(goal)))
    upper, lower = leg.aim(goal, rotate(between(was, goal), across(leg.hinge, unit(was))), bend)
    knees = hips + rotate(upper, leg.upper)
    reached = knees + rotate(lower, leg.lower)
    put_both(pose, "UpperLeg", hips, upper @ both(base.turn, "UpperLeg"), figure.skeleton)
    put_both(pose, "LowerLeg", knees, lower @ both(base.turn, "LowerLeg"), figure.skeleton)
    for i, side in enumerate(("left", "right")):
        for joint in {side + "Foot", side + "Toes"} & base.at.keys():
            pose.at[joint] = base.at[joint] + reached[:, i] - base.at[side + "Foot"]
            pose.turn[joint] = base.turn[joint]
