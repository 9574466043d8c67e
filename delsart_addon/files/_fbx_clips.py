"""Baking clips and lining them up in the NLA, from where Blender's FBX exporter takes them one by one.

Left to itself that exporter lets a clip inherit the pose of the one before, and misplaces the joints under a stretched
bone.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ..geometry import Array, encode, invert, rotation_property
from ..scene.curves import active_slot, animated_paths, assign, assign_copy, curves_of, data_path, holder_for_keys
from ..scene.playback import as_exported, borrowed, change, whole_frames
from ._world_transforms import WorldTransforms, depth_first, record, under

Baked = dict[str, Array]
"""Values `[T, n]` by data path."""


@contextmanager
def clips_as_strips(armature: bpy.types.Object, clips: Sequence[bpy.types.Action], deform_only: bool) -> Iterator[None]:
    """For a while the rig is plain, its NLA holds a baked copy of each clip, one a track, and nothing else plays."""
    bones = list(depth_first(armature.data.bones))
    if deform_only:
        needed = {above for bone in bones if bone.use_deform for above in (bone, *bone.parent_recursive)}
        bones = [bone for bone in bones if bone in needed]
    baked = [_bake(armature, clip, bones) for clip in clips]
    with borrowed(armature, {path for clip in clips for path in animated_paths(armature, clip)}) as undo:
        animation = armature.animation_data_create()
        if clips:
            _make_plain(undo, armature, bones)
        change(undo, animation, "use_nla", True)
        for track in animation.nla_tracks:
            change(undo, track, "is_solo", False)
            for muted in (track, *track.strips):
                change(undo, muted, "mute", True)
        for clip, values in zip(clips, baked, strict=True):
            frames, copy = whole_frames(clip), assign_copy(armature, clip)
            undo.callback(bpy.data.actions.remove, copy)
            _replace_curves(armature, frames, values)
            slot = active_slot(armature)
            assign(armature, None)
            track = animation.nla_tracks.new()
            undo.callback(animation.nla_tracks.remove, track)
            strip = track.strips.new(clip.name, frames.start, copy)
            track.name = strip.name = clip.name
            if slot:
                strip.action_slot = slot
        assign(armature, None)
        yield


def _bake(armature: bpy.types.Object, clip: bpy.types.Action, bones: list[bpy.types.Bone]) -> Baked:
    own = ("location", "scale", rotation_property(armature.rotation_mode))
    with as_exported(armature, clip):
        played = record(
            armature, whole_frames(clip), [armature], lambda: [v for p in own for v in getattr(armature, p)]
        )
    return dict(zip(own, np.split(played.values, (3, 6), 1), strict=True)) | _bone_values(armature, played, bones)


def _bone_values(armature: bpy.types.Object, played: WorldTransforms, bones: list[bpy.types.Bone]) -> Baked:
    values: Baked = {}
    placed: dict[str, Array] = {}
    posed = dict(zip(armature.pose.bones.keys(), played.bones.swapaxes(0, 1), strict=True))
    for bone in bones:
        rest, mode = np.array(bone.matrix_local), armature.pose.bones[bone.name].rotation_mode
        above = placed[bone.parent.name] if bone.parent else played.objects[:, 0]
        location, axes, scale, world = under(above @ rest, posed[bone.name])
        placed[bone.name] = world @ invert(rest)
        channels = {"location": location, rotation_property(mode): encode(axes, mode), "scale": scale}
        values |= {data_path((bone.name, name)): value for name, value in channels.items()}
    return values


def _make_plain(undo: ExitStack, armature: bpy.types.Object, bones: list[bpy.types.Bone]) -> None:
    for bone in bones:
        for name, value in (("inherit_scale", "FULL"), ("use_inherit_rotation", True), ("use_local_location", True)):
            change(undo, bone, name, value)
    names = {bone.name for bone in bones}
    for posed in armature.pose.bones:
        for constraint in posed.constraints:
            if posed.name in names or constraint.type in ("IK", "SPLINE_IK"):  # IK also moves the bones above.
                change(undo, constraint, "mute", True)
    for driver in armature.animation_data.drivers:
        if driver.data_path.startswith("pose.") and not driver.data_path.endswith("]"):
            change(undo, driver, "mute", True)


def _replace_curves(armature: bpy.types.Object, frames: range, baked: Baked) -> None:
    curves, existing = holder_for_keys(armature).fcurves, curves_of(armature)
    for path, values in baked.items():
        for index, column in enumerate(values.T):
            if (path, index) in existing:
                curves.remove(existing[path, index])
            points = np.column_stack([frames, column]).astype(np.float32)[: None if np.ptp(column) > 1e-7 else 1]
            curve = curves.new(path, index=index)
            curve.keyframe_points.add(len(points))
            curve.keyframe_points.foreach_set("co", points.ravel())
            curve.update()
