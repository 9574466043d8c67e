"""The figure of a rig, measured once and again whenever its bones or meshes change."""

from ...body.figure import Figure, measure_girth
from ._armature import Rig, keep_reference
from ._skin import read_skin, skin_signature


def figure_of(rig: Rig) -> Figure:
    if rig.tree.bind is not None:
        keep_reference(rig.armature)
    signature = rig.skeleton, skin_signature(rig.armature)
    return rig.cache.get("figure", signature, lambda: Figure(rig.skeleton, measure_girth(rig.skeleton, read_skin(rig))))
