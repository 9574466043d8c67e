"""From a pose to the channel values that produce it."""

from typing import Any

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, inverse, transform
from ._channels import Channels, encode, rotation_property
from ._kinematics import affine, rotation_of
from ._sampling import Sample


def undrivable(rig: Any) -> dict[str, str]:
    return {}


def drive(rig: Any, pose: Pose, under: Sample, joints: Any, reset: float = 1.0) -> Channels:
    tree, back = rig.tree, np.linalg.inv(rig.to_character)
    turn = rotation_of(back[:3, :3])
    joint_of = {tree.index[name]: joint for joint, name in rig.bones.items()}
    posed: list[Array] = []
    values = {}
    for i, name in enumerate(tree.names):
        parent = posed[tree.parents[i]] if tree.parents[i] >= 0 else np.eye(4)
        if (joint := joint_of.get(i)) is None:
            posed.append(under.hierarchy.place(i, parent, under.local[i]))
            continue
        axes = turn @ pose.turn[joint] @ turn.T @ tree.rest[i, :3, :3]
        posed.append(affine(axes, transform(back, pose.at[joint])))
        if joint in joints:
            local, mode = under.hierarchy.local(i, parent, posed[i]), rig.armature.pose.bones[name].rotation_mode
            values[name, rotation_property(mode)] = encode(rotation_of(local[:, :3, :3]), mode)
            if not tree.connected[i]:
                values[name, "location"] = local[:, :3, 3]
    return Channels(values)


def bend_channels(rig: Any, bends: dict[str, Array], frames: Any = None) -> Channels:
    values = {}
    for joint, bend in bends.items():
        bone = rig.armature.pose.bones[rig.bones[joint]]
        rest = rotation_of(rig.to_character[:3, :3]) @ rig.tree.rest[rig.tree.index[bone.name], :3, :3]
        values[bone.name, rotation_property(bone.rotation_mode)] = encode(
            inverse(rest) @ bend @ rest, bone.rotation_mode
        )
    return Channels(values)
