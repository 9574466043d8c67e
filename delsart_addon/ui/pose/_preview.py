"""Keeping the preview in step with the panel, the frame and the target."""

import os
from contextlib import suppress
from typing import Any

import bpy

from ... import api
from ...scene.playback import Handlers, add_handlers, remove_handlers
from ...scene.sampling import find_target
from ..shared import active_armature, chosen_bone, redraw, required_armature

_WATCH_SECONDS = 0.04
messages: list[str] = []
"""The last preview's refusal or warnings. An update callback has no other way to report."""
_shown: dict[str, Any] = {}


def refresh(settings: Any, context: bpy.types.Context) -> None:
    messages.clear()
    previous = next((each for each in bpy.data.objects if each.session_uid == _shown.get("armature")), None)
    _shown.clear()
    armature = active_armature(context)
    # Playback overwrites the keyed channels alone, which would show half a pose.
    wanted = settings.preview and not _is_playing(context)
    for each in filter(None, {previous, armature}):
        if each != armature or not wanted:
            api.end_preview(each)
    if settings.preview:
        _start_watching()
    if not wanted:
        return
    _shown.update(armature=armature and armature.session_uid, state=_state(settings, context))
    try:
        with api.collect_warnings() as warnings:
            api.preview_pose(required_armature(context), **settings.arguments())
        messages.extend(warnings)
    except api.DelsartError as error:
        messages.append(str(error))
        if armature is not None:
            api.end_preview(armature)


def _is_playing(context: bpy.types.Context) -> bool:
    return any(window.screen.is_animation_playing for window in context.window_manager.windows)


def _state(settings: Any, context: bpy.types.Context) -> tuple[object, ...]:
    """What changes the pose without any property of the panel changing."""
    involved = [each for each in (active_armature(context), settings.target) if each is not None]
    edited = None
    with suppress(OSError):
        edited = settings.style == "file" and os.path.getmtime(bpy.path.abspath(settings.style_file))
    places = [(each.session_uid, each.mode, each.matrix_world.copy()) for each in involved]
    looked_at = None
    with suppress(api.DelsartError):
        bone = settings.target and find_target(settings.target, chosen_bone(settings))
        looked_at = bone.head[:] if isinstance(bone, bpy.types.PoseBone) else None
    return context.scene.frame_current_final, edited, looked_at, *places


def _watch() -> float | None:
    context = bpy.context
    settings = context.scene.delsart_pose  # type: ignore[attr-defined]
    if bpy.app.is_job_running("RENDER"):
        return _WATCH_SECONDS
    state = _state(settings, context) if settings.preview and not _is_playing(context) else None
    if state != _shown.get("state"):
        refresh(settings, context)
        redraw(context, "VIEW_3D")  # For the messages.
    return _WATCH_SECONDS if any(scene.delsart_pose.preview for scene in bpy.data.scenes) else None  # type: ignore[attr-defined]


@bpy.app.handlers.persistent
def _start_watching(*_: Any) -> None:
    """Undo can switch Preview on without its update being called."""
    if not bpy.app.timers.is_registered(_watch):
        bpy.app.timers.register(_watch)


@bpy.app.handlers.persistent
def _switch_off(*_: Any) -> None:
    """A file is saved without its preview pose, so it opens with Preview off."""
    for scene in bpy.data.scenes:
        if scene.is_editable and scene.delsart_pose.preview:  # type: ignore[attr-defined]
            scene.delsart_pose.preview = False  # type: ignore[attr-defined]


_HANDLERS: Handlers = {"load_post": _switch_off, "undo_post": _start_watching, "redo_post": _start_watching}


def register() -> None:
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    if bpy.app.timers.is_registered(_watch):
        bpy.app.timers.unregister(_watch)
