"""Drawing the pose panel and its sub-panels."""

import bpy

from ... import api
from ...body.style import CELLS
from ..shared import SidebarPanel, active_armature, paragraph, parts_grid, target_picker
from . import _preview
from ._settings import pose_settings


class DELSART_PT_pose(SidebarPanel, bpy.types.Panel):
    bl_label = "Body"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, armature = self.layout, pose_settings(context), active_armature(context)
        if armature is None:
            paragraph(layout, context, "Select a character, or:")
            layout.operator("delsart.add_mannequin", icon="OUTLINER_OB_ARMATURE")
        else:
            row = layout.row()
            row.label(text=armature.name, icon="ARMATURE_DATA", translate=False)
            row.operator("delsart.add_mannequin", text="", icon="OUTLINER_OB_ARMATURE")
        column = layout.column(align=True)
        column.prop(settings, "emotion", text="")
        column.prop(settings, "strength", slider=True)
        column.prop(settings, "influence", slider=True)
        row = layout.row(align=True)
        row.prop(settings, "style", expand=True)
        row.operator("delsart.copy_style", text="", icon="DUPLICATE")
        if settings.style == "file":
            layout.prop(settings, "style_file", text="")
        target_picker(layout, settings)
        parts_grid(layout, settings)
        row = layout.row(align=True)
        row.scale_y = 1.4
        row.prop(settings, "preview", icon="HIDE_OFF" if settings.preview else "HIDE_ON")
        row.operator("delsart.key_pose", icon="KEY_HLT")
        for message in _preview.preview.messages:
            paragraph(layout, context, message, "ERROR")


class DELSART_PT_words(SidebarPanel, bpy.types.Panel):
    bl_label = "In Words"
    bl_parent_id = "DELSART_PT_pose"
    bl_order = 3  # Its height changes with the emotion, which must not move Perform's buttons under the pointer.

    def draw(self, context: bpy.types.Context) -> None:
        column, settings = self.layout.column(), pose_settings(context)
        has_target, cells = settings.target is not None, settings.chosen_cells()
        try:
            blends = api.delsarte_map(
                settings.emotion, settings.strength, has_target, style=settings.chosen_style(), cells=cells
            )
        except api.DelsartError as error:
            if str(error) not in _preview.preview.messages:
                paragraph(column, context, str(error), "ERROR")
            return
        for region, blend in blends.items():
            paragraph(column, context, f"{region.title()}: {_in_words(blend)}")


def _in_words(blend: api.CellBlend) -> str:
    if blend.amount <= 0.1:
        return blend.start_meaning
    if blend.amount >= 0.7 or blend.start_meaning == blend.end_meaning:
        return blend.end_meaning
    return f"from {blend.start_meaning} to {blend.end_meaning}"


class DELSART_PT_variation(SidebarPanel, bpy.types.Panel):
    bl_label = "Variation"
    bl_order = 1
    bl_parent_id = "DELSART_PT_pose"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, pose_settings(context)
        row = layout.row(align=True)
        row.prop(settings, "mirror", icon="MOD_MIRROR")
        row.prop(settings, "seed")
        column = layout.column(align=True)
        column.label(text="Blend with:")
        row = column.row(align=True)
        row.prop(settings, "blend_emotion", text="")
        row.prop(settings, "blend_share", text="", slider=True)
        column = layout.column(align=True)
        for region in CELLS:
            column.prop(settings, f"{region}_cell")
        layout.operator("delsart.save_pose_asset", icon="ASSET_MANAGER")


CLASSES = (DELSART_PT_pose, DELSART_PT_variation, DELSART_PT_words)
