"""Lining clips up in the NLA, from where Blender's FBX exporter takes them one by one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

from ..skeleton._rotations import Array
from ._clips import as_exported, borrowed, change, read_values, whole_frames
from ._curves import (
    active_action,
    active_slot,
    animated_paths,
    assign,
    assign_copy,
    curves_of,
    holder_for_keys,
    is_mixed,
)

Keys = dict[tuple[str, int], Array]
"""Frames and values `[T, 2]`, by data path and index."""


@contextmanager
def lined_up(armature: bpy.types.Object, clips: Sequence[bpy.types.Action]) -> Iterator[None]:
    """For a while, the NLA holds just these clips, one a track, and nothing else plays.

    Each is a copy that keys whatever any of them keys, so that no clip inherits a pose from the one exported before.
    """
    moving = sorted(animated_paths(armature).union(*(animated_paths(armature, clip) for clip in clips)))
    fillers = [_lacking_keys(armature, clip, moving) for clip in clips]
    with borrowed(armature, moving) as undo:
        animation = armature.animation_data_create()
        change(undo, animation, "use_nla", True)
        for track in animation.nla_tracks:
            change(undo, track, "is_solo", False)
            for muted in (track, *track.strips):
                change(undo, muted, "mute", True)
        for clip, keys in zip(clips, fillers, strict=True):
            copy = assign_copy(armature, clip)
            undo.callback(bpy.data.actions.remove, copy)
            _add_curves(armature, keys)
            slot = active_slot(armature)
            assign(armature, None)
            track = animation.nla_tracks.new()
            undo.callback(animation.nla_tracks.remove, track)
            strip = track.strips.new(clip.name, whole_frames(clip).start, copy)
            track.name = strip.name = clip.name
            if slot:
                strip.action_slot = slot
        assign(armature, None)
        yield


def _lacking_keys(armature: bpy.types.Object, clip: bpy.types.Action, moving: list[str]) -> Keys:
    mixed = clip == active_action(armature) and is_mixed(armature)
    frames, rows = whole_frames(clip)[: None if mixed else 1], []
    with as_exported(armature, clip):
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            rows.append(read_values(armature, moving))
    keyed = () if mixed else curves_of(armature, clip)
    return {
        (path, index): np.column_stack([frames, column])
        for path, first in rows[0].items()
        if not isinstance(first, str)
        for index, column in enumerate(np.array([row[path] for row in rows], float).reshape(len(rows), -1).T)
        if (path, index) not in keyed
    }


def _add_curves(armature: bpy.types.Object, keys: Keys) -> None:
    curves, existing = holder_for_keys(armature).fcurves, curves_of(armature)
    for (path, index), points in keys.items():
        if (path, index) in existing:
            curves.remove(existing[path, index])
        curve = curves.new(path, index=index)
        curve.keyframe_points.add(len(points))
        curve.keyframe_points.foreach_set("co", points.astype(np.float32).ravel())
        curve.update()
