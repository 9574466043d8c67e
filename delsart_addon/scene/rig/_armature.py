"""Reading an armature at rest, and finding the humanoid in it."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...common import MAX_BONES, DelsartError, warn
from ...geometry import Array
from ...skeleton import BoneTree, Corrections, Skeleton, from_json
from ...skeleton.detect import Finding, detect
from ..curves import column
from ._cache import RigCache, cache_for
from ._corrections import stored_text

# `head` is relative to the parent, so it shows a change of parent, which Blender cannot list in bulk.
_COLUMNS = {"matrix_local": 16, "tail_local": 3, "head": 3, "use_connect": 1, "use_deform": 1}


@dataclass(frozen=True, eq=False)
class Rig:
    armature: bpy.types.Object
    tree: BoneTree
    bones: dict[str, str]  # Joint to the name of its deforming bone.
    skeleton: Skeleton  # The same object for as long as the rig and its corrections are unchanged.
    to_character: Array  # [4, 4], from the armature's space.
    cache: RigCache


def read_rig(armature: bpy.types.Object) -> Rig:
    cache, tree = _at_rest(armature)
    finding = _finding(cache, tree, stored_text(armature))
    if finding.skeleton is None:
        raise DelsartError(
            f"'{armature.name}' is not a humanoid: {finding.refusal}. "
            "If it is one, give it a standing rest pose, or choose its bones in the Rig panel or a bone preset."
        )
    for doubt in finding.doubts:
        if doubt.grave:
            warn(f"'{armature.name}': {doubt.text}")
    return Rig(armature, tree, finding.bones, finding.skeleton, finding.to_character, cache)


def examine(armature: bpy.types.Object) -> Finding:
    """What was found, with its doubts, also for an armature that `read_rig` refuses."""
    return _finding(*_at_rest(armature), stored_text(armature))


def read_corrections(armature: bpy.types.Object) -> Corrections:
    _check_armature(armature)
    return _corrections(stored_text(armature))


def read_tree(armature: bpy.types.Object) -> BoneTree:
    return _at_rest(armature)[1]


def _at_rest(armature: bpy.types.Object) -> tuple[RigCache, BoneTree]:
    _check_armature(armature)
    bones = armature.data.bones
    names = tuple(bones.keys())
    if len(names) > MAX_BONES:
        raise DelsartError(f"'{armature.name}' has {len(names):,} bones; the limit is {MAX_BONES:,}. Remove some.")
    columns = [column(bones, name, width, np.float32 if width > 1 else bool) for name, width in _COLUMNS.items()]

    def read() -> BoneTree:
        rest, tails, _, connected, deforms = columns
        index = {name: i for i, name in enumerate(names)}
        parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones], int)
        matrices = rest.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)
        return BoneTree(names, parents, matrices, tails.astype(float), connected[:, 0], deforms[:, 0])

    cache = cache_for((names, *(each.tobytes() for each in columns)))
    return cache, cache.get("bones", None, read)


def _finding(cache: RigCache, tree: BoneTree, stored: str) -> Finding:
    return cache.get("roles", stored, lambda: detect(tree, _corrections(stored)))


def _check_armature(armature: bpy.types.Object) -> None:
    if not isinstance(armature, bpy.types.Object) or armature.type != "ARMATURE":
        raise DelsartError("That is not an armature. Select a character's armature.")


def _corrections(text: str) -> Corrections:
    return from_json(text, "The armature's bone corrections") if text else Corrections()
