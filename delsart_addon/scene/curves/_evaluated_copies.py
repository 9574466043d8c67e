"""The copies of an action that Blender plays. Once an action is tagged, every depsgraph copies all its keys again."""

from collections.abc import Iterator
from typing import Any

import bpy

from ._fcurves import Curves, all_curves, slot_handle


def evaluated_curves(owner: bpy.types.Object, action: bpy.types.Action) -> list[Curves] | None:
    """This object's curves in each copy, or None if there may be a copy that Python cannot reach."""
    if any(map(_keeps_own_depsgraph, bpy.data.scenes)):
        return None
    handle = slot_handle(owner, action)
    return [_curves_in(copy, handle) for copy in _copies(action)]


def _copies(action: bpy.types.Action) -> Iterator[bpy.types.Action]:
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            copy = layer.depsgraph and action.evaluated_get(layer.depsgraph)
            if isinstance(copy, bpy.types.Action) and copy != action:  # One that is yet to be made has no type.
                yield copy


def _curves_in(copy: Any, handle: int | None) -> Curves:
    handles = [None] if handle is None else [slot.handle for slot in copy.slots]
    own = [curves for each, curves in zip(handles, all_curves(copy), strict=False) if each == handle]
    return {(curve.data_path, curve.array_index): curve for curves in own for curve in curves}


def _keeps_own_depsgraph(scene: Any) -> bool:
    """A render does with Persistent Data, and so does the preview of a scene strip."""
    editor = scene.sequence_editor
    strips = editor and (editor.strips_all if bpy.app.version >= (4, 4, 0) else editor.sequences_all)
    return scene.render.use_persistent_data or any(strip.type == "SCENE" for strip in strips or ())
