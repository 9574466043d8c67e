"""Drawing the Perform sub-panel."""

from typing import Any

import bpy

from ... import api
from ...baking import length_and_speed
from ...scene.actions import Layer, current_result, layer_of, result_is_shown
from ..shared import CharacterPanel, paragraph, parts_grid, target_picker
from ._contact_list import draw_contacts
from ._settings import BeatSettings, PerformanceSettings, performance_settings


class DELSART_UL_beats(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: int, owner: Any, active: str) -> None:  # type: ignore[override]
        split = layout.split(factor=0.25, align=True)
        split.prop(item, "frame", text="", emboss=False)
        split = split.split(factor=0.68, align=True)
        split.label(text=item.emotion.title(), icon="TRACKER" if item.target or item.use_position else "NONE")
        split.prop(item, "strength", text="", emboss=False)

    def filter_items(self, context: Any, data: Any, property: str) -> Any:
        frames: Any = [(index, beat.frame) for index, beat in enumerate(getattr(data, property))]
        return [], bpy.types.UI_UL_list.sort_items_helper(frames, key=lambda each: each[1])

    def draw_filter(self, context: Any, layout: Any) -> None:
        layout.label(text="In order of frames")


class DELSART_PT_perform(CharacterPanel, bpy.types.Panel):
    bl_label = "Perform"
    bl_order = 2

    def draw_for(self, armature: bpy.types.Object, context: bpy.types.Context) -> None:
        layout, settings = self.layout, performance_settings(armature)
        _draw_list(layout, settings)
        if (beat := settings.active_beat()) is not None:
            _draw_beat(layout.box().column(), beat)
        elif not settings.beats:
            paragraph(layout, context, "Go to a frame, choose an emotion above, and click +.")
        column = layout.column(align=True)
        column.prop(settings, "mode", text="")
        if settings.mode == "action":
            column.prop(settings, "source", text="")
        layout.row().prop(settings, "output", expand=True)
        if settings.can_retime():
            row = layout.row(align=True)
            row.prop(settings, "pace")
            row.prop(settings, "stride")
        row = layout.row()
        row.scale_y = 1.4
        row.operator("delsart.perform", icon="PLAY")
        _draw_result(layout, context, armature)
        if settings.mode != "spot":
            draw_contacts(layout, context, settings)
        header, body = layout.panel("delsart_perform_options", default_closed=True)
        header.label(text="Options")
        if body is not None:
            _draw_options(body, settings)


def _draw_result(layout: bpy.types.UILayout, context: bpy.types.Context, armature: bpy.types.Object) -> None:
    try:
        result = current_result(armature)
    except api.DelsartError as error:
        paragraph(layout, context, str(error), "ERROR")
        return
    if result is None:
        return
    column, layered = layout.column(align=True), isinstance(result, Layer)
    if isinstance(result, Layer):
        row = column.row(align=True)
        row.active = result_is_shown(armature)
        row.prop(result.strip, "influence", slider=True)
    row = column.row(align=True)
    under = "Show Layer" if not layered and layer_of(armature) else "Show Source"
    row.operator(
        "delsart.toggle_result", text=under if result_is_shown(armature) else "Show Result", icon="ARROW_LEFTRIGHT"
    )
    if layered:
        row.operator("delsart.flatten")
    row.operator("delsart.remove_result", text="", icon="TRASH")
    if not isinstance(result, Layer) and (summary := length_and_speed(result)):
        column.label(text=summary)


def _draw_list(layout: bpy.types.UILayout, settings: PerformanceSettings) -> None:
    row = layout.row()
    row.template_list("DELSART_UL_beats", "", settings, "beats", settings, "active", rows=4)
    column = row.column(align=True)
    column.operator("delsart.add_beat", text="", icon="ADD")
    column.operator("delsart.remove_beat", text="", icon="REMOVE")
    column.separator()
    column.operator("delsart.read_beats", text="", icon="IMPORT")
    column.operator("delsart.write_beats", text="", icon="EXPORT")
    row = layout.row(align=True)
    row.enabled = bool(settings.beats)
    row.operator("delsart.jump_to_beat", text="", icon="PREV_KEYFRAME").next = False
    row.operator("delsart.move_beat")
    row.operator("delsart.jump_to_beat", text="", icon="NEXT_KEYFRAME").next = True


def _draw_beat(layout: bpy.types.UILayout, beat: BeatSettings) -> None:
    row = layout.row(align=True)
    row.prop(beat, "emotion", text="")
    row.prop(beat, "strength", text="", slider=True)
    row = layout.row(align=True)
    if beat.use_position:
        row.column(align=True).prop(beat, "position", text="")
    else:
        target_picker(row.column(), beat)
    row.prop(beat, "use_position", text="", icon="EMPTY_AXIS")
    _optional(layout, beat, "use_transition").prop(beat, "transition")


def _draw_options(layout: bpy.types.UILayout, settings: PerformanceSettings) -> None:
    if settings.mode == "spot":
        row = layout.row()
        row.prop(settings, "loop")
        row.prop(settings, "seed")
    else:
        row = layout.row()
        row.prop(settings, "full_arms")
        row.prop(settings, "repeat")
    row = _optional(layout, settings, "use_frames")
    row.prop(settings, "first")
    row.prop(settings, "last")
    parts_grid(layout, settings)
    layout.row().prop(settings, "keyed", expand=True)
    if settings.keyed == "all":
        layout.prop(settings, "tolerance", text="Reduce Keys (°)")


def _optional(layout: bpy.types.UILayout, settings: Any, switch: str) -> bpy.types.UILayout:
    row = layout.row(align=True)
    row.prop(settings, switch, text="")
    rest = row.row(align=True)
    rest.active = getattr(settings, switch)
    return rest


CLASSES = (DELSART_UL_beats, DELSART_PT_perform)
