"""A character's clips: finding them, keeping them, and lining them up for an exporter."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ._actions import write_keys
from ._channels import AT_REST, Channel, Channels, rotation_property
from ._curves import active_action, active_slot, assign, assign_copy, curves_of, data_path, is_mixed


def whole_frames(action: bpy.types.Action) -> range:
    first, last = action.frame_range
    return range(math.floor(first + 0.01), math.ceil(last - 0.01) + 1)


def clips_of(armature: Any) -> list[Any]:
    """The playing action first, then those in its NLA, then any for its bones that no other object uses."""
    own = _actions_in_use(armature)
    taken = {action for other in bpy.data.objects if other != armature for action in _actions_in_use(other)}
    loose = [action for action in bpy.data.actions if action not in taken and not action.asset_data]
    return list(dict.fromkeys(own + [action for action in loose if _keyed(armature, action)]))


def _actions_in_use(owner: Any) -> list[Any]:
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    return list(filter(None, [active_action(owner), *(strip.action for track in tracks for strip in track.strips)]))


def _channels(armature: Any) -> list[Channel]:
    bones = armature.pose.bones
    return [
        (bone.name, name) for bone in bones for name in ("location", rotation_property(bone.rotation_mode), "scale")
    ]


def _keyed(armature: Any, action: Any) -> set[Channel]:
    paths = {path for path, _ in curves_of(armature, action)}
    return {channel for channel in _channels(armature) if data_path(channel) in paths}


def _values(armature: Any, channels: Sequence[Channel]) -> list[Any]:
    return [tuple(getattr(armature.pose.bones[bone], name)) for bone, name in channels]


@contextmanager
def borrowed(armature: Any) -> Iterator[None]:
    """Put back the frame, the playing action and the pose, unkeyed edits too."""
    scene, channels = bpy.context.scene, _channels(armature)
    frame, subframe, action, slot = (
        scene.frame_current,
        scene.frame_subframe,
        active_action(armature),
        active_slot(armature),
    )
    pose, basis = _values(armature, channels), armature.matrix_basis.copy()
    try:
        yield
    finally:
        if armature.animation_data:
            assign(armature, action, slot)
        scene.frame_set(frame, subframe=subframe)
        if armature.matrix_basis != basis:
            armature.matrix_basis = basis
        for (bone, name), value in zip(channels, pose, strict=True):
            setattr(armature.pose.bones[bone], name, value)
        bpy.context.view_layer.update()


@contextmanager
def lined_up(armature: Any, clips: Sequence[Any]) -> Iterator[None]:
    """For a while, the NLA holds just these clips, one a track, and nothing else plays.

    Each is a copy that keys whatever any of them keys, so that no clip inherits a pose from the one exported before.
    """
    with borrowed(armature), ExitStack() as undo:
        fillers = _fillers(armature, clips)
        animation = armature.animation_data_create()
        _change(undo, animation, "use_nla", True)
        for track in animation.nla_tracks:
            if track.is_solo:
                _change(undo, track, "is_solo", False)
            for muted in (track, *track.strips):
                _change(undo, muted, "mute", True)
        for clip, (channels, frames) in zip(clips, fillers, strict=True):
            copy = assign_copy(armature, clip)
            undo.callback(bpy.data.actions.remove, copy)
            if channels:
                write_keys(armature, channels, frames)
            slot = active_slot(armature)
            assign(armature, None)
            track = animation.nla_tracks.new()
            undo.callback(animation.nla_tracks.remove, track)
            strip = track.strips.new(clip.name, whole_frames(clip).start, copy)
            track.name = strip.name = clip.name
            if slot:
                strip.action_slot = slot
        if not clips:
            assign(armature, None)
        yield


def _change(undo: ExitStack, owner: Any, name: str, value: object) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _fillers(armature: Any, clips: Sequence[Any]) -> list[tuple[Channels, range]]:
    """The keys that each clip lacks: for the playing one, what shows through it now; for the others, rest."""
    keyed = {action: _keyed(armature, action) for action in {*clips, *_actions_in_use(armature)}}
    moving = set().union(*keyed.values())
    fillers = []
    for clip in clips:
        frames, lacking = whole_frames(clip)[:1], sorted(moving - keyed[clip])
        if clip != active_action(armature):
            rows = [[AT_REST[name] for _, name in lacking]]
        elif is_mixed(armature):
            frames, lacking, rows = whole_frames(clip), sorted(moving), []
            for frame in frames:
                bpy.context.scene.frame_set(frame)
                rows.append(_values(armature, lacking))
        else:
            rows = [_values(armature, lacking)]
        fillers.append((Channels(dict(zip(lacking, map(np.array, zip(*rows, strict=True)), strict=True))), frames))
    return fillers
