"""The figure of a rig, measured once and again whenever its bones or meshes change."""

from collections.abc import Hashable

from ..body._figure import Figure
from ..body._girth import measure_girth
from ._rig import Rig
from ._skin import read_skin, skin_signature

_MOST_KEPT = 8
_kept: dict[Hashable, Figure] = {}


def figure_of(rig: Rig) -> Figure:
    key = (rig.skeleton, skin_signature(rig.armature))
    if key not in _kept:
        if len(_kept) >= _MOST_KEPT:
            del _kept[next(iter(_kept))]
        _kept[key] = Figure(rig.skeleton, measure_girth(rig.skeleton, read_skin(rig)))
    return _kept[key]
