"""Reading an armature at rest, and finding the humanoid in it."""

from dataclasses import dataclass
from functools import lru_cache

import bpy
import numpy as np

from .._errors import DelsartError, warn
from .._limits import MAX_BONES
from ..skeleton._corrections import Corrections, from_json
from ..skeleton._detect import Finding, detect
from ..skeleton._rotations import Array
from ..skeleton._skeleton import Skeleton
from ..skeleton._tree import BoneTree
from ._corrections import stored_text

_REMEMBERED = 32
# `head` is relative to the parent, so it shows a change of parent, which Blender cannot list in bulk.
_COLUMNS = {"matrix_local": 16, "tail_local": 3, "head": 3, "use_connect": 1, "use_deform": 1}
_trees: dict[tuple, BoneTree] = {}


@dataclass(frozen=True, eq=False)
class Rig:
    armature: bpy.types.Object
    tree: BoneTree
    bones: dict[str, str]  # Joint to the name of its deforming bone.
    skeleton: Skeleton  # The same object for as long as the rig and its corrections are unchanged.
    to_character: Array  # [4, 4], from the armature's space.


def read_rig(armature: bpy.types.Object) -> Rig:
    tree = read_tree(armature)
    finding = _finding(tree, stored_text(armature))
    if finding.skeleton is None:
        raise DelsartError(
            f"'{armature.name}' is not a humanoid: {finding.refusal}. "
            "If it is one, give it a standing rest pose, or choose its bones in the Rig panel or a bone preset."
        )
    for doubt in finding.doubts:
        if doubt.grave:
            warn(f"'{armature.name}': {doubt.text}")
    return Rig(armature, tree, finding.bones, finding.skeleton, finding.to_character)


def examine(armature: bpy.types.Object) -> Finding:
    """What was found, with its doubts, also for an armature that `read_rig` refuses."""
    return _finding(read_tree(armature), stored_text(armature))


def read_corrections(armature: bpy.types.Object) -> Corrections:
    _check_armature(armature)
    return _corrections(stored_text(armature))


def read_tree(armature: bpy.types.Object) -> BoneTree:
    _check_armature(armature)
    bones = armature.data.bones
    names = tuple(bones.keys())
    if len(names) > MAX_BONES:
        raise DelsartError(f"'{armature.name}' has {len(names):,} bones; the limit is {MAX_BONES:,}. Remove some.")
    columns = [np.empty(len(names) * width, np.float32 if width > 1 else bool) for width in _COLUMNS.values()]
    for name, column in zip(_COLUMNS, columns, strict=True):
        bones.foreach_get(name, column)
    key = (names, *(column.tobytes() for column in columns))
    tree = _trees.pop(key, None)
    if tree is None:
        rest, tails, _, connected, deforms = columns
        index = {name: i for i, name in enumerate(names)}
        parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones], int)
        matrices = rest.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)
        tree = BoneTree(names, parents, matrices, tails.reshape(-1, 3).astype(float), connected, deforms)
        if len(_trees) == _REMEMBERED:
            del _trees[next(iter(_trees))]
    _trees[key] = tree
    return tree


def _check_armature(armature: bpy.types.Object) -> None:
    if not isinstance(armature, bpy.types.Object) or armature.type != "ARMATURE":
        raise DelsartError("That is not an armature. Select a character's armature.")


@lru_cache(_REMEMBERED)
def _corrections(text: str) -> Corrections:
    return from_json(text, "The armature's bone corrections") if text else Corrections()


@lru_cache(_REMEMBERED)
def _finding(tree: BoneTree, stored: str) -> Finding:
    return detect(tree, _corrections(stored))
