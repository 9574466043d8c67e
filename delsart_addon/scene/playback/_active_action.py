"""Which action a character plays, and changing that without leaving anything behind."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...common import DelsartError, check_format
from ..curves import Channel, active_action, active_slot, assign, curves_of, playing_strips, plays
from ._pose_snapshot import PoseSnapshot
from ._preview import keys_changed, lifted

_NOTE, _FORMAT = "delsart_under", 1
_ALONE = ("REPLACE", 1.0, "HOLD", "")


def playing_range(armature: bpy.types.Object, action: bpy.types.Action | None = None) -> tuple[int, int] | None:
    """The first and last whole frame of an action, or else of the active one and the NLA. None if nothing moves."""
    ends = [] if action else [end for strip in playing_strips(armature) for end in (strip.frame_start, strip.frame_end)]
    curves = [curve for curve in curves_of(armature, action).values() if plays(curve)]
    action = action or active_action(armature)
    if action and curves and action.use_frame_range:
        ends += action.frame_range[:]
    else:
        for curve in curves:
            points = curve.keyframe_points or curve.sampled_points
            ends += [points[0].co.x, points[-1].co.x] if points else []
    return (math.floor(min(ends) + 0.01), math.ceil(max(ends) - 0.01)) if ends else None


def play(armature: bpy.types.Object, action: bpy.types.Action | None) -> None:
    """Make an action, or none, the active one. The one that it replaces is still saved with the file."""
    keep(active_action(armature))
    with lifted(armature):
        _switch(armature, action)
    keys_changed(armature)


def keep(action: bpy.types.Action | None) -> None:
    if action and action.is_editable and action.users < 2:
        action.use_fake_user = True


@contextmanager
def auditioning(armature: bpy.types.Object, action: bpy.types.Action | None) -> Iterator[None]:
    """Play another action for the length of a block. With None, nothing changes."""
    if action is None or action == active_action(armature):
        yield
        return
    with ExitStack() as undo:
        note_playing(undo, armature)
        _switch(armature, action)
        yield


def note_playing(undo: ExitStack, armature: bpy.types.Object) -> None:
    """Have `undo` put back the active action, how it mixes with the NLA, and the pose."""
    undo.callback(PoseSnapshot(armature).restore)
    if armature.animation_data is None:
        undo.callback(armature.animation_data_clear)
        return
    undo.callback(bpy.context.view_layer.update)  # Or Blender would play the action later, over the unkeyed edits.
    undo.callback(_set_mixing, armature, _mixing(armature))
    undo.callback(assign, armature, active_action(armature), active_slot(armature))


def cover(armature: bpy.types.Object, action: bpy.types.Action, added: Iterable[Channel]) -> None:
    """Let a whole action play alone, noting on it what `play` must give back when it stops.

    `added` are the channels that it keys and its source does not, which Blender would leave at their last values.
    """
    values = {(bone, prop): list(getattr(armature.pose.bones[bone], prop)) for bone, prop in added}
    values |= {(bone, prop): value for bone, prop, value in _note(action).get("values", ())}
    rows = [[*channel, value] for channel, value in values.items()]
    action[_NOTE] = json.dumps({"format": _FORMAT, "mixing": _mixing(armature), "values": rows})
    _set_mixing(armature, _ALONE)


def _switch(armature: bpy.types.Object, action: bpy.types.Action | None) -> None:
    if action == active_action(armature):
        return
    leaving, entering = _note(active_action(armature)), _note(action)
    assign(armature, action)
    for bone, prop, value in leaving.get("values", ()):
        if bone in armature.pose.bones:
            setattr(armature.pose.bones[bone], prop, value)
    if entering or leaving:
        _set_mixing(armature, _ALONE if entering else leaving["mixing"])


def _note(action: bpy.types.Action | None) -> dict[str, Any]:
    if action is None or action.get(_NOTE) is None:
        return {}
    try:
        note: dict[str, Any] = json.loads(action[_NOTE])
        check_format(note["format"], _FORMAT, f"The action '{action.name}'")
    except (TypeError, ValueError, KeyError) as error:
        raise DelsartError(
            f"The custom property '{_NOTE}' of the action '{action.name}' is damaged. Delete it."
        ) from error
    return note


def _mixing(armature: bpy.types.Object) -> tuple[str, float, str, str]:
    animation = armature.animation_data
    solo = next((track.name for track in animation.nla_tracks if track.is_solo), "")
    return animation.action_blend_type, animation.action_influence, animation.action_extrapolation, solo


def _set_mixing(armature: bpy.types.Object, mixing: tuple[Any, float, Any, str]) -> None:
    if tuple(mixing) == _mixing(armature):
        return
    animation = armature.animation_data
    animation.action_blend_type, animation.action_influence, animation.action_extrapolation, solo = mixing
    for track in animation.nla_tracks:
        if track.is_solo != (track.name == solo):
            track.is_solo = track.name == solo
