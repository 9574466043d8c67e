"""Letting the pose underneath show through."""

import numpy as np

from ...geometry import slerp
from ...skeleton import SIDES, Pose
from ..figure import Figure, both
from ..plan import Plan
from ._arms import solve_arms
from ._blending import mix
from ._fingers import curl_of, resting_fingers
from ._legs import reach_with_legs
from ._trunk import turn_head


def blend_with_underlay(figure: Figure, plan: Plan, whole: Pose) -> Pose:
    """Head and arms are then aimed afresh from the trunk as it came out. That matters only near full influence."""
    if plan.underlay is None:
        return whole
    skeleton, under, influence, parts = figure.skeleton, plan.underlay.pose, plan.underlay.influence, plan.parts
    pose = mix(skeleton, under, whole, skeleton.joints_of(parts), influence)
    if "legs" in parts:  # Blending the joints alone would swing the feet through the floor.
        before, after = both(under.positions, "Foot"), both(whole.positions, "Foot")
        for foot in (side + "Foot" for side in SIDES):
            pose.rotations[foot] = slerp(under.rotations[foot], whole.rotations[foot], influence)
        reach_with_legs(figure, pose, pose.copy(), before + (after - before) * influence)
    if "head" in parts:
        wanted = slerp(pose.rotations["head"], whole.rotations["head"], influence**4)
        turn_head(figure, pose, pose.copy(), wanted, np.zeros(len(plan)))
    arms = skeleton.joints_of({"left_arm", "right_arm"}.intersection(parts))
    if arms and plan.posed_arms is not None:
        reaching, posed = pose.copy(), plan.posed_arms
        curl = curl_of(resting_fingers(figure, posed.posture, posed.fingers))
        solve_arms(figure, pose, posed.posture, curl, posed.aim).put(figure, reaching)
        pose = mix(skeleton, pose, reaching, arms, influence**4)
    return pose
