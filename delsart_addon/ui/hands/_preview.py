"""The preview: it follows the panel's values and the playhead, and writes no keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy

from ... import api
from ...scene.playback import Handlers, add_handlers, frame_rate, remove_handlers
from ..shared import active_armature, required_armature


@dataclass
class _State:
    paused: bool = False
    since: float = 0.0
    """The frame at which the Moment slider shows its own value."""
    seconds: float = 0.0
    messages: list[str] = field(default_factory=list)
    """A refusal or the warnings, for the panel: a property's callback cannot report."""


state = _State()


@contextmanager
def paused() -> Iterator[None]:
    """Change several properties without showing each step."""
    before, state.paused = state.paused, True
    try:
        yield
    finally:
        state.paused = before


def refresh(owner: Any, context: bpy.types.Context) -> None:
    scene = owner.id_data
    settings = scene.delsart_hands
    if state.paused or not (settings.preview or settings.preview_take):
        return
    _end(scene, but=active_armature(context))
    try:
        with api.collect_warnings() as state.messages:
            _show(settings, required_armature(context), (scene.frame_current - state.since) / frame_rate())
    except api.DelsartError as error:
        _end(scene)
        state.messages = [str(error)]


def _show(settings: Any, armature: bpy.types.Object, played: float) -> None:
    if settings.preview:
        state.seconds = api.preview_hands(armature, **settings.request(), phase=_phase(settings, played))
    elif (item := settings.selected()) is None:
        raise api.DelsartError("No take is selected. Load one.")
    else:
        take = item.take()
        state.seconds = take.seconds
        api.preview_take(armature, take, phase=_phase(settings, played), wrist=settings.wrist)


def _phase(settings: Any, played: float) -> float:
    return (settings.moment + played / state.seconds) % 1 if played and state.seconds else settings.moment


def _end(scene: bpy.types.Scene, but: bpy.types.Object | None = None) -> None:
    for each in scene.objects:
        if each.type == "ARMATURE" and each != but and each.pose and each.is_editable:
            api.end_hand_preview(each)


def stop(settings: Any) -> None:
    with paused():
        settings.preview = settings.preview_take = False
    state.messages = []
    _end(settings.id_data)


def _toggle(settings: Any, context: bpy.types.Context, name: str) -> None:
    if state.paused:
        return
    wanted = getattr(settings, name)
    stop(settings)
    with paused():
        setattr(settings, name, wanted)
    state.since = settings.id_data.frame_current
    refresh(settings, context)


def toggle_motion(settings: Any, context: bpy.types.Context) -> None:
    _toggle(settings, context, "preview")


def toggle_take(settings: Any, context: bpy.types.Context) -> None:
    _toggle(settings, context, "preview_take")


def _show_cut(item: Any, moment: float) -> None:
    """While a take is trimmed, the preview shows the pose at the cut."""
    settings = item.id_data.delsart_hands
    if settings.preview_take and not state.paused:
        state.since, settings.moment = item.id_data.frame_current, moment


def show_start(item: Any, _context: bpy.types.Context) -> None:
    _show_cut(item, 0)


def show_end(item: Any, _context: bpy.types.Context) -> None:
    _show_cut(item, 1)


@bpy.app.handlers.persistent
def _follow_playhead(scene: Any, *_: Any) -> None:
    # Exporters and bakes change frames too, and must see the keys alone: a timer waits until they are done.
    settings = scene.delsart_hands
    if (settings.preview or settings.preview_take) and not bpy.app.timers.is_registered(_catch_up):
        screen = bpy.context.screen
        if screen and screen.is_animation_playing and scene == bpy.context.scene:
            refresh(settings, bpy.context)
        elif not bpy.app.background and not bpy.app.is_job_running("RENDER"):
            bpy.app.timers.register(_catch_up)


def _catch_up() -> None:
    refresh(bpy.context.scene.delsart_hands, bpy.context)  # type: ignore[attr-defined]


@bpy.app.handlers.persistent
def _start_off(*_: Any) -> None:
    """A file is saved without its preview, so it opens with the switches off."""
    for scene in bpy.data.scenes:
        if scene.is_editable and (scene.delsart_hands.preview or scene.delsart_hands.preview_take):  # type: ignore[attr-defined]
            stop(scene.delsart_hands)  # type: ignore[attr-defined]


_HANDLERS: Handlers = {"frame_change_post": _follow_playhead, "load_post": _start_off}


def register() -> None:
    add_handlers(_HANDLERS)


def unregister() -> None:
    remove_handlers(_HANDLERS)
    if bpy.app.timers.is_registered(_catch_up):
        bpy.app.timers.unregister(_catch_up)
    if hasattr(bpy.data, "scenes"):  # Not so while Blender starts up.
        _start_off()
