"""One held pose, laid over the pose that a character is in."""

from collections.abc import Collection

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._roles import PARTS, SIDES
from ..skeleton._rotations import Array, slerp
from ._attitude import solve_arms
from ._figure import Figure, both
from ._fingers import curl_of, resting_fingers
from ._legs import reach_with_legs, stance
from ._mixing import mix
from ._posture import DEGREE, Posture
from ._sight import bearing_of, facing_of, look, rise_of, wrapped
from ._solver import solve
from ._trunk import turn_head

_MOST_LOOK = 110 * DEGREE


def still_pose(
    figure: Figure, posture: Posture, under: Pose, target: Array | None, parts: Collection[str], influence: float
) -> Pose:
    """With its legs the character turns to face `target` `[1, 3]`. Without them it looks round from where it is."""
    posture, stands = Posture(posture.values.copy()), "legs" in parts
    facing = np.zeros(1) if stands else facing_of(under.turn["hips"])
    if not stands:  # The trunk has no dropped or turned hip to answer.
        posture["weight"] = posture["hips_turn"] = 0
    if target is not None:
        way = target - (figure.eyes if stands else under.at["head"])
        if stands:
            facing = bearing_of(target)
        look(posture, np.clip(wrapped(bearing_of(way) - facing), -_MOST_LOOK, _MOST_LOOK) * (not stands), rise_of(way))
    whole = solve(figure, posture, stance(figure, posture, facing))
    if influence == 1 and len(parts) == len(PARTS):
        return whole
    return lay_over(figure, under, whole, posture, parts, influence)


def lay_over(
    figure: Figure, under: Pose, whole: Pose, posture: Posture, parts: Collection[str], influence: float
) -> Pose:
    """Head and arms are then aimed afresh from the trunk as it came out. That matters only near full influence."""
    skeleton = figure.skeleton
    pose = mix(skeleton, under, whole, skeleton.joints_of(parts), influence)
    if "legs" in parts:  # Blending the joints alone would swing the feet through the floor.
        before, after = both(under.at, "Foot"), both(whole.at, "Foot")
        for side in SIDES:
            pose.turn[side + "Foot"] = slerp(under.turn[side + "Foot"], whole.turn[side + "Foot"], influence)
        reach_with_legs(figure, pose, pose.copy(), before + (after - before) * influence)
    if "head" in parts:
        wanted = slerp(pose.turn["head"], whole.turn["head"], influence**4)
        turn_head(figure, pose, pose.copy(), wanted, np.zeros(len(posture)))
    arms = skeleton.joints_of({"left_arm", "right_arm"}.intersection(parts))
    if arms:
        reaching = pose.copy()
        curl = curl_of(resting_fingers(figure, posture))
        solve_arms(figure, pose, posture, both(pose.at, "UpperArm"), curl).put(figure, reaching)
        pose = mix(skeleton, pose, reaching, arms, influence**4)
    return pose
