"""Blending one pose into another, joint by joint against each one's parent."""

from collections.abc import Iterable

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, inverse, rotate, slerp, unrotate
from ..skeleton._skeleton import Skeleton


def mix(skeleton: Skeleton, under: Pose, over: Pose, joints: Iterable[str], amount: Array | float) -> Pose:
    """`under` with `joints` moved `amount` of the way to `over`. The other joints ride on them."""
    moving = set(joints)
    mixed, share = under.copy(), np.reshape(amount, (-1, 1))
    if "hips" in moving:
        mixed.at["hips"] = under.at["hips"] + (over.at["hips"] - under.at["hips"]) * share
        mixed.turn["hips"] = slerp(under.turn["hips"], over.turn["hips"], share[:, 0])
    limbs = [joint for joint in skeleton.joints[1:] if joint in moving]
    local = {}
    if limbs:
        (offsets, bends), (other_offsets, other_bends) = (_local(skeleton, pose, limbs) for pose in (under, over))
        blended = offsets + (other_offsets - offsets) * share, slerp(bends, other_bends, share[:, 0])
        local = dict(zip(limbs, zip(*blended, strict=True), strict=True))
    for joint in skeleton.joints[1:]:
        parent = str(skeleton.parents[joint])
        if joint in local:
            mixed.at[joint] = mixed.at[parent] + rotate(mixed.turn[parent], local[joint][0])
            mixed.turn[joint] = mixed.turn[parent] @ local[joint][1]
        elif mixed.turn[parent] is not under.turn[parent]:
            carry(mixed, under, parent, (joint,))
    return mixed


def carry(pose: Pose, base: Pose, parent: str, joints: Iterable[str]) -> None:
    """Move joints rigidly with a parent, from where `base` has them to where `pose` has the parent."""
    change = pose.turn[parent] @ inverse(base.turn[parent])
    for joint in joints:
        pose.at[joint] = pose.at[parent] + rotate(change, base.at[joint] - base.at[parent])
        pose.turn[joint] = change @ base.turn[joint]


def _local(skeleton: Skeleton, pose: Pose, joints: list[str]) -> tuple[Array, Array]:
    parents = [str(skeleton.parents[joint]) for joint in joints]
    above = np.array([pose.turn[parent] for parent in parents])
    offsets = np.array([pose.at[joint] - pose.at[parent] for joint, parent in zip(joints, parents, strict=True)])
    return unrotate(above, offsets), inverse(above) @ np.array([pose.turn[joint] for joint in joints])
