"""Keeping the preview in step with the panel, the frame and the target."""

import os
from contextlib import suppress
from typing import Any

import bpy

from ... import api
from .._shared import active_armature, required_armature

_WATCH_SECONDS = 0.04
messages: list[str] = []
"""The last preview's refusal or warnings. An update callback has no other way to report."""
_shown: dict[str, Any] = {}


def refresh(settings: Any, context: bpy.types.Context) -> None:
    messages.clear()
    previous = next((each for each in bpy.data.objects if each.session_uid == _shown.get("armature")), None)
    _shown.clear()
    armature = active_armature(context)
    for each in filter(None, {previous, armature}):
        if each != armature or not settings.preview:
            api.end_preview(each)
    if not settings.preview:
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
    if not bpy.app.timers.is_registered(_watch):
        bpy.app.timers.register(_watch)


def _state(settings: Any, context: bpy.types.Context) -> tuple[object, ...]:
    """What changes the pose without any property of the panel changing."""
    involved = [each for each in (active_armature(context), settings.target) if each is not None]
    edited = None
    with suppress(OSError):
        edited = settings.style == "file" and os.path.getmtime(bpy.path.abspath(settings.style_file))
    places = [(each.session_uid, each.mode, each.matrix_world.copy()) for each in involved]
    return context.scene.frame_current_final, edited, *places


def _watch() -> float | None:
    context = bpy.context
    settings = context.scene.delsart_pose  # type: ignore[attr-defined]
    windows = context.window_manager.windows
    busy = bpy.app.is_job_running("RENDER") or any(window.screen.is_animation_playing for window in windows)
    if not busy and (not settings.preview or _state(settings, context) != _shown.get("state")):
        refresh(settings, context)
    return _WATCH_SECONDS if settings.preview or busy else None


@bpy.app.handlers.persistent
def _switch_off(*_: Any) -> None:
    """A file is saved without its preview pose, so it opens with Preview off."""
    for scene in bpy.data.scenes:
        if scene.is_editable and scene.delsart_pose.preview:  # type: ignore[attr-defined]
            scene.delsart_pose.preview = False  # type: ignore[attr-defined]


def register() -> None:
    bpy.app.handlers.load_post.append(_switch_off)


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_switch_off)
    if bpy.app.timers.is_registered(_watch):
        bpy.app.timers.unregister(_watch)
