"""Putting actions into the NLA so that they play as they did when active."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ...geometry import Array
from ..curves import (
    Channel,
    CurveKeys,
    active_action,
    active_slot,
    all_curves,
    curves_of,
    data_path,
    fill_action,
    horizon,
    is_mixed,
    moves_on,
    playing_strips,
    plays,
    strip_curves,
)
from ..playback import ALONE, mixing_of


def add_track(armature: bpy.types.Object, name: str, above: bpy.types.NlaTrack | None = None) -> bpy.types.NlaTrack:
    """On top, unless it is to be just above another."""
    tracks = armature.animation_data.nla_tracks
    track: bpy.types.NlaTrack = tracks.new(prev=above)
    track.name = next(
        each for each in (name, *(f"{name} {n}" for n in range(2, len(tracks) + 2))) if each not in tracks
    )
    return track


def put_strip(
    track: bpy.types.NlaTrack, action: bpy.types.Action, slot: Any, frames: Array, strip: Any = None
) -> bpy.types.NlaStrip:
    """Have the track's strip, or a new one, play an action on its own frames; an endless one well past `frames`."""
    strip = strip or (track.strips[0] if track.strips else track.strips.new(action.name, 0, action))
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
    placed: bpy.types.NlaStrip = strip
    return placed


def push_down(armature: bpy.types.Object, track: bpy.types.NlaTrack, frames: Array) -> None:
    """Have an empty track play the active action as it plays now. The caller makes another one active."""
    action = active_action(armature)
    assert action
    mixing = mixing_of(armature) if is_mixed(armature) else ALONE  # With no strips under it, Blender ignores its own.
    mix_strip(put_strip(track, action, active_slot(armature), frames), mixing)


def mix_strip(strip: Any, mixing: tuple[str, float, str, str]) -> None:
    """Have it blend as an active action does."""
    strip.blend_type, influence, strip.extrapolation, _ = mixing
    strip.name, strip.use_animated_influence = strip.action.name, False
    if influence < 1:
        free_influence(strip, influence)


def free_influence(strip: bpy.types.NlaStrip, influence: float) -> None:
    """Let the strip's influence be set and keyed. The key that Blender adds would hold it in place."""
    strip.use_animated_influence = True
    strip.fcurves.find("influence").keyframe_points.clear()
    strip.influence = influence


def unkeyed_values(armature: bpy.types.Object, channels: Iterable[Channel]) -> dict[tuple[Channel, int], float]:
    """The components of these channels that nothing animates, with their values."""
    curves = [*curves_of(armature).values(), *strip_curves(playing_strips(armature))]
    keyed = {(curve.data_path, curve.array_index) for curve in curves if plays(curve)}
    if is_mixed(armature):  # The NLA takes a quaternion whole.
        keyed |= {(path, index) for path, _ in keyed if path.endswith("quaternion") for index in range(4)}
    return {
        (channel, index): value
        for channel in channels
        if channel[0] in armature.pose.bones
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
