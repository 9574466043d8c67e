"""Registering the drawing, the drag and its click."""

from typing import Any

import bpy

from ._dragging import DELSART_OT_drag_beat
from ._drawing import draw_bands

_KEYMAPS: dict[str, Any] = {"Dopesheet": "DOPESHEET_EDITOR", "Time Scrub": "EMPTY"}
_handles: list[Any] = []
_keys: list[tuple[bpy.types.KeyMap, bpy.types.KeyMapItem]] = []


def register_timeline() -> None:
    bpy.utils.register_class(DELSART_OT_drag_beat)
    _handles.append(bpy.types.SpaceDopeSheetEditor.draw_handler_add(draw_bands, (), "WINDOW", "POST_PIXEL"))
    keys = bpy.context.window_manager.keyconfigs.addon
    for name, space in _KEYMAPS.items() if keys else ():
        keymap = keys.keymaps.new(name, space_type=space)
        _keys.append((keymap, keymap.keymap_items.new(DELSART_OT_drag_beat.bl_idname, "LEFTMOUSE", "PRESS")))


def unregister_timeline() -> None:
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
    bpy.utils.unregister_class(DELSART_OT_drag_beat)
