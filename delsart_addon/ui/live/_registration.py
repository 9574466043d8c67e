"""Registering the switch, and the handlers that wake Live."""

import bpy

from ...scene.playback import Handlers, add_handlers, remove_handlers
from ...scene.watch import register_watch, unregister_watch
from . import _undo
from ._following import SWITCH, Request, Updated, start_following, stop_following, switched, watch


@bpy.app.handlers.persistent
def _leave_file(*_: object) -> None:
    stop_following()


_HANDLERS: Handlers = {
    "load_pre": _leave_file,
    **dict.fromkeys(("depsgraph_update_post", "undo_post", "redo_post", "load_post"), start_following),
}


def register_live(request: Request, updated: Updated) -> None:
    watch.request, watch.updated = request, updated
    switch = bpy.props.BoolProperty(
        name="Live",
        description="Show each change to a beat, an option or a target at once, without Perform",
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
        update=switched,
    )
    setattr(bpy.types.Object, SWITCH, switch)
    register_watch()
    add_handlers(_HANDLERS)
    add_handlers(_undo.HANDLERS)


def unregister_live() -> None:
    remove_handlers(_undo.HANDLERS)
    remove_handlers(_HANDLERS)
    unregister_watch()
    stop_following()
    delattr(bpy.types.Object, SWITCH)
