"""What driving some of a rig's joints comes to, whatever the pose."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..skeleton._rotations import Array
from ._carriers import LimbPlane, carrier
from ._controls import Control
from ._kinematics import rotation_of
from ._links import CARRIES
from ._wiring import Twist, Wiring


@dataclass(frozen=True, eq=False)
class Plan:
    wiring: Wiring
    joints: frozenset[str]
    afresh: bool
    """Whatever is reset goes all the way to rest."""

    even: bool
    """No bone stays scaled more along one axis than another, which would skew those below it."""

    @cached_property
    def controls(self) -> list[Control]:
        """Those that get keys."""
        return [c for c in self.wiring.controls if not self.joints.isdisjoint((*c.joints, *c.also_for))]

    @cached_property
    def direct(self) -> list[Control]:
        """Those whose rotation is just their joint's bend, as most are. They cost a tenth of the others."""
        return [control for control in self.controls if self.even and self._is_direct(control)]

    @cached_property
    def direct_axes(self) -> Array:
        """Their axes at rest, in the character's frame."""
        parts = self.wiring.parts
        return rotation_of(parts.to_character[:3, :3]) @ parts.tree.rest[[c.bone for c in self.direct], None, :3, :3]

    @cached_property
    def placed(self) -> list[Control]:
        return [control for control in self.controls if control not in self.direct]

    def _is_direct(self, control: Control) -> bool:
        wiring, parts, joint = self.wiring, self.wiring.parts, control.joints[0]
        parent, bone = parts.skeleton.parents[joint], control.bone
        if control != Control(bone, (joint,)) or parent is None or not (self.afresh or bone == parts.joints[joint]):
            return False
        hosts = {parts.joints[parent]}
        if self.afresh and parent in self.joints:
            hosts |= {other.bone for other in wiring.controls if other.joints == (parent,) and other.turns}
        twists = {twist.bone for twist in wiring.twists}
        while bone not in hosts:
            part = parts.each[bone]
            targets = [name for link in part.links if link.whole or link.kind in CARRIES for name in link.targets]
            follows = any(parts.tree.index[name] not in wiring.loose for name in targets)
            if follows or any(link.outside for link in part.links) or not part.inheritance[0]:
                return False
            bone = parts.hierarchy.parents[bone]
            resting = self.afresh and wiring.owners.get(bone) in self.joints and bone not in twists
            if not (resting or bone in hosts):
                return False
        return True

    @cached_property
    def carried(self) -> list[Control]:
        """The placed controls, and the other controls and joints' bones on which they depend."""
        parts = self.wiring.parts
        known = {bone: Control(bone, (joint,), turns=False) for joint, bone in parts.joints.items()}
        known |= {control.bone: control for control in self.wiring.controls}
        own = [control.bone for control in self.placed]
        reached = list(own)
        for bone in reached:
            if bone in own or bone not in known:
                reached += sorted(set(parts.needs(bone)).difference(reached))
        return [known[bone] for bone in reached if bone in known]

    @cached_property
    def involved(self) -> tuple[str, ...]:
        """The joints whose motion the placed controls and twist bones need, parents first."""
        skeleton = self.wiring.parts.skeleton
        needed: set[str | None] = {joint for control in self.carried for joint in control.joints}
        needed |= {twist.side + "Hand" for twist in self.twists}
        needed |= {limb[0] for limb in self.pinned}
        for joint in reversed(skeleton.joints):
            if joint in needed:
                needed.add(skeleton.parents[joint])
        return tuple(joint for joint in skeleton.joints if joint in needed)

    @cached_property
    def pinned(self) -> list[tuple[str, ...]]:
        """The IK limbs that are left out, and whose goals stay where they are while the body moves."""
        moving, above = {control.bone for control in self.controls}, self.wiring.parts.above
        return [limb for limb, goal in self.wiring.limbs if moving.isdisjoint((goal, *above(goal)))]

    @cached_property
    def twists(self) -> list[Twist]:
        return [twist for twist in self.wiring.twists if twist.side + "Hand" in self.joints]

    @cached_property
    def lift(self) -> int | None:
        return self.wiring.lift if any(control.bone == self.wiring.hips for control in self.placed) else None

    @cached_property
    def resets(self) -> Array:
        """Whether each bone goes back to rest. A control that is only held against another joint does not."""
        wiring, resets = self.wiring, np.zeros(len(self.wiring.parts.each), bool)
        resets[[bone for bone, joint in wiring.owners.items() if joint in self.joints]] = True
        resets[[control.bone for control in self.controls if not self.joints.isdisjoint(control.joints)]] = True
        return resets

    @cached_property
    def turned(self) -> list[int]:
        """The bones whose rotation is keyed, whether or not it changes."""
        return [control.holder for control in self.controls if control.turns] + [twist.bone for twist in self.twists]

    @cached_property
    def moved(self) -> list[int]:
        bones = [c.bone for c in self.controls if c.moves and not self.wiring.parts.tree.connected[c.bone]]
        return bones if self.lift is None else [*bones, self.lift]

    @cached_property
    def keyable(self) -> list[int]:
        """Besides those turned and moved, the bones that are keyed where they were away from rest."""
        free = self.wiring.loose.union(control.bone for control in self.controls if control.keyed is None)
        return sorted({*self.turned, *self.moved, *free.intersection(np.flatnonzero(self.resets).tolist())})

    @cached_property
    def always(self) -> Array:
        """Whether the location, rotation and scale of each of `keyable` is keyed even if it does not change."""
        return np.array([(bone in self.moved, bone in self.turned, False) for bone in self.keyable], bool)

    @cached_property
    def rests(self) -> Array:
        """Where each of `carried` belongs in the rest pose, in the character's frame."""
        parts = self.wiring.parts
        rests = parts.to_character @ parts.tree.rest[[control.bone for control in self.carried]]
        for row, control in enumerate(self.carried):
            if control.steers and control.moves:
                rests[row, :3, 3] = self.planes[control.bone].pole
        return rests[:, None]

    @cached_property
    def planes(self) -> dict[int, LimbPlane]:
        return {control.bone: LimbPlane(self.wiring.parts, control) for control in self.carried if control.steers}

    def carriers(self, motion: dict[str, Array]) -> Array:
        """The motion of each of `carried`, from that of each involved joint."""
        skeleton = self.wiring.parts.skeleton
        return np.array([carrier(skeleton, c.joints, motion, self.planes.get(c.bone)) for c in self.carried])


plan_for = lru_cache(maxsize=16)(Plan)
