"""Keeping undo sound, although Live replaces actions without making a step.

Blender keeps in memory whatever is alike in two steps. A character would then point to an action that the undo has
freed, and Blender would crash. It reads the whole step while Global Undo is off, so that is off during one undo.
"""

from dataclasses import dataclass

import bpy

from ...scene.playback import Handlers


@dataclass
class _State:
    replaced: bool = False
    """Whether an action has been replaced since a whole step was last read."""
    scene: int = 0
    """Its address while Global Undo is borrowed. It changes if the step is read whole, as one in Edit Mode is not."""
    unsaved_preferences: bool = False


_state = _State()


def note_replaced() -> None:
    _state.replaced = True


@bpy.app.handlers.persistent
def _before(*_: object) -> None:
    preferences = bpy.context.preferences
    if _state.replaced and preferences.edit.use_global_undo:
        _state.scene, _state.unsaved_preferences = bpy.data.scenes[0].as_pointer(), preferences.is_dirty
        preferences.edit.use_global_undo = False


@bpy.app.handlers.persistent
def _after(*_: object) -> None:
    if _state.scene:
        preferences = bpy.context.preferences
        preferences.edit.use_global_undo, preferences.is_dirty = True, _state.unsaved_preferences
        _state.replaced, _state.scene = bpy.data.scenes[0].as_pointer() == _state.scene, 0


HANDLERS: Handlers = {"undo_pre": _before, "redo_pre": _before, "undo_post": _after, "redo_post": _after}
