"""Keying the eyes: by their own bones, or by the controls that turn them or that they are aimed at."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common import warn
from ...geometry import (
    DEGREE,
    Array,
    X,
    Y,
    Z,
    about,
    affine,
    decode,
    encode,
    inverse,
    invert,
    length,
    rotate,
    rotation_of,
    rotation_property,
    transform,
)
from ...skeleton import SPINE, Pose, eye_candidates, role_of
from ..curves import Channel, animated_paths, data_path
from ..playback import played, playing
from ..rig import AIMS, Rig
from ..sampling import Sample

_TRIAL = about(Z, 18 * DEGREE) @ about(X, 12 * DEGREE)
_CLOSE = 2.5 * DEGREE
_MOST_CONTROLS = 24  # Tried for one eye.


@dataclass(frozen=True, eq=False)
class Eye:
    """Matrices are at rest, in the head bone's space."""

    rest: Array
    control: str
    control_rest: Array
    mode: str
    """The control's rotation mode."""
    how: str
    """The control is turned ("turn"), or is what the eye is aimed at: "carried" by the head, or "left" behind by it."""

    @property
    def channel(self) -> Channel:
        return self.control, rotation_property(self.mode) if self.how == "turn" else "location"

    def values(self, turns: Array, head_before: Array, head: Array, space: Array) -> Array:
        """For turns `[T, 3, 3]` in the head bone's axes. `space` is the control's, while the head was `head_before`."""
        if self.how == "turn":
            axes = rotation_of(self.control_rest[:3, :3])
            return encode(inverse(axes) @ turns @ axes, self.mode)
        goal = self.rest[:3, 3] + rotate(turns, self.control_rest[:3, 3] - self.rest[:3, 3])
        return transform(invert(space) @ (head_before if self.how == "carried" else head), goal)


