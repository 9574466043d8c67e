"""Saving a character with its clips."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from .._disk import FilePath, replacing
from .._errors import DelsartError, warn
from ._bvh import write_bvh
from ._clips import borrowed, clips_of, lined_up, whole_frames
from ._curves import active_action, assign
from ._gltf import put_clips_in_order
from ._guards import posable
from ._quiet import run_quietly
from ._snapshot import attached_meshes


def save_character(
    armature: bpy.types.Object, path: FilePath, *, clips: Sequence[bpy.types.Action] | None = None
) -> None:
    """Write a .blend (the whole scene), .glb or .fbx (the character and its clips), or .bvh (one clip).

    `clips` are the actions to export, of which the first plays when the file is imported. By default they are all of
    the character's, led by the playing one. The file appears whole or not at all, and the scene stays as it was.
    """
    path = Path(path).absolute()
    check_output(path)
    with posable(armature), replacing(path) as temporary:
        temporary.touch()  # Finds an unwritable folder at once, with the system's own words for it.
        temporary.unlink()
        writer = _WRITERS[path.suffix.lower()]
        # Exporters add their own suffix to a name whose suffix is in capitals.
        written = temporary.with_suffix(path.suffix.lower())
        writer(armature, written, clips_of(armature) if clips is None else list(clips))
        written.replace(temporary)


def check_output(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise DelsartError(f"Cannot write {path.name}: the name must end in one of {' '.join(OUTPUT_FORMATS)}.")
    if path.is_dir():
        raise DelsartError(f"Cannot write {path}: it is a folder. Choose another name.")


def _store(operator: str, path: Path, **settings: Any) -> None:
    run_quietly(operator, f"Blender could not write the {path.suffix} file: {{}}.", filepath=str(path), **settings)


def _write_blend(_armature: Any, path: Path, clips: list[Any]) -> None:
    for clip in clips:
        if not clip.users:
            clip.use_fake_user = True  # Blender does not save an action that nothing uses.
    _store("wm.save_as_mainfile", path, copy=True, compress=True)


def _write_glb(armature: Any, path: Path, clips: list[Any]) -> None:
    by_track = {"export_merge_animation": "NLA_TRACK"} if bpy.app.version >= (4, 4, 0) else {}
    with lined_up(armature, clips), _gathered(armature) as collection:
        _store(
            "export_scene.gltf",
            path,
            export_format="GLB",
            collection=collection.name,
            use_active_scene=True,
            export_apply=not _has_shape_keys(collection),
            export_all_influences=True,
            export_def_bones=_is_control_rig(armature),
            export_anim_single_armature=False,
            export_reset_pose_bones=False,
            **by_track,
        )
    put_clips_in_order(path, [clip.name for clip in clips])


def _write_fbx(armature: Any, path: Path, clips: list[Any]) -> None:
    in_centimetres = max(armature.matrix_world.to_scale()) < 0.05
    with lined_up(armature, clips), _gathered(armature) as collection:
        _store(
            "export_scene.fbx",
            path,
            collection=collection.name,
            # Either way an engine sees a scale of 1.
            apply_scale_options="FBX_SCALE_NONE" if in_centimetres else "FBX_SCALE_ALL",
            use_mesh_modifiers=not _has_shape_keys(collection),
            use_armature_deform_only=_is_control_rig(armature),
            add_leaf_bones=False,
            path_mode="COPY",
            embed_textures=True,
            bake_anim=bool(clips),
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0,
        )


def _write_bvh(armature: Any, path: Path, clips: list[Any]) -> None:
    if len(clips) > 1:
        warn(f"A BVH file holds one clip, so only {clips[0].name!r} was written. A .glb or .fbx holds them all.")
    now = bpy.context.scene.frame_current
    with borrowed(armature):
        if clips and clips[0] != active_action(armature):
            assign(armature, clips[0])
        write_bvh(armature, path, whole_frames(clips[0]) if clips else range(now, now + 1), _is_control_rig(armature))


def _is_control_rig(armature: Any) -> bool:
    bones = armature.pose.bones
    return any(bone.constraints for bone in bones) and any(bone.bone.use_deform for bone in bones)


def _has_shape_keys(collection: Any) -> bool:
    """Exporters cannot both apply modifiers and keep shape keys."""
    return any(each.type == "MESH" and each.data.shape_keys for each in collection.objects)


@contextmanager
def _gathered(armature: Any) -> Iterator[Any]:
    """A passing collection of the armature, its meshes, the empties that it carries, and their parents."""
    scene = bpy.context.scene
    shapes = {bone.custom_shape for bone in armature.pose.bones}
    members = {armature, *(mesh for mesh in attached_meshes(armature) if not mesh.hide_render)}
    members |= {each for each in armature.children_recursive if each.type == "EMPTY" and each not in shapes}
    for member in list(members):
        while member := member.parent:
            members.add(member)
    shown = (each for each in scene.objects if each.type == "MESH" and each.visible_get() and not each.hide_render)
    if others := sorted(each.name for each in shown if each not in members | shapes):
        names = ", ".join(others[:5]) + (" and more" if others[5:] else "")
        warn(f"Only the character was exported, without {names}. A .blend keeps the whole scene.")
    collection = bpy.data.collections.new("DelsArt export")
    try:
        scene.collection.children.link(collection)
        for member in sorted(members, key=lambda each: each.name):
            collection.objects.link(member)
        bpy.context.view_layer.update()
        yield collection
    finally:
        bpy.data.collections.remove(collection)


_WRITERS: dict[str, Callable[[Any, Path, list[Any]], None]] = {
    ".blend": _write_blend,
    ".glb": _write_glb,
    ".fbx": _write_fbx,
    ".bvh": _write_bvh,
}
OUTPUT_FORMATS = tuple(_WRITERS)
