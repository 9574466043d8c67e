"""Which hands carry a prop: a mesh that is parented or constrained to a bone at the hand."""

from typing import cast

import bpy
import numpy as np

from ..body.figure import Figure
from ..geometry import Array, length, transform
from ..scene.curves import curves_of
from ..scene.rig import Rig
from ..skeleton import SIDES

_CARRYING = {"CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE"}
_AT_THE_HAND, _RING = 1.6, 0.5  # In hand lengths.


def carried_props(rig: Rig, figure: Figure, frames: Array) -> Array:
    """`[T, 2]`. A constraint carries its prop while its keyed influence is over a half."""
    carried = np.zeros((len(frames), 2), bool)
    meshes = [each for each in bpy.context.scene.objects if each.type == "MESH" and not each.hide_render]
    # The hands of a figure in rigid pieces hang from bones as props do.
    skinned = {each for each in meshes if each.vertex_groups and each.find_armature() == rig.armature}
    to_hands = rig.to_character @ np.linalg.pinv(np.array(rig.armature.matrix_world))
    wrists, reach = np.array([hand.wrist for hand in figure.hands]), figure.hand_length
    for mesh in set(meshes) - skinned:
        links = [(bone, how) for bone, how in _links(mesh, rig.armature) if how or skinned]
        if not links or max(mesh.dimensions[:]) * length(to_hands[:3, 0]) < _RING * reach:
            continue
        for bone, constraint in links:
            head = transform(rig.to_character, rig.tree.rest[rig.tree.index[bone]][:3, 3])
            above = {each.name for each in rig.armature.pose.bones[bone].parent_recursive}
            on_hand = np.array([rig.bones.get(side + "Hand") in above for side in SIDES])
            carried |= (on_hand | (length(wrists - head) < _AT_THE_HAND * reach)) & _active(constraint, frames)[:, None]
    return carried


def _links(prop: bpy.types.Object, armature: bpy.types.Object) -> list[tuple[str, bpy.types.Constraint | None]]:
    """The bones that move a prop or its parents, each with the constraint by which it does."""
    links: list[tuple[str, bpy.types.Constraint | None]] = []
    owner: bpy.types.Object | None = prop
    while owner is not None and owner != armature:
        if owner.parent == armature and owner.parent_type == "BONE":
            links.append((owner.parent_bone, None))
        for constraint in owner.constraints:
            if constraint.type in _CARRYING and constraint.enabled:
                targets = getattr(constraint, "targets", [constraint])
                links += [(each.subtarget, constraint) for each in targets if each.target == armature]
        owner = owner.parent
    return [link for link in links if link[0] in armature.pose.bones]


def _active(constraint: bpy.types.Constraint | None, frames: Array) -> Array:
    if constraint is None:
        return np.ones(len(frames), bool)
    curve = curves_of(cast(bpy.types.Object, constraint.id_data)).get((constraint.path_from_id("influence"), 0))
    return np.array([constraint.influence if curve is None else curve.evaluate(frame) for frame in frames]) > 0.5
