"""Putting actions into the NLA so that they play as they did when active."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ...geometry import Array
from ..curves import (
    Channel,
    CurveKeys,
    active_slot,
    all_curves,
    data_path,
    fill_action,
    horizon,
    is_mixed,
    moves_on,
    playing_strips,
    plays,
    strip_curves,
)


def add_track(armature: bpy.types.Object, name: str, above: bpy.types.NlaTrack | None = None) -> bpy.types.NlaTrack:
    """On top, unless it is to be just above another."""
    tracks = armature.animation_data.nla_tracks
    track: bpy.types.NlaTrack = tracks.new(prev=above)
    track.name = next(
        each for each in (name, *(f"{name} {n}" for n in range(2, len(tracks) + 2))) if each not in tracks
    )
    return track


def put_strip(track: bpy.types.NlaTrack, action: bpy.types.Action, slot: Any, frames: Array) -> bpy.types.NlaStrip:
    """Have the track's strip, or a new one, play an action on its own frames; an endless one well past `frames`."""
    strip: Any = track.strips[0] if track.strips else track.strips.new(action.name, 0, action)
    strip.action, strip.use_sync_length = action, False
    if slot:
        strip.action_slot = slot
    curves = [curve for each in all_curves(action) for curve in each]
    first, last = action.frame_range[:]
    first, last = min(first, action.curve_frame_range[0]), max(last, action.curve_frame_range[1], first + 1)
    if any(map(moves_on, curves)):
        low, high = horizon(frames[0], frames[-1])
        first, last = min(first, low), max(last, high)
    else:
        strip.use_sync_length = not action.use_frame_range
    strip.scale = strip.repeat = 1
    strip.use_reverse = False
    for _ in range(2):  # Each end is clamped by the other.
        strip.action_frame_start, strip.action_frame_end = first, last
    strip.frame_start_raw, strip.frame_end_raw = first, last
    return strip


def push_down(armature: bpy.types.Object, track: bpy.types.NlaTrack, frames: Array) -> None:
    """Have an empty track play the active action as it plays now. The caller makes another one active."""
    animation: Any = armature.animation_data
    blended = is_mixed(armature)
    strip = put_strip(track, animation.action, active_slot(armature), frames)
    strip.name = strip.action.name
    if blended:  # With no strips under it, Blender ignores these.
        strip.blend_type, strip.extrapolation = animation.action_blend_type, animation.action_extrapolation
        if animation.action_influence < 1:
            free_influence(strip, animation.action_influence)


def free_influence(strip: bpy.types.NlaStrip, influence: float) -> None:
    """Let the strip's influence be set and keyed. The key that Blender adds would hold it in place."""
    strip.use_animated_influence = True
    strip.fcurves.find("influence").keyframe_points.clear()
    strip.influence = influence


def unkeyed_values(armature: bpy.types.Object, channels: Iterable[Channel]) -> dict[tuple[Channel, int], float]:
    """The components of these channels that no strip animates, with their values."""
    keyed = {(c.data_path, c.array_index) for c in strip_curves(playing_strips(armature)) if plays(c)}
    return {
        (channel, index): value
        for channel in channels
        for index, value in enumerate(getattr(armature.pose.bones[channel[0]], channel[1]))
        if (data_path(channel), index) not in keyed
    }


def hold_pose(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    values: Mapping[tuple[Channel, int], float],
    frames: Sequence[float] | Array,
) -> Any:
    """Key unkeyed values into an action, and return its slot. The NLA would put them at rest."""
    times = np.unique([frames[0], frames[-1]])
    keys = [CurveKeys(data_path(c), i, c[0], times, np.full(len(times), value)) for (c, i), value in values.items()]
    return fill_action(armature, action, keys)