class Eyes:
    """A rig's two eyes, read while its source plays. It is false, after a warning, if they cannot be keyed."""

    def __init__(self, rig: Rig, under: Sample, frames: Array) -> None:
        self._rig, self._to_character, self._head = rig, under.to_character, rig.bones.get("head", "")
        self._eyes = self._found(under, frames[0]) if self._head else None
        if self._eyes is None:
            warn(f"'{rig.armature.name}' has no eye bones, so only its head looks round.")
        self._before = np.empty((0, 2, 0, 4, 4))
        self.beneath: dict[Channel, Array] = {}
        """The source's values of the channels that are keyed."""
        if self._eyes:
            self._read(self._eyes, frames)

    def _read(self, eyes: list[Eye], frames: Array) -> None:
        armature, animated = self._rig.armature, set(animated_paths(self._rig.armature))
        moving = any(eye.how != "turn" or data_path(eye.channel) in animated for eye in eyes)
        seen, values = [], []
        with played(armature, frames if moving else frames[:1]) as steps:
            for step in steps:
                seen.append([self._seen(step, eye) for eye in eyes])
                values.append([getattr(step.pose.bones[eye.control], eye.channel[1])[:] for eye in eyes])
        self._before = np.moveaxis(np.array(seen), 0, 2)
        for eye, own in zip(eyes, zip(*values, strict=True), strict=True):
            self.beneath[eye.channel] = np.broadcast_to(own, (len(frames), len(own[0])))

    def __bool__(self) -> bool:
        return bool(self._eyes)

    @property
    def sockets(self) -> Array:
        """`[2, 3]` from the head's joint, in the character's frame."""
        return rotate(self._head_rest[:3, :3], np.array([eye.rest[:3, 3] for eye in self._eyes or ()]))

    def channels(self, turns: Array, pose: Pose, during: slice = slice(None)) -> dict[Channel, Array]:
        """For `turns` as from `eye_turns`, in a pose that is placed as the sample's is."""
        head = invert(self._to_character[during]) @ affine(
            pose.rotations["head"] @ self._head_rest[:3, :3], pose.positions["head"]
        )
        seen = self._before[:, :, during] if self._before.shape[2] > 1 else self._before
        each = zip(self._eyes or (), self._in_the_bone(turns), seen, strict=True)
        return {eye.channel: eye.values(own, before, head, space) for eye, own, (before, space) in each}

    @property
    def _head_rest(self) -> Array:
        return self._rig.to_character @ self._rig.tree.rest[self._rig.tree.index[self._head]]

    def _in_the_bone(self, turns: Array) -> Array:
        axes = rotation_of(self._head_rest[:3, :3])
        return inverse(axes) @ turns @ axes

    def _seen(self, armature: Any, eye: Eye) -> tuple[Array, Array]:
        """The head's matrix, and the space of the control's location."""
        head, control = armature.pose.bones[self._head], armature.pose.bones[eye.control]
        space = np.array(control.matrix @ control.matrix_basis.inverted_safe())
        if not control.bone.use_local_location:
            space[:3, :3] = space[:3, :3] @ np.array(control.bone.matrix).T
        return np.array(head.matrix), space

    def _found(self, under: Sample, frame: float) -> list[Eye] | None:
        rig, armature = self._rig, self._rig.armature
        bones = armature.pose.bones
        aimed_at = {getattr(each, "subtarget", "") for bone in bones for each in bone.constraints if each.type in AIMS}
        sides = [
            [rig.tree.names[bone] for bone in side if rig.tree.names[bone] not in aimed_at]
            for side in eye_candidates(rig.tree, rig.to_character, self._head)
        ]
        if not all(sides):
            return None
        tries = [list(self._ways_to_turn(side[0], aimed_at)) for side in sides]
        with playing(armature, None), ExitStack() as undo:
            steps = undo.enter_context(played(armature, [frame] * (3 * sum(map(len, tries)))))

            def play() -> Any:
                armature.update_tag()
                return next(steps)

            works = [
                next((eye for eye in own if self._works(eye, side[0], under, play)), None)
                for side, own in zip(sides, tries, strict=True)
            ]
        if works[0] and works[1] and works[0].control != works[1].control:
            return [works[0], works[1]]
        stuck = sides[works[0] is not None][0]
        warn(f"The eyes are left as they were: no key on '{stuck}' or its controls turns that eye alone.")
        return []

    def _ways_to_turn(self, name: str, aimed_at: set[str]) -> Iterator[Eye]:
        """What it is aimed at first, and then the bones with a shape: those are the animator's controls."""
        armature, bones = self._rig.armature, self._rig.armature.pose.bones
        to_head = invert(np.array(bones[self._head].bone.matrix_local))
        rest, upstream = to_head @ np.array(bones[name].bone.matrix_local), [bones[name]]
        for bone in upstream:
            own = [each for each in bone.constraints if getattr(each, "target", None) == armature and not each.mute]
            for other in (*(bones.get(getattr(each, "subtarget", "")) for each in own), bone.parent):
                if other and other not in upstream and other.name not in self._rig.bones.values():
                    upstream.append(other)
        for bone in sorted(
            upstream[:_MOST_CONTROLS], key=lambda bone: (bone.name not in aimed_at, not bone.custom_shape)
        ):
            own_rest = to_head @ np.array(bone.bone.matrix_local)
            for how in ("carried", "left") if bone.name in aimed_at else ("turn",):
                if how != "turn" or length(own_rest[:3, 3] - rest[:3, 3]) < 0.5 * length(rest[:3, 3]):
                    yield Eye(rest, bone.name, own_rest, bone.rotation_mode, how)

    def _works(self, eye: Eye, name: str, under: Sample, play: Callable[[], Any]) -> bool:
        """Turn the trunk and the head, ask for a turn of the eye, and see whether it is made."""
        bones, names = self._rig.armature.pose.bones, under.control_map.rigging.tree.names
        before, space = self._seen(play(), eye)
        with ExitStack() as undo:

            def put(bone: str, prop: str, value: Array) -> None:
                undo.callback(setattr, bones[bone], prop, getattr(bones[bone], prop)[:])
                setattr(bones[bone], prop, value)

            for control in under.control_map.controls:
                if control.turns and role_of(control.joints[0]) in ("head", *SPINE) and names[control.holder] in bones:
                    bone = bones[names[control.holder]]
                    mode, prop = bone.rotation_mode, rotation_property(bone.rotation_mode)
                    put(bone.name, prop, encode(decode(np.array([getattr(bone, prop)]), mode) @ _TRIAL, mode)[0])
            turn = self._in_the_bone(_TRIAL)
            put(*eye.channel, eye.values(turn[None], before, self._seen(play(), eye)[0], space)[0])
            posed = play().pose.bones
            made = rotation_of((invert(np.array(posed[self._head].matrix)) @ np.array(posed[name].matrix))[:3, :3])
        ahead = inverse(rotation_of(self._head_rest[:3, :3])) @ Y
        return bool(length((made @ inverse(rotation_of(eye.rest[:3, :3])) - turn) @ ahead) < _CLOSE)
