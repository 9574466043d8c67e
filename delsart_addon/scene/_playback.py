"""Having Blender play an object in a scene of its own: no mesh is skinned, and the user's scene stands still."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np

from ..skeleton._rotations import Array
from ._channels import AT_REST, decode, rotation_property
from ._curves import curves_of, driven_paths, evaluate, is_mixed, plays
from ._kinematics import affine

Progress = Callable[[int, int], object]
"""Told the frames done and their total. It may raise to cancel."""


@contextmanager
def played(
    item: bpy.types.Object, frames: Array, progress: Progress | None = None
) -> Iterator[Iterator[bpy.types.Object]]:
    """The evaluated object at each frame in turn."""
    with ExitStack() as undo:
        scene = bpy.context.scene
        assert scene
        if _is_simulated(item):  # The simulation belongs to the user's scene.
            undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        else:
            scene = _empty_twin(scene)
            undo.callback(bpy.data.scenes.remove, scene)
            scene.collection.objects.link(item)
        if item.hide_viewport:
            undo.callback(setattr, item, "hide_viewport", True)
            item.hide_viewport = False

        def steps() -> Iterator[bpy.types.Object]:
            for done, frame in enumerate(frames.tolist()):
                if progress:
                    progress(done, len(frames))
                scene.frame_set(int(frame // 1), subframe=frame % 1)
                depsgraph = (bpy.context.view_layer if _is_simulated(item) else scene.view_layers[0]).depsgraph
                assert depsgraph
                yield item.evaluated_get(depsgraph)

        yield steps()


def _is_simulated(item: bpy.types.Object | None) -> bool:
    return item is not None and (item.rigid_body is not None or _is_simulated(item.parent))


def _empty_twin(scene: bpy.types.Scene) -> bpy.types.Scene:
    twin = bpy.data.scenes.new("DelsArt playback")
    for setting in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
        setattr(twin.render, setting, getattr(scene.render, setting))
    return twin


def world_matrices(item: bpy.types.Object, frames: Array | None) -> Array | None:
    """`[T, 4, 4]` from the curves of an object and its parents, or `[1, 4, 4]` as it stands when `frames` is None.

    None if only Blender can tell.
    """
    if (
        item.constraints
        or item.rigid_body
        or item.parent
        and (item.parent_type != "OBJECT" or item.parent.type == "CURVE")
    ):
        return None
    if any(not path.startswith("pose.") for path in driven_paths(item)):
        return None
    matrices = np.array(item.matrix_basis)[None]
    if frames is not None and item.animation_data:
        curves = {key: curve for key, curve in curves_of(item).items() if "." not in key[0] and plays(curve)}
        if is_mixed(item) or any(path.startswith("delta") for path, _ in curves) or (curves and _has_deltas(item)):
            return None
        if curves:
            props = ("location", rotation_property(item.rotation_mode), "scale")
            location, rotation, scale = values = [np.tile(getattr(item, prop), (len(frames), 1)) for prop in props]
            for (path, index), curve in curves.items():
                if path in props:
                    values[props.index(path)][:, index] = evaluate(curve, frames)
            matrices = affine(decode(rotation, item.rotation_mode) * scale[:, None], location)
    if item.parent is None:
        return matrices
    above = world_matrices(item.parent, frames)
    return None if above is None else above @ np.array(item.matrix_parent_inverse) @ matrices


def _has_deltas(item: bpy.types.Object) -> bool:
    return any(tuple(getattr(item, "delta_" + prop, rest)) != rest for prop, rest in AT_REST.items())
