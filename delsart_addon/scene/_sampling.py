"""Reading what a character does into arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, inverse, transform
from ._channels import decode, rotation_property
from ._curves import curves_of, data_path, evaluate, plays
from ._kinematics import Hierarchy, affine, rotation_of
from ._preview import lifted


@dataclass(frozen=True, eq=False)
class Sample:
    pose: Pose
    to_world: Array
    stage: Array
    local: Array
    hierarchy: Hierarchy


def sample(rig: Any, frames: Any, action: Any = None) -> Sample:
    return _sample(rig, np.asarray(frames, float), curves_of(rig.armature, action))


def sample_now(rig: Any) -> Sample:
    return _sample(rig, np.zeros(1), {})


def _sample(rig: Any, frames: Array, curves: Any) -> Sample:
    tree, hierarchy = rig.tree, Hierarchy.read(rig.armature, rig.tree)

    def read(bone: Any, prop: str) -> Array:
        values = np.tile(getattr(bone, prop), (len(frames), 1))
        for i in range(values.shape[1]):
            if (curve := curves.get((data_path((bone.name, prop)), i))) and plays(curve):
                values[:, i] = evaluate(curve, frames)
        return values

    local, posed = [], []
    with lifted(rig.armature):
        for i, name in enumerate(tree.names):
            bone = rig.armature.pose.bones[name]
            axes = decode(read(bone, rotation_property(bone.rotation_mode)), bone.rotation_mode)
            local.append(affine(axes * read(bone, "scale")[:, None], read(bone, "location") * (not tree.connected[i])))
            posed.append(hierarchy.place(i, posed[tree.parents[i]] if tree.parents[i] >= 0 else np.eye(4), local[i]))
    turn = rotation_of(rig.to_character[:3, :3])
    pose = Pose({}, {})
    for joint in rig.skeleton.joints:
        i = tree.index[rig.bones[joint]]
        pose.at[joint] = transform(rig.to_character, posed[i][:, :3, 3])
        pose.turn[joint] = turn @ rotation_of(posed[i][:, :3, :3]) @ inverse(turn @ tree.rest[i, :3, :3])
    to_world = np.array(rig.armature.matrix_world) @ np.linalg.inv(rig.to_character)
    still = np.tile(np.eye(4), (len(frames), 1, 1))
    return Sample(pose, to_world @ still, still, np.array(local), hierarchy)
