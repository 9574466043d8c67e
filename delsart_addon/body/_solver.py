"""From postures over T frames to a standing pose over T frames."""

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, Z, about, rotate
from ._attitude import clavicle_angles, free_reach, solve_arms
from ._figure import MIRROR, Figure, midway
from ._fingers import add_fingers, curl_of, resting_fingers
from ._legs import Footing, hip_drop, pelvis_turn, stand
from ._posture import Posture
from ._trunk import bend_spine, head_turn, shrug, turn_head

_COUNTER_TILT = 1.7  # The shoulders tilt against the hips, by this much more than it takes to level them.


def solve(figure: Figure, posture: Posture, footing: Footing, fingers: Array | None = None) -> Pose:
    """`fingers` `[T, 2, 21]` replaces the posture's own."""
    posture = Posture(posture.values.copy())
    posture["side"] -= _COUNTER_TILT * hip_drop(posture)
    posture["twist"] -= 0.6 * posture["hips_turn"]
    base = _rigid_trunk(figure, pelvis_turn(posture, footing))
    pose = Pose({"hips": base.at["hips"]}, {"hips": base.turn["hips"]})
    facing = about(Z, footing.facing)
    bend_spine(figure, pose, base, posture)
    turn_head(figure, pose, base, facing @ head_turn(posture), posture["neck"])
    shoulders = shrug(figure, pose, base, *clavicle_angles(posture))

    arms = rotate(facing, midway(free_reach(posture) * MIRROR * figure.arm.length[:, None]))
    before = pose.at["hips"]
    # Shares of the upper body's mass.
    mass = 0.52 * midway(shoulders) + 0.36 * _between_hips(figure, pose) + 0.12 * pose.at["head"] + 0.07 * arms
    stand(figure, pose, posture, footing, mass)
    shoulders += (pose.at["hips"] - before)[:, None]

    fingers = resting_fingers(figure, posture, fingers)
    solve_arms(figure, pose, posture, shoulders, curl_of(fingers)).put(figure, pose)
    add_fingers(figure, pose, fingers)
    return pose


def _between_hips(figure: Figure, pose: Pose) -> Array:
    return pose.at["hips"] + rotate(pose.turn["hips"], figure.pelvis - figure.skeleton.at["hips"])


def _rigid_trunk(figure: Figure, turn: Array) -> Pose:
    """The rest pose's trunk, head and shoulders, turned as one about the hips."""
    rest = figure.skeleton.at
    joints = ("hips", *figure.spine, *figure.neck, *figure.shoulder_joints)
    at = rotate(turn, np.array([rest[joint] - rest["hips"] for joint in joints])[:, None])
    return Pose(dict(zip(joints, at, strict=True)), dict.fromkeys(joints, turn))
