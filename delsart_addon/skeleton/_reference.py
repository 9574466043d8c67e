"""A standing pose that takes the place of a rest pose which does not stand, and how it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common import DelsartError
from ..geometry import Array, affine, encode, from_quaternion
from ._bone_tree import BoneTree

_UNMOVED = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Reference:
    source: str
    """Where it came from, in words: "frame 12"."""

    bones: Mapping[str, tuple[float, ...]]
    """The location and quaternion of each bone that is not at rest."""

    def bases(self, tree: BoneTree) -> Array:
        values = np.array([self.bones.get(name, _UNMOVED) for name in tree.names])
        return affine(from_quaternion(values[:, 3:]), values[:, :3] * ~tree.connected[:, None])

    def stored(self) -> dict[str, Any]:
        return {"source": self.source, "bones": {name: list(values) for name, values in self.bones.items()}}


def reference_of(tree: BoneTree, bases: Array, source: str) -> Reference:
    values = np.hstack([bases[:, :3, 3], encode(bases[:, None, :3, :3], "QUATERNION")[:, 0]]).round(7) + 0.0
    moved = abs(values - _UNMOVED).max(1) > 1e-6
    return Reference(source, {tree.names[bone]: tuple(values[bone].tolist()) for bone in np.flatnonzero(moved)})


def checked_reference(stored: Any) -> Reference | None:
    if stored is None:
        return None
    bones = stored.get("bones") if isinstance(stored, dict) else None
    if not isinstance(bones, dict) or not all(map(_is_placement, bones.values())):
        raise DelsartError(
            'The reference pose must give "bones", each with a location and a quaternion as seven numbers. '
            "Save it again from the Rig panel."
        )
    return Reference(str(stored.get("source", "a preset")), {name: tuple(values) for name, values in bones.items()})


def _is_placement(values: Any) -> bool:
    numbers = isinstance(values, list) and all(type(each) in (int, float) and abs(each) < 1e12 for each in values)
    return numbers and len(values) == len(_UNMOVED) and max(map(abs, values[3:])) > 1e-6
