"""Dragging a beat, or the end of its transition."""

from typing import Any

import bpy

from ... import api
from ...scene.playback import check_editable
from ..shared import redraw
from ._bands import Grip, bands_in, characters_shown, frame_at, grip_at, on_the_ruler, performance_settings

_HINT = "Ctrl moves the later beats too. Esc cancels."


class Drag:
    """Moves by whole frames, and never puts two beats on one."""

    def __init__(self, grip: Grip) -> None:
        self.grip, self._beats = grip, performance_settings(grip.armature).beats
        self._beat = self._beats[grip.mark.number]
        self._frames = [beat.frame for beat in self._beats]
        self._transition = self._beat.use_transition, self._beat.transition

    def move(self, by: float, with_later: bool = False) -> str:
        """From where it began. Returns a line for the status bar."""
        if self.grip.part == "arrival":
            self._set(use_transition=True, transition=max(round(self._shown() + by), 0))
            return f"Transition: {self._beat.transition:g} frames. Esc cancels."
        was = self._frames[self.grip.mark.number]
        moved = {each for each in self._frames if each == was or (with_later and each > was)}
        others, to = set(self._frames) - moved, round(was + by)
        if with_later:
            to = max(to, int(max(others, default=to - 1) // 1) + 1)
        while to in others and to != was:
            to += 1 if to < was else -1
        self._place([each + (to - was) * (each in moved) for each in self._frames])
        return f"{self._beat.emotion.title()} at frame {self._beat.frame:g}. {_HINT}"

    def cancel(self) -> None:
        self._place(self._frames)
        self._set(use_transition=self._transition[0], transition=self._transition[1])

    def _shown(self) -> float:
        """A transition is drawn only as far as the next beat."""
        own = self._frames[self.grip.mark.number]
        return float(min([self.grip.mark.frames, *(each - own for each in self._frames if each > own)]))

    def _place(self, frames: list[float]) -> None:
        for beat, frame in zip(self._beats, frames, strict=True):
            if beat.frame != frame:
                beat.frame = frame

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            if getattr(self._beat, name) != value:
                setattr(self._beat, name, value)


class DELSART_OT_drag_beat(bpy.types.Operator):
    """Select a beat in its band, and drag it or the end of its transition"""

    bl_idname = "delsart.drag_beat"
    bl_label = "Drag Beat"
    bl_options = {"UNDO", "BLOCKING", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        """Without beats, the status bar must not offer it."""
        in_editor = context.area and context.area.type == "DOPESHEET_EDITOR" and context.region.type == "WINDOW"
        return bool(in_editor and characters_shown(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        at, scale = (event.mouse_region_x, event.mouse_region_y), context.preferences.system.ui_scale
        grip = next(filter(None, (grip_at(band, *at, scale) for band in bands_in(context))), None)
        if grip is None or (grip.part == "hold" and on_the_ruler(context, at[1])):
            return {"PASS_THROUGH"}
        try:
            check_editable(grip.armature)
        except api.DelsartError as error:
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        performance_settings(grip.armature).active = grip.mark.number
        self._drag, self._from, self._has_moved = Drag(grip), at[0], False
        context.window.cursor_modal_set("MOVE_X")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        if event.type in ("ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._end(context)
            return {"FINISHED" if self._has_moved else "CANCELLED"}  # A click is no step to undo.
        if event.type.startswith("TIMER"):  # Playback goes on.
            return {"PASS_THROUGH"}
        self._has_moved |= abs(event.mouse_region_x - self._from) > context.preferences.inputs.drag_threshold_mouse
        if self._has_moved:
            by = frame_at(context, event.mouse_region_x) - frame_at(context, self._from)
            context.workspace.status_text_set(self._drag.move(by, event.ctrl))
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._drag.cancel()
        self._end(context)

    def _end(self, context: bpy.types.Context) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        redraw(context, "VIEW_3D")
