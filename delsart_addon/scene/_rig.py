"""Reading an armature at rest, and finding the humanoid in it."""

from dataclasses import dataclass

import bpy
import numpy as np

from .._errors import DelsartError
from .._limits import MAX_BONES
from ..skeleton._detect import detect
from ..skeleton._rotations import Array, X, Y, Z, frame, length, transform
from ..skeleton._skeleton import Skeleton
from ..skeleton._tree import BoneTree


@dataclass(frozen=True, eq=False)
class Rig:
    armature: bpy.types.Object
    tree: BoneTree
    bones: dict[str, str]
    skeleton: Skeleton
    to_character: Array


_cache: dict[tuple, tuple] = {}


def _column(bones: bpy.types.ArmatureBones, name: str, width: int, kind: type) -> Array:
    values: Array = np.empty(len(bones) * width, kind)
    bones.foreach_get(name, values)
    return values


def read_rig(armature: bpy.types.Object) -> Rig:
    if getattr(armature, "type", None) != "ARMATURE":
        raise DelsartError("That is not an armature. Select a character's armature.")
    bones = armature.data.bones
    if len(bones) > MAX_BONES:
        raise DelsartError(f"{armature.name} has more than {MAX_BONES} bones.")
    rest = _column(bones, "matrix_local", 16, np.float32)
    key = (tuple(bones.keys()), rest.tobytes())
    if key not in _cache:
        tree = BoneTree(
            key[0],
            np.array([key[0].index(b.parent.name) if b.parent else -1 for b in bones]),
            rest.reshape(-1, 4, 4).swapaxes(1, 2).astype(float),
            _column(bones, "tail_local", 3, np.float32).reshape(-1, 3).astype(float),
            _column(bones, "use_connect", 1, bool),
            _column(bones, "use_deform", 1, bool),
        )
        roles = detect(tree)
        at = {role: tree.heads[i] for role, i in roles.items()}
        ankles = (at["leftFoot"] + at["rightFoot"]) / 2
        up = max((X, Y, Z, -X, -Y, -Z), key=lambda axis: axis @ (at["head"] - ankles))
        axes = frame(up, at["rightUpperLeg"] - at["leftUpperLeg"]).T[[1, 2, 0]]
        leg = length(at["leftUpperLeg"] - at["leftLowerLeg"]) + length(at["leftLowerLeg"] - at["leftFoot"])
        matrix = np.eye(4)
        matrix[:3, :3] = axes / leg
        matrix[:3, 3] = -axes @ (ankles - up * np.clip(ankles @ up, 0, 0.15 * leg)) / leg
        skeleton = Skeleton({role: transform(matrix, point) for role, point in at.items()}, {})
        _cache[key] = (tree, {role: tree.names[i] for role, i in roles.items()}, skeleton, matrix)
    return Rig(armature, *_cache[key])
