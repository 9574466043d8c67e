"""Saving a character with its clips."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import bpy

from ..common import OUTPUT_FORMATS, FilePath, check_output, replacing, warn
from ..scene.playback import as_exported, borrowed, change, clips_of, posable, whole_frames
from ..scene.rig import attached_meshes
from . import _gltf
from ._bvh import write_bvh
from ._fbx_clips import clips_as_strips
from ._gltf_clips import with_clips
from ._operators import run_quietly

Clips = Sequence[bpy.types.Action]


def save_character(armature: bpy.types.Object, path: FilePath, *, clips: Clips | None = None) -> None:
    """Write a .blend (the whole scene), .glb or .fbx (the character and its clips), or .bvh (one clip).

    `clips` are the actions to export, of which the first plays when the file is imported. By default they are all of
    the character's, led by the playing one. The file appears whole or not at all, and the scene stays as it was.
    """
    Exporter(armature).save(path, clips)


def remove_leftovers(paths: Iterable[Path]) -> None:
    """Delete the half-written files of saves to these paths that were killed."""
    marked = {path.with_name(_mark(path)) for path in paths}
    for folder in {path.parent for path in marked}:
        for leftover in folder.glob(".*.delsart-*"):
            if leftover.with_name(leftover.name.partition(".delsart-")[0]) in marked:
                with suppress(OSError):
                    leftover.unlink()


def _mark(path: Path) -> str:
    return f".{zlib.crc32(os.fsencode(path.name)):08x}"


class Exporter:
    """Saves one character many times. Between saves only its clips may change, as a .glb's meshes are kept."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self._armature = armature
        self._still: tuple[dict[str, Any], bytes] | None = None

    def save(self, path: FilePath, clips: Clips | None = None) -> None:
        path = Path(path).absolute()
        check_output(path)
        writers = (self._write_blend, self._write_glb, self._write_fbx, self._write_bvh)
        with posable(self._armature), replacing(path) as temporary:
            temporary.touch()  # Finds an unwritable folder at once, with the system's own words for it.
            temporary.unlink()
            # Exporters add their own suffix to a name whose suffix is in capitals.
            written = temporary.with_name(f"{_mark(path)}{temporary.stem}{path.suffix.lower()}")
            try:
                writers[OUTPUT_FORMATS.index(written.suffix)](
                    written, clips_of(self._armature) if clips is None else clips
                )
                written.replace(temporary)
            finally:
                written.unlink(missing_ok=True)

    def _write_blend(self, path: Path, clips: Clips) -> None:
        for clip in clips:
            if not clip.users:
                clip.use_fake_user = True  # Blender does not save an action that nothing uses.
        _store("wm.save_as_mainfile", path, copy=True, compress=True)

    def _write_glb(self, path: Path, clips: Clips) -> None:
        with _gathered(self._armature) as collection:
            if self._still is None:
                with borrowed(self._armature):
                    _store(
                        "export_scene.gltf",
                        path,
                        export_format="GLB",
                        collection=collection.name,
                        use_active_scene=True,
                        export_apply=not _has_shape_keys(collection),
                        export_all_influences=True,
                        export_def_bones=_is_control_rig(self._armature),
                        export_animations=False,
                        export_current_frame=True,
                    )
                self._still = _gltf.read_document(path), _gltf.read_binary(path)
            _gltf.write_glb(path, *with_clips(*self._still, self._armature, clips))

    def _write_fbx(self, path: Path, clips: Clips) -> None:
        in_centimetres = max(self._armature.matrix_world.to_scale()[:]) < 0.05
        deform_only = _is_control_rig(self._armature)
        with _gathered(self._armature) as collection, clips_as_strips(self._armature, clips, deform_only):
            _store(
                "export_scene.fbx",
                path,
                collection=collection.name,
                # Either way an engine sees a scale of 1.
                apply_scale_options="FBX_SCALE_NONE" if in_centimetres else "FBX_SCALE_ALL",
                use_mesh_modifiers=not _has_shape_keys(collection),
                use_armature_deform_only=deform_only,
                add_leaf_bones=False,
                path_mode="COPY",
                embed_textures=True,
                bake_anim=bool(clips),
                bake_anim_use_all_actions=False,
                bake_anim_simplify_factor=0,
            )

    def _write_bvh(self, path: Path, clips: Clips) -> None:
        armature, now = self._armature, bpy.context.scene.frame_current
        if len(clips) > 1:
            warn(f"A BVH file holds one clip, so only {clips[0].name!r} was written. A .glb or .fbx holds them all.")
        with _shown([armature]), as_exported(armature, clips[0]) if clips else borrowed(armature):
            write_bvh(
                armature, path, whole_frames(clips[0]) if clips else range(now, now + 1), _is_control_rig(armature)
            )


def _store(operator: str, path: Path, **settings: Any) -> None:
    run_quietly(operator, f"Blender could not write the {path.suffix} file: {{}}.", filepath=str(path), **settings)


def _is_control_rig(armature: bpy.types.Object) -> bool:
    bones = armature.pose.bones
    return any(bone.constraints for bone in bones) and any(bone.bone.use_deform for bone in bones)


def _has_shape_keys(collection: bpy.types.Collection) -> bool:
    """Exporters cannot both apply modifiers and keep shape keys."""
    return any(getattr(each.data, "shape_keys", None) for each in collection.objects)


def _gathered(armature: bpy.types.Object) -> AbstractContextManager[bpy.types.Collection]:
    """`_shown` for the armature, its meshes, the empties that it carries, and their parents."""
    shapes = {bone.custom_shape for bone in armature.pose.bones}
    members = {armature, *(mesh for mesh in attached_meshes(armature) if not mesh.hide_render)}
    members |= {each for each in armature.children_recursive if each.type == "EMPTY" and each not in shapes}
    for member in list(members):
        while member.parent:
            members.add(member := member.parent)
    meshes = (each for each in bpy.context.scene.objects if each.type == "MESH" and each not in members | shapes)
    if others := sorted(each.name for each in meshes if each.visible_get() and not each.hide_render):
        names = ", ".join(others[:5]) + (" and more" if others[5:] else "")
        warn(f"Only the character was exported, without {names}. A .blend keeps the whole scene.")
    return _shown(sorted(members, key=lambda each: each.name))


@contextmanager
def _shown(objects: list[bpy.types.Object]) -> Iterator[bpy.types.Collection]:
    """A passing collection of these objects, in which Blender evaluates them even if the user has hidden them."""
    collection = bpy.data.collections.new("DelsArt export")
    with ExitStack() as undo:
        undo.callback(bpy.data.collections.remove, collection)
        bpy.context.scene.collection.children.link(collection)
        for each in objects:
            collection.objects.link(each)
            change(undo, each, "hide_viewport", False)
        bpy.context.view_layer.update()
        yield collection
