"""Having Blender play an object in a scene of its own: no mesh is skinned, and the user's scene stands still."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import bpy

from ...geometry import Array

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
