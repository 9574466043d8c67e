"""The bones that take part in moving a humanoid's joints, without the face, hair and props."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import bpy
import numpy as np

from ..skeleton._rotations import Array, transform
from ..skeleton._skeleton import Skeleton
from ..skeleton._tree import BoneTree
from ._channels import AT_REST
from ._curves import data_path, driven_paths
from ._kinematics import Hierarchy, Inheritance
from ._links import CARRIES, Link, read_links, switched_constraints
from ._rig import Rig
from ._values import Layout

_TWIST = re.compile("twist|twst|roll|捩", re.IGNORECASE)


class Part(NamedTuple):
    """All that matters of a bone besides its rest pose."""

    name: str
    mode: str
    inheritance: tuple[bool, str, bool]
    links: tuple[Link, ...] = ()
    drivers: tuple[str, ...] = ()
    """Its properties that drivers set."""

    shaped: bool = False
    locked: tuple[bool, ...] = (False,) * 3
    """Its axes of rotation."""


@dataclass(frozen=True, eq=False)
class Parts:
    each: tuple[Part, ...]
    hierarchy: Hierarchy
    layout: Layout
    skeleton: Skeleton
    joints: dict[str, int]
    """Each joint's deforming bone."""

    to_character: Array

    @property
    def tree(self) -> BoneTree:
        return self.hierarchy.tree

    @cached_property
    def heads(self) -> Array:
        """In the character's frame."""
        return transform(self.to_character, self.tree.heads)

    @cached_property
    def constrained(self) -> bool:
        return any(part.links or part.drivers for part in self.each)

    @cached_property
    def rigify(self) -> bool:
        """An exported Rigify rig has the names but not the constraints, and is a plain rig."""
        return any(part.links and part.name.startswith("ORG-") for part in self.each)

    def original(self, joint: str) -> int:
        """The bone that the joint's deforming bone follows in Rigify, or else that bone itself."""
        bone = self.joints[joint]
        return self.tree.index.get(self.tree.names[bone].replace("DEF-", "ORG-", 1), bone) if self.rigify else bone

    @cached_property
    def sampled(self) -> list[int]:
        """The bone that shows each joint's pose. Rigify spreads a limb's twist along its deforming bones."""
        return [self.original(j) if j.endswith(("Arm", "Leg", "Hand", "Foot")) else b for j, b in self.joints.items()]

    def needs(self, bone: int) -> Iterator[int]:
        if self.tree.parents[bone] >= 0:
            yield int(self.tree.parents[bone])
        yield from (self.tree.index[name] for link in self.each[bone].links for name in link.needs)

    def above(self, bone: int) -> list[int]:
        """The bones that carry one, nearest first: its parents, and whatever stands in for a parent."""
        chain = [bone]
        while True:
            carriers = [link.targets[0] for link in self.each[bone].links if link.kind in CARRIES and link.targets]
            bone = self.tree.index[carriers[0]] if carriers else int(self.tree.parents[bone])
            if bone < 0 or bone in chain:
                return chain[1:]
            chain.append(bone)


class _Same(NamedTuple):
    """Lets a cache know a rig by its skeleton, which is the same object for as long as the rig is unchanged."""

    rig: Rig

    def __hash__(self) -> int:
        return id(self.rig.skeleton)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.rig.skeleton is self.rig.skeleton


def read_parts(rig: Rig) -> Parts:
    """The same object for as long as nothing but the pose changes."""
    armature, bones = rig.armature, dict(rig.armature.pose.bones.items())
    wanted, driven = list(_carrying(_Same(rig))), driven_paths(armature)
    constrained = any(bones[name].constraints for name in wanted)
    switched = switched_constraints(armature) if constrained else set()
    found: dict[str, Part] = {}
    for name in wanted:
        if name in found:
            continue
        bone = bones[name]
        own = bone.bone
        part = Part(name, bone.rotation_mode, (own.use_inherit_rotation, own.inherit_scale, own.use_local_location))
        if constrained or driven:
            part = _with_mechanism(armature, bone, part, switched, driven)
            wanted += [other for link in part.links for other in link.needs]
            wanted += [bone.parent.name] if bone.parent else []
        found[name] = part
    return _assemble(_Same(rig), tuple(found.values()), tuple(bones))


def _with_mechanism(
    armature: bpy.types.Object, bone: bpy.types.PoseBone, part: Part, switched: set[str], driven: set[str]
) -> Part:
    start = data_path((part.name, ""))
    drivers = tuple(prop for prop in AT_REST if start + prop in driven)
    links = read_links(armature, bone, switched)
    return Part(*part[:3], links, drivers, bone.custom_shape is not None, tuple(np.array(bone.lock_rotation).tolist()))


@lru_cache(maxsize=16)
def _carrying(same: _Same) -> tuple[str, ...]:
    """The joints' bones, the limbs' twist bones, Rigify's originals of both, and all that they hang from."""
    tree, bones = same.rig.tree, same.rig.bones
    limbs = {tree.index[name] for joint, name in bones.items() if joint.endswith(("Arm", "Leg"))}
    for bone, name in enumerate(tree.names):
        if tree.parents[bone] in limbs and _TWIST.search(name):
            limbs.add(bone)
    originals = [name.replace("DEF-", "ORG-", 1) for name in bones.values()]
    taken = np.zeros(len(tree.names) + 1, bool)
    taken[[*limbs, *(tree.index[name] for name in (*bones.values(), *originals) if name in tree.index)]] = True
    for bone in reversed(range(len(tree.names))):
        taken[tree.parents[bone]] |= taken[bone]
    return tuple(name for name, kept in zip(tree.names, taken, strict=False) if kept)


@lru_cache(maxsize=16)
def _assemble(same: _Same, found: tuple[Part, ...], pose_order: tuple[str, ...]) -> Parts:
    rig, whole = same.rig, same.rig.tree
    each = tuple(sorted(found, key=lambda part: whole.index[part.name]))
    names, kept = tuple(part.name for part in each), np.array([whole.index[part.name] for part in each])
    renumbered = np.full(len(whole.names) + 1, -1)
    renumbered[kept] = np.arange(len(kept))
    parents = renumbered[whole.parents[kept]]
    tree = BoneTree(names, parents, whole.rest[kept], whole.tails[kept], whole.connected[kept], whole.deforms[kept])
    inherits = {bone: Inheritance(*part.inheritance) for bone, part in enumerate(each)}
    hierarchy = Hierarchy(tree, {bone: how for bone, how in inherits.items() if how != Inheritance()})
    places = {name: place for place, name in enumerate(pose_order)}
    layout = Layout(names, np.array([places[name] for name in names]), [part.mode for part in each])
    joints = {joint: tree.index[rig.bones[joint]] for joint in rig.skeleton.joints}
    return Parts(each, hierarchy, layout, rig.skeleton, joints, rig.to_character)
