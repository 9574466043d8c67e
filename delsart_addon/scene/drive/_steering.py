"""One round of correction: from where a rig's joints played and where they belong, a step for each control.

Each control is moved as its joint should move, less what it can expect from the controls above it. A wrong expectation
costs another round and no more.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry import (
    IDENTITY,
    Array,
    Y,
    about,
    affine,
    between,
    cross,
    decode,
    encode,
    frame,
    from_vector,
    inverse,
    invert_rigid,
    length,
    rotate,
    signed_angle,
    to_vector,
    transform,
    twist_angle,
    unit,
    unrotate,
)
from ..controls import Control, Plane
from ..rig import CARRIES, COPIES_ROTATION
from ._drive_plan import DrivePlan
from ._played import FINGER_JOINTS, Played, trunk_ends

_GUESSES = 2  # Rounds in which a joint that IK moves is expected to arrive.
_PLACINGS = 3  # Rounds in which the two sides of a switch are each put in place, before their blend is judged.
_LONGEST = 1.0  # Radians of a step of the trunk.
_LARGE = 0.3  # Radians or leg lengths.
_DAMPING, _BENDING = 1e-3, 3.0  # The second is for a move that bends the spine: along it, one does next to nothing.


@dataclass(eq=False)
class Steps:
    """A control's progress at each frame."""

    last: Array
    """`[T, 2, 3]`: its last turn, in its own axes, and its last move, in the character's frame."""

    stuck: Array
    """`[T, 2]`: whether the turn and the move have been given up, since a limit or a limb's length undoes them."""

    home: Array
    """`[T, 4, 4]`: where it would be if it kept its place beside its joint."""


