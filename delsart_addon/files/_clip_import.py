"""Reading the motion in a file, and leaving the user's own file as it was."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..common import DelsartError, read_text, write_text
from ..scene.curves import active_action
from . import _gltf
from ._bvh_repairs import repair_bvh
from ._operators import run_quietly
from ._scratch_scene import scratch_scene

MOTION_FORMATS = (".bvh", ".fbx", ".glb", ".gltf")


@contextmanager
def imported_motion(path: Path) -> Iterator[tuple[bpy.types.Object, list[bpy.types.Action]]]:
    """For a while, the file's largest animated armature in a scene at the file's frame rate, and the file's clips."""
    suffix = path.suffix.lower()
    if suffix not in MOTION_FORMATS:
        raise DelsartError(f"Cannot read {path.name}: a take must be one of {' '.join(MOTION_FORMATS)}.")
    before = set(bpy.data.actions)
    with scratch_scene() as scene:
        if suffix == ".bvh":
            with tempfile.TemporaryDirectory() as folder:
                write_text(copy := Path(folder, path.name), read_text(path))  # Blender's importer reads only UTF-8.
                run_quietly("import_anim.bvh", _failure(path), filepath=str(copy), update_scene_fps=True)
            scene.frame_set(scene.frame_current)
            for armature in scene.objects:
                repair_bvh(armature)
        else:
            import_fbx_or_gltf(path, scene)
        armatures = [each for each in scene.objects if each.type == "ARMATURE" and active_action(each)]
        if not armatures:
            raise DelsartError(f"{path.name} has no animated armature. Export it with its skeleton and its animation.")
        yield max(armatures, key=lambda each: len(each.pose.bones)), [a for a in bpy.data.actions if a not in before]


def import_fbx_or_gltf(path: Path, scene: bpy.types.Scene) -> None:
    """Into a scratch scene, which takes the file's frame rate."""
    if path.suffix.lower() == ".fbx":
        run_quietly("import_scene.fbx", _failure(path), filepath=str(path), use_image_search=False)
        return
    try:
        scene.render.fps = _gltf.rate_of_keys(_gltf.read_document(path))
    except (ValueError, OSError) as error:
        raise DelsartError(_failure(path, "it is not glTF")) from error
    run_quietly("import_scene.gltf", _failure(path), filepath=str(path), disable_bone_shape=True)


def _failure(path: Path, reason: str = "{}") -> str:
    return f"Cannot read {path.name} ({reason}). Check that it is whole, or export it again."
