"""What actions hold. Reading one costs all its keys, so what was found is kept until Blender reports a change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..actions import digest, is_edited, record_of
from ..curves import all_curves
from ..playback import Handlers, add_handlers, remove_handlers

_QUICKLY_READ = 30_000  # Keys.
_known: dict[int, dict[object, Any]] = {}
_working: list[bool] = []


def _kept(action: bpy.types.Action, question: object, answer: Callable[[], object]) -> Any:
    if (known := _known.get(action.session_uid)) is None:
        keys = sum(len(curve.keyframe_points) for curves in all_curves(action) for curve in curves)
        known = _known[action.session_uid] = {"short": keys < _QUICKLY_READ}
    if question not in known:
        known[question] = answer()
    return known[question]


def is_untouched(armature: bpy.types.Object, result: bpy.types.Action, *, just_made: bool = False) -> bool:
    question = result.name, result.asset_data is None
    return bool(_kept(result, question, lambda: just_made or is_edited(armature, result) is False))


def content_of(owner: bpy.types.Object, action: bpy.types.Action | None) -> object:
    """A result counts by its beats, and not by where its targets were: two characters may watch each other."""
    if action is None:
        return None
    if (made_from := record_of(action).get("recipe")) and is_untouched(owner, action):
        return made_from[0]
    return _kept(action, "digest", lambda: digest(action))


@contextmanager
def own_changes() -> Iterator[None]:
    """What changes within it is not taken for the user's edits."""
    bpy.context.view_layer.update()
    _working.append(True)
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        _working.pop()


@bpy.app.handlers.persistent
def _forget_updated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _known and not _working and depsgraph.id_type_updated("ACTION"):
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Action):
                _known.pop(update.id.original.session_uid, None)


@bpy.app.handlers.persistent
def _forget_short(*_: object) -> None:
    """An edit just before a change of frame is not reported. A long result is still checked where it is rewritten."""
    for action in [action for action, known in _known.items() if known["short"] and not _working]:
        del _known[action]


@bpy.app.handlers.persistent
def _forget_all(*_: object) -> None:
    _known.clear()


_HANDLERS: Handlers = {
    "depsgraph_update_post": _forget_updated,
    "frame_change_post": _forget_short,
    **dict.fromkeys(("undo_post", "redo_post", "load_post"), _forget_all),
}


def register_watch() -> None:
    add_handlers(_HANDLERS)


def unregister_watch() -> None:
    remove_handlers(_HANDLERS)
    _known.clear()