class Steering:
    """`frames` are those of the block that `played` and `wanted` hold; `rotations` are the controls' own."""

    def __init__(
        self,
        plan: DrivePlan,
        played: Played,
        wanted: dict[str, Array],
        rotations: dict[int, Array],
        steps: dict[int, Steps],
        frames: Array,
        turn: int,
        reset: float,
    ) -> None:
        assert plan.control_map.measured
        self.plan, self.played, self.rotations, self.steps, self.frames = plan, played, rotations, steps, frames
        self.turn, self.reset, self._wanted = turn, reset, wanted
        self.control_map, self.rigging, self.measured = (
            plan.control_map,
            plan.control_map.rigging,
            plan.control_map.measured,
        )
        self.active = {control.bone: control for control in plan.controls}
        self.joint_of = {b: j for j, b in (*self.rigging.joints.items(), *played.witness.items())}
        self._still = np.broadcast_to(np.eye(4), (len(frames), 4, 4))
        self._expected, self._targets = {-1: self._still}, dict[str, Array]()

    def solve(self) -> Array:
        """Note each control's step, and return the largest at each frame, in radians or in quarters of a leg."""
        sizes = []
        for bone, control in self.active.items():
            self.expected(bone)
            # A spine's controls may have far to go for little effect, so it is the effect that counts.
            counts = self.steps[bone].stuck[self.frames] if control.kind == "trunk" else 1
            sizes.append((length(self.steps[bone].last[self.frames]) * (1, 4) * counts).max(1))
        for joint in self.measured.trunk.joints:
            motion, at = self.expected(self.played.witness[joint]), self.played.at(self.played.witness[joint])
            sizes += [length(to_vector(motion[:, :3, :3])), 4 * length(transform(motion, at) - at)]
        placing = self.turn < _PLACINGS and any(control.blended for control in self.active.values())
        return np.max([*sizes, np.full(len(self.frames), float(placing))], 0)

    def target(self, joint: str) -> Array:
        """A joint's wanted motion. Fingers, and whatever hangs from a joint that is left out, go where that goes."""
        parent, wanted = self.rigging.skeleton.parents[joint], self._wanted
        if parent is None or joint in self.measured.trunk.joints:
            return wanted[joint]
        if joint not in self._targets:
            if parent not in self.plan.joints or (joint in FINGER_JOINTS and parent not in FINGER_JOINTS):
                above = self._joint_expected(parent) @ self.played.motion(parent)
            else:
                above = self.target(parent)
            self._targets[joint] = above @ invert_rigid(wanted[parent]) @ wanted[joint]
        return self._targets[joint]

    def _error(self, joint: str) -> Array:
        return self.target(joint) @ invert_rigid(self.played.motion(joint))

    def expected(self, bone: int) -> Array:
        """The rigid motion `[T, 4, 4]` that this round's steps should give a bone."""
        if bone not in self._expected:
            self._expected[bone] = self._still  # What a cycle of constraints will find.
            control = self.active.get(bone)
            if control and control.kind != "trunk":
                self._expected[bone] = self._step(control)
            elif bone in self.measured.trunk.bones:
                self._expected[bone] = self._with_trunk(bone)
            elif bone in self.joint_of and bone not in self.measured.found:
                self._expected[bone] = self._joint_expected(self.joint_of[bone])
            else:
                self._expected[bone] = self._carried(bone, COPIES_ROTATION)
        return self._expected[bone]

    def _carried(self, bone: int, copies: tuple[str, ...] = ()) -> Array:
        setup, tree = self.rigging.setups[bone], self.rigging.tree
        leads = [c for c in setup.constraints if c.full and (c.kind in CARRIES or (c.kind in copies and c.whole))]
        if leads:
            return self.expected(tree.index[leads[-1].targets[0]]) if leads[-1].targets else self._still
        motion, at = self.expected(int(tree.parents[bone])), self.played.at(bone)
        return motion if setup.inheritance[0] else affine(IDENTITY, transform(motion, at) - at)

    def _joint_expected(self, joint: str) -> Array:
        if joint in self.measured.trunk.joints:
            return self._with_trunk(self.played.witness[joint])
        own = [c for c in self.control_map.controls if joint in c.joints]
        if whole := [c for c in own if c.turns and c.kind in ("turn", "goal") and not c.blended]:
            return self.expected(whole[0].bone)
        if own and joint in self.plan.joints:
            return self._error(joint) if self.turn < _GUESSES else self._still
        parent = self.rigging.skeleton.parents[joint]
        return self._still if own or parent is None else self._joint_expected(parent)

    @cached_property
    def _trunk_steps(self) -> list[tuple[Array, Array, Array]]:
        """For each lever in use: its axes times its step, and the turns and shifts that a unit of it gives."""
        levers = [lever for lever in self.measured.trunk.levers if lever.bone in self.active]
        if not levers:
            return []
        axes = np.array([self.played.axes(lever.bone) for lever in levers])
        effects, errors = [], []
        for joint, moves, importance in self._trunk_aims():
            bone, motion, wanted = self.played.witness[joint], self.played.motion(joint), self._wanted[joint]
            own = [c.bone for c in self.active.values() if c.joints[0] == joint and c.kind == "trunk" and not moves]
            # The rest of the body is not bent out of shape for a joint whose own control is held back.
            heeded = ~np.all([self.steps[each].stuck[self.frames, 0] for each in own], 0) if own else True
            weight = importance * np.reshape(heeded, (-1, 1))
            unit_effects = np.array([(lever.shifts if moves else lever.turns)[bone] for lever in levers])
            effects.append(weight * rotate(axes, unit_effects[:, None]))
            shift = transform(wanted, self.rigging.heads[bone]) - self.played.at(bone)
            errors.append(weight * (shift if moves else to_vector(wanted[:, :3, :3] @ inverse(motion[:, :3, :3]))))
        free = np.array([~self.steps[lever.bone].stuck[self.frames, int(lever.moves)] for lever in levers])
        jacobian = (np.concatenate(effects, -1) * free[..., None]).swapaxes(0, 1)
        damping = [_BENDING if each.moves and each.bone != self.measured.trunk.master else _DAMPING for each in levers]
        normal = jacobian @ inverse(jacobian) + np.diag(damping)
        amounts = np.linalg.solve(normal, jacobian @ np.concatenate(errors, -1)[..., None])[..., 0]
        turning = [not lever.moves for lever in levers]
        amounts /= np.maximum(abs(amounts * turning).max(1, keepdims=True) / _LONGEST, 1)
        for bone in {lever.bone for lever in levers}:
            step, own = np.zeros((len(self.frames), 2, 3)), [at for at, each in enumerate(levers) if each.bone == bone]
            for at in own:
                step[:, int(levers[at].moves), levers[at].axis] = amounts[:, at]
            step[:, 1] = rotate(self.played.axes(bone), step[:, 1])
            turn = self._within_locks(bone, from_vector(step[:, 0]))
            working = self._note(bone, to_vector(turn), step[:, 1])
            amounts[:, own] *= working[:, [int(levers[at].moves) for at in own]]
        scaled = axes * amounts.T[..., None, None]
        return [(each, lever.turns, lever.shifts) for each, lever in zip(scaled, levers, strict=True)]

    def _trunk_aims(self) -> list[tuple[str, bool, float]]:
        """The joints that the trunk's controls answer for, whether by place or by turn, and how much each matters."""
        trunk, controls = self.measured.trunk, [c for c in self.active.values() if c.kind == "trunk"]
        held = self.plan.joints.union(*(control.also_for for control in controls))
        ends = trunk_ends(self.rigging.skeleton)
        aims = [(joint, False, 5.0 if joint in ends else 1.0) for joint in trunk.joints if joint in held]
        if trunk.master in self.active:
            placed = {control.joints[0] for control in self.control_map.controls if control.moves}
            parents = self.rigging.skeleton.parents
            roots = [j for j in parents if parents[j] in held and parents[j] in trunk.joints and j not in placed]
            aims += [("hips", True, 20.0), *((joint, True, 3.0) for joint in roots if joint not in trunk.joints)]
        return aims

    def _with_trunk(self, bone: int) -> Array:
        if not self._trunk_steps:
            return self._still
        turn = from_vector(np.sum([rotate(axes, turns[bone]) for axes, turns, _ in self._trunk_steps], 0))
        shift, at = sum(rotate(axes, shifts[bone]) for axes, _, shifts in self._trunk_steps), self.played.at(bone)
        return affine(turn, at + shift - rotate(turn, at))

    def _step(self, control: Control) -> Array:
        bone = control.bone
        axes, at, carried = self.played.axes(bone), self.played.at(bone), self._carried(bone)
        motion, above, seat = self._motion_for(control), carried[:, :3, :3], transform(carried, at)
        turn, move = np.broadcast_to(IDENTITY, axes.shape), np.zeros_like(at)
        if control.plane and control.kind == "swivel":
            line = unit(np.subtract(*self._points(control.plane, self.played.motion)[[2, 0]]))
            turn = about(Y, twist_angle(inverse(above) @ motion[:, :3, :3], line))
        elif control.turns:
            turn = self._within_locks(bone, inverse(above @ axes) @ motion[:, :3, :3] @ axes)
        if control.moves:
            move = unrotate(above, transform(motion, at) - seat)
        working = self._note(bone, to_vector(turn), move)
        done = self.steps[bone].last[self.frames] * working[..., None]
        turned = above @ axes @ from_vector(done[:, 0]) @ inverse(axes)
        return affine(turned, seat + rotate(above, done[:, 1]) - rotate(turned, at))

    def _motion_for(self, control: Control) -> Array:
        """The rigid motion that would take a control to where it belongs."""
        home, now = self.steps[control.bone].home, affine(self.played.axes(control.bone), self.played.at(control.bone))
        if control.blended and 0 < self.turn < _PLACINGS:
            return home[self.frames] @ invert_rigid(now)
        plane, motion = control.plane, self._error(control.joints[0])
        if plane and control.kind == "goal":
            motion = self._reaching(control, plane, motion)
        elif plane:
            whole = control.kind != "turn"
            motion = self._plane(plane, self.target, whole) @ invert_rigid(
                self._plane(plane, self.played.motion, whole)
            )
        home[self.frames] = motion @ now
        return motion

    def _reaching(self, control: Control, plane: Plane, motion: Array) -> Array:
        end = transform(self.played.motion(plane.joints[2]), plane.end)
        # A goal that lay out of reach starts afresh at the limb's end.
        start = end + (self.played.at(control.target) - end) * (self.reset if self.turn == 0 else 0)
        turn = motion[:, :3, :3] if control.turns else self._carried(control.bone)[:, :3, :3]
        return affine(turn, transform(motion, end) - rotate(turn, start))

    def _points(self, plane: Plane, motion_of: Callable[[str], Array]) -> Array:
        rests = (*(self.rigging.heads[self.played.witness[joint]] for joint in plane.joints[:2]), plane.end)
        return np.array([transform(motion_of(joint), rest) for joint, rest in zip(plane.joints, rests, strict=True)])

    def _plane(self, plane: Plane, motion_of: Callable[[str], Array], whole: bool) -> Array:
        """Axes along the whole limb or its first bone, and toward the normal of the plane that it bends in."""
        root, middle, end = self._points(plane, motion_of)
        bend = cross(unit(middle - root), unit(end - middle))
        # A limb that is nearly straight does not show its plane, so its first bone's twist does.
        doubt = 0.3 * np.maximum(1 - length(bend) / 0.4, 0) ** 2
        normal = bend + doubt[:, None] * rotate(motion_of(plane.joints[0])[:, :3, :3], plane.hinge)
        return affine(frame((end if whole else middle) - root, normal), (root + end) / 2)

    def _within_locks(self, bone: int, turn: Array) -> Array:
        """As much of a turn as leaves the locked channels alone, since the animator could not turn those back."""
        free = self.measured.free_axes[bone]
        if all(free) or not any(free):
            return turn
        if sum(free) == 1:
            axis = IDENTITY[free.index(True)]
            return about(axis, twist_angle(turn, Y) if free[1] else signed_angle(Y, turn[..., 1], axis))
        mode, own = self.rigging.setups[bone].mode, self.rotations[bone][self.frames]
        order, turn = mode if len(mode) == 3 else "XYZ", turn if free[1] else between(Y, turn[..., 1])
        before = encode(own[:, None], order)[:, 0]
        after = encode((own @ turn)[:, None], order, before)[:, 0]
        return inverse(own) @ decode(np.where(free, after, before), order)

    def _note(self, bone: int, turn: Array, move: Array) -> Array:
        """Keep a step, and return whether its turn and its move `[T, 2]` should have an effect.

        If it repeats the last, or is large and no smaller, the last was of no use. That one is taken back, so that no
        control winds up against a limit or chases what it cannot reach.
        """
        steps, step = self.steps[bone], np.stack([turn, move], 1)
        last, stuck = steps.last[self.frames], steps.stuck[self.frames]
        judged = self.turn > (_PLACINGS if self.active[bone].blended else 1)
        now, before = length(step), length(last)
        futile = ((length(step - last) < 0.15 * now) & (now > 1e-4)) | ((now > before) & (before > _LARGE))
        repeats = judged & ~stuck & futile
        steps.last[self.frames] = np.where(repeats[..., None], -last, step * ~stuck[..., None])
        steps.stuck[self.frames] = stuck | repeats
        return ~(stuck | repeats)
