"""Writing keys into a character's active action, or a new one."""

from contextlib import ExitStack

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...common import DelsartError, warn
from ...geometry import Array
from ..curves import (
    Channels,
    Curves,
    active_action,
    active_slot,
    assign,
    assign_copy,
    curve_keys_of,
    curves_of,
    data_path,
    holder_for_keys,
    new_curve,
    put_keys,
    read_keys,
    splice,
)
from ..playback import PoseSnapshot, check_editable, checked_frames, keep, keys_changed, lifted, note_playing


def new_action(armature: bpy.types.Object, name: str, copy_of: bpy.types.Action | None = None) -> bpy.types.Action:
    """A new action, playing. The one that it replaces is still saved with the file."""
    keep(active_action(armature))
    action = assign_copy(armature, copy_of) if copy_of else bpy.data.actions.new(name)
    action.name = name
    assign(armature, action)
    return action


def write_keys(
    armature: bpy.types.Object, channels: Channels, frames: ArrayLike, *, tolerance: float | None = None
) -> bpy.types.Action:
    """Key the active action, or a new one, in place of its keys in that range. A failure changes nothing.

    `frames` ascend. With a `tolerance` in degrees, only the keys needed to stay within it are written.
    """
    check_editable(armature)
    frames = checked_frames(frames)
    check_numbers(channels)
    _check_audible(armature)
    with lifted(armature), ExitStack() as cleanup, ExitStack() as undo:
        note_playing(undo, armature)
        edits = PoseSnapshot(armature)
        action = _action_for_keys(armature, cleanup, undo)
        curves = curves_of(armature)
        channels = _keyable(channels, curves)
        if _is_blended(armature):
            _insert_through_nla(armature, channels, frames)
        else:
            holder = holder_for_keys(armature)
            for track in curve_keys_of(armature, channels, frames, curves, tolerance):
                splice(curves.get(track[:2]) or new_curve(holder, track), track)
        action.update_tag()
        armature.update_tag(refresh={"TIME"})
        bpy.context.view_layer.update()
        edits.restore(but=channels.values)
        undo.pop_all()
    keys_changed(armature)
    return action


def check_numbers(channels: Channels) -> None:
    for (bone, _), values in channels.values.items():
        if not np.isfinite(values).all():
            raise DelsartError(f"The pose of '{bone}' cannot be worked out. Check that no bone above it has no size.")


def _check_audible(armature: bpy.types.Object) -> None:
    animation = armature.animation_data
    if not (animation and animation.use_nla and animation.nla_tracks):
        return
    if solo := next((track.name for track in animation.nla_tracks if track.is_solo), None):
        raise DelsartError(f"The NLA track '{solo}' is soloed, so new keys would not play. Switch its star off.")
    if animation.action_influence == 0:
        raise DelsartError(
            "The active action's influence is 0, so new keys would not play. Raise it in the NLA editor."
        )


def _action_for_keys(armature: bpy.types.Object, cleanup: ExitStack, undo: ExitStack) -> bpy.types.Action:
    action = active_action(armature)
    if action and action.is_editable and not action.override_library:
        slot, backup = active_slot(armature), action.copy()
        assert backup
        cleanup.callback(bpy.data.actions.remove, backup)
        undo.callback(_revert, armature, backup, slot is not None or not hasattr(action, "slots"))
        return action
    if action:
        warn(f"'{action.name}' is linked from another file, so the keys went into a copy of it.")
    action = new_action(armature, action.name if action else armature.name + "Action", action)
    undo.callback(bpy.data.actions.remove, action)
    return action


def _revert(armature: bpy.types.Object, backup: bpy.types.Action, had_slot: bool) -> None:
    if not had_slot:
        if slot := active_slot(armature):
            active_action(armature).slots.remove(slot)
        return
    holder, before = holder_for_keys(armature), curves_of(armature, backup)
    for key, curve in curves_of(armature).items():
        if key in before:
            put_keys(curve, read_keys(before[key]))
        else:
            holder.fcurves.remove(curve)


def _keyable(channels: Channels, curves: Curves) -> Channels:
    """As in Blender's own keying, a locked curve is left alone. A muted one would not play its keys."""

    def closed(curve: bpy.types.FCurve | None) -> bool:
        return any(each and (each.lock or each.mute) for each in (curve, curve and curve.group))

    skipped = [c for c in channels.values if any(closed(curves.get((data_path(c), index))) for index in range(4))]
    if not skipped:
        return channels
    bones = list(dict.fromkeys(f"'{bone}'" for bone, _ in skipped))
    listed = ", ".join(bones[:3]) + (f" and {len(bones) - 3} more" if len(bones) > 3 else "")
    if len(skipped) == len(channels):
        raise DelsartError(f"The curves of {listed} are locked or muted. Switch that off in the Graph Editor.")
    warn(f"Some curves of {listed} are locked or muted, and were not keyed.")
    return Channels({c: values for c, values in channels.values.items() if c not in skipped}, reach=channels.reach)


def _is_blended(armature: bpy.types.Object) -> bool:
    animation = armature.animation_data
    replaces = animation.action_blend_type == "REPLACE" and animation.action_influence == 1
    return bool(animation.use_nla and animation.nla_tracks and not replaces)


def _insert_through_nla(armature: bpy.types.Object, channels: Channels, frames: Array) -> None:
    """Only Blender's own keying can work out the keys that give these values once blended with the strips below."""
    for (name, prop), values in channels.values.items():
        bone = armature.pose.bones[name]
        for frame, value in zip(frames.tolist(), np.broadcast_to(values, (len(frames), values.shape[1])), strict=True):
            setattr(bone, prop, value.tolist())
            bone.keyframe_insert(prop, frame=frame, group=name)
