"""The channel values that put a rig's controls where a pose needs them, for one block of frames."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..skeleton._rotations import IDENTITY, Array, Y, about, inverse, rotate, signed_angle, slerp, transform, unit
from ..skeleton._rotations import twist_angle as twist_about
from ._carriers import LimbPlane, carrier
from ._channels import encode
from ._kinematics import invert, invert_rigid, relative, rotation_of
from ._mechanism import Mechanism
from ._recording import Recording
from ._tracing import Control
from ._values import LOCATION, ROTATION
from ._wiring import Twist, Wiring


@dataclass(frozen=True, eq=False)
class Plan:
    """What driving some of a rig's joints comes to."""

    wiring: Wiring
    joints: frozenset[str]

    @cached_property
    def controls(self) -> list[Control]:
        """Those that get keys."""
        return [c for c in self.wiring.controls if not self.joints.isdisjoint((*c.joints, *c.also_for))]

    @cached_property
    def carried(self) -> list[Control]:
        """Every control, and every joint's bone."""
        taken = {control.bone for control in self.wiring.controls}
        others = [Control(bone, (j,), turns=False) for j, bone in self.wiring.parts.joints.items() if bone not in taken]
        return [*self.wiring.controls, *others]

    @cached_property
    def twists(self) -> list[Twist]:
        return [twist for twist in self.wiring.twists if twist.side + "Hand" in self.joints]

    @cached_property
    def lift(self) -> int | None:
        return self.wiring.lift if "hips" in self.joints else None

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
        keyed = [c.bone if c.keyed is None else c.keyed for c in self.controls if c.turns]
        return keyed + [twist.bone for twist in self.twists]

    @cached_property
    def moved(self) -> list[int]:
        bones = [c.bone for c in self.controls if c.moves and not self.wiring.parts.tree.connected[c.bone]]
        return bones if self.lift is None else [*bones, self.lift]

    @cached_property
    def tidied(self) -> list[int]:
        """The bones whose other channels are keyed where they were away from rest."""
        keyable = self.wiring.loose.union(control.bone for control in self.controls if control.keyed is None)
        return [bone for bone in np.flatnonzero(self.resets).tolist() if bone in keyable]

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

    @cached_property
    def _anchors(self) -> Array:
        return np.array([self.wiring.parts.skeleton.joints.index(control.joints[0]) for control in self.carried])

    def carriers(self, motion: Array) -> Array:
        """The motion of each of `carried`, from that of each joint."""
        carriers = motion[self._anchors]
        for row, control in enumerate(self.carried):
            if len(control.joints) > 1:
                carriers[row] = carrier(self.wiring.parts, control, motion, self.planes.get(control.bone))
        return carriers


plan_for = lru_cache(maxsize=16)(Plan)


class Placing:
    """`new` and `old` are the joints' motions in the wanted pose and in `under`."""

    def __init__(self, plan: Plan, under: Recording, to_character: Array, new: Array, old: Array, reset: float) -> None:
        self.plan, self.under, self.new, self.old = plan, under, new, old
        self.parts = parts = plan.wiring.parts
        self.to_character, self.resets = to_character, plan.resets * reset
        self.values = parts.layout.faded(under.values, self.resets) if reset else under.values.copy()
        self.bones = [control.bone for control in plan.carried]
        self.carriers = plan.carriers(new)
        offsets, resets = plan.rests, self.resets[self.bones, None, None, None]
        if resets.min() < 1:
            self.carriers_before = plan.carriers(old)
            offsets = invert_rigid(self.carriers_before) @ (to_character @ under.posed[self.bones])
            offsets = offsets + (plan.rests - offsets) * resets if reset else offsets
        self.wanted = dict(zip(self.bones, invert(to_character) @ (self.carriers @ offsets), strict=True))
        if (lift := plan.lift) is not None:
            hips = plan.wiring.hips
            self.wanted[lift] = under.posed[lift].copy()
            self.wanted[lift][:, :3, 3] += (self.wanted[hips] - under.posed[hips])[:, :3, 3]

    def solve(self, near: Array) -> Array:
        """Values `[N, T, 10]`, whose rotations follow on from those in `near` `[N, 10]`."""
        plan, layout, hierarchy = self.plan, self.parts.layout, self.parts.hierarchy
        rotations = {twist.bone: self._twisted(twist) for twist in plan.twists}
        mechanism = Mechanism(plan.wiring, self.under, self.wanted, self.values, self.resets, rotations)
        for bone in dict.fromkeys([*(control.bone for control in plan.controls), *plan.moved]):
            if self.parts.each[bone].links and (motion := mechanism.carried(bone)) is not None:
                self.wanted[bone] = invert(motion) @ self.wanted[bone]
        for bone in plan.moved:
            space = hierarchy.seat(bone, mechanism.parent(bone))[1]
            self.values[bone, :, LOCATION] = transform(invert(space), self.wanted[bone][:, :3, 3])
        controls = [control for control in plan.controls if control.turns]
        if controls:
            bones = [control.bone for control in controls]
            seats = hierarchy.seats(bones, np.array([mechanism.parent(bone) for bone in bones]))
            turns = rotation_of(relative(seats, np.array([self.wanted[bone] for bone in bones])[..., :3, :3]))
            for row, control in enumerate(controls):
                if control.steers:
                    turns[row] = self._swivelled(control, seats[row])
            rotations |= zip(plan.turned, turns, strict=False)
        for mode in layout.by_mode:
            if bones := [bone for bone in rotations if layout.modes[bone] == mode]:
                width = 3 if len(mode) == 3 else 4
                encoded = encode(np.array([rotations[bone] for bone in bones]), mode, near[bones, ROTATION][:, :width])
                self.values[bones, :, 3 : 3 + width] = encoded
        return self.values

    def _twisted(self, twist: Twist) -> Array:
        skeleton = self.parts.skeleton
        forearm, hand = joints = twist.side + "LowerArm", twist.side + "Hand"
        axis, rows = unit(skeleton.at[hand] - skeleton.at[forearm]), [skeleton.joints.index(j) for j in joints]
        new, old = (
            twist_about(inverse(m[rows[0], :, :3, :3]) @ m[rows[1], :, :3, :3], axis) for m in (self.new, self.old)
        )
        angle = twist.share * (new - (1 - self.resets[twist.bone]) * old)
        return self.parts.layout.rotation(twist.bone, self.values[twist.bone]) @ about(twist.axis, angle)

    def _swivelled(self, control: Control, seat: Array) -> Array:
        """The turn about its own length that starts an IK limb off in the wanted plane."""
        bone, row = control.bone, self.bones.index(control.bone)
        swivel = about(Y, self._swivel(bone, seat, self.carriers[row]))
        if self.resets[bone] == 1:
            return swivel
        before = self.parts.hierarchy.seat(bone, self.under.posed[self.parts.tree.parents[bone]])[0]
        own = self.parts.layout.rotation(bone, self.under.values[bone])
        rest = about(Y, -self._swivel(bone, before, self.carriers_before[row])) @ own
        return swivel @ slerp(rest, IDENTITY, self.resets[bone])

    def _swivel(self, bone: int, seat: Array, motion: Array) -> Array:
        plane, facing = self.plan.planes[bone], rotation_of(self.parts.to_character[:3, :3])
        unswivelled = facing @ rotation_of(seat) @ inverse(facing @ self.parts.tree.rest[bone, :3, :3])
        line, normal = (rotate(motion[:, :3, :3], direction) for direction in (plane.rest[:3, 0], plane.normal))
        return signed_angle(rotate(unswivelled, plane.normal), normal, line)
