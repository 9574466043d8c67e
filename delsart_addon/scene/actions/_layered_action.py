"""A new whole action that plays as its source did, but for some channels."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...geometry import AT_REST, Array, same_side, unit
from ..curves import (
    SAME_FRAME,
    Channels,
    CurveKeys,
    active_action,
    assign,
    column,
    curve_keys_of,
    curves_of,
    data_path,
    evaluate,
    holder_for_keys,
    is_mixed,
    new_curve,
    playing_strips,
    plays,
    reaches_beyond,
    read_points,
    splice,
    strip_curves,
)
from ..playback import (
    Progress,
    check_editable,
    checked_frames,
    cover,
    keys_changed,
    lifted,
    note_playing,
    play,
    played,
    playing_range,
)
from ._keying import check_numbers, new_action


def layered_action(
    armature: bpy.types.Object,
    name: str,
    channels: Channels,
    frames: ArrayLike,
    *,
    source: bpy.types.Action | None = None,
    tolerance: float | None = None,
    progress: Progress | None = None,
) -> bpy.types.Action:
    """Leave playing a new action: `source`, or else all that plays now, with `channels` replaced during `frames`.

    The source is not edited, and `play` brings it back as it was. A failure or a cancel changes nothing.
    """
    check_editable(armature)
    frames = checked_frames(frames)
    check_numbers(channels)
    with lifted(armature), ExitStack() as undo:
        note_playing(undo, armature)
        for kept in filter(None, {active_action(armature), source}):
            undo.callback(setattr, kept, "use_fake_user", kept.use_fake_user)
        armature.animation_data_create()
        if source:
            play(armature, source)
        whole = playing_range(armature) or (frames[0], frames[-1])
        action = _whole_copy(armature, name, frames, whole, tolerance, progress, undo)
        if curves_of(armature):
            channels = channels.changed()
        curves, holder = curves_of(armature), holder_for_keys(armature)
        keyed = {key for key, curve in curves.items() if plays(curve)}
        added = [
            c for c, v in channels.values.items() if any((data_path(c), i) not in keyed for i in range(v.shape[1]))
        ]
        cover(armature, action, added)
        total = sum(values.shape[1] for values in channels.values.values())
        for done, track in enumerate(curve_keys_of(armature, channels, frames, curves, tolerance)):
            if progress:
                progress(done, total)
            curve = curves.get(track[:2]) or new_curve(holder, track)
            _replace(armature, curve, track, whole)
        if action.use_frame_range:
            action.frame_start, action.frame_end = min(action.frame_start, frames[0]), max(action.frame_end, frames[-1])
        action.update_tag()
        armature.update_tag(refresh={"TIME"})
        undo.pop_all()
    keys_changed(armature)
    return action


def _whole_copy(
    armature: bpy.types.Object,
    name: str,
    frames: Array,
    whole: tuple[float, float],
    tolerance: float | None,
    progress: Progress | None,
    undo: ExitStack,
) -> bpy.types.Action:
    """One action, playing, for everything that played. Exporters would split an NLA stack into separate clips."""
    mixed, tracks = is_mixed(armature), []
    if mixed:
        span = checked_frames(range(int(min(whole[0], frames[0])), int(max(whole[1], frames[-1])) + 1))
        tracks = list(_flattened(armature, span, tolerance, progress))
    action = new_action(armature, name, None if mixed else active_action(armature))
    undo.callback(bpy.data.actions.remove, action)
    undo.callback(assign, armature, None)
    action.asset_clear()
    holder = holder_for_keys(armature)
    for track in tracks:
        splice(new_curve(holder, track), track)
    return action


def _flattened(
    armature: bpy.types.Object, frames: Array, tolerance: float | None, progress: Progress | None
) -> Iterator[CurveKeys]:
    curves = [c for c in (*curves_of(armature).values(), *strip_curves(playing_strips(armature))) if plays(c)]
    paths, bones = {curve.data_path for curve in curves}, armature.pose.bones
    places = {prop: [i for i, bone in enumerate(bones) if data_path((bone.name, prop)) in paths] for prop in AT_REST}
    paths -= {data_path((bones[i].name, prop)) for prop, each in places.items() for i in each}
    groups = {curve.data_path: curve.group.name for curve in curves if curve.group}
    others: dict[str, list[Array]] = {}
    for path in sorted(paths):
        with suppress(ValueError):  # A curve for a bone or a property that this rig lacks.
            if np.array(armature.path_resolve(path)).dtype.kind in "fib":
                others[path] = []
    rows = {prop: np.empty((len(each), len(frames), len(AT_REST[prop])), np.float32) for prop, each in places.items()}
    with played(armature, frames, progress) as steps:
        for frame, evaluated in enumerate(steps):
            for prop, each in places.items():
                rows[prop][:, frame] = column(evaluated.pose.bones, prop, len(AT_REST[prop]))[each]
            for path, values in others.items():
                values.append(np.array(evaluated.path_resolve(path), ndmin=1))
    found = {(bones[i].name, p): row for p, each in places.items() for i, row in zip(each, rows[p], strict=True)}
    found |= {c: same_side(unit(row), row[0]) for c, row in found.items() if c[1] == "rotation_quaternion"}
    # With no reach, a location keeps every key that it needs: the feet's paths hang on it.
    yield from curve_keys_of(armature, Channels(found, reach=0.0), frames, {}, tolerance)
    for path, values in others.items():
        for index, each in enumerate(np.array(values).T):
            yield CurveKeys(
                path, index, groups.get(path, ""), frames, each.astype(float), stepped=each.dtype.kind != "f"
            )


def _replace(armature: bpy.types.Object, curve: bpy.types.FCurve, track: CurveKeys, whole: tuple[float, float]) -> None:
    """Splice a track in, with keys either side that keep the source's motion up to its next own key."""
    if not plays(curve):
        curve.keyframe_points.clear()
        curve.mute = False
    if curve.group and curve.group.mute:
        for other in curve.group.channels:
            other.mute = other != curve
        curve.group.mute = False
    first, last = track.times[[0, -1]]
    times = read_points(curve)[:, 0] if reaches_beyond(curve, track) else np.empty(0)
    start = max(times[times < first - SAME_FRAME], default=first - 2 if whole[0] <= first - 1 else first)
    end = min(times[times > last + SAME_FRAME], default=last + 2 if whole[1] >= last + 1 else last)
    around = np.concatenate([np.arange(first - 1, start, -1)[::-1], np.arange(last + 1, end)])
    if curve.keyframe_points:
        pinned = evaluate(curve, around)
    else:
        pinned = np.full(len(around), np.array(armature.path_resolve(track.path))[track.component])
    for modifier in [each for each in curve.modifiers if each.type != "CYCLES"]:
        curve.modifiers.remove(modifier)  # Its effect is in the new keys already.
    splice(curve, track)
    for side in (around < first, around > last):
        if side.any():
            splice(curve, track._replace(times=around[side], values=pinned[side], slopes=None))
