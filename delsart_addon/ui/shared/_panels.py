"""The bases of the tab's panels, and the widgets that they share."""

import textwrap
from typing import TYPE_CHECKING, Any

import bpy

from ._selection import active_armature


class SidebarPanel:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "Delsarte"
    if TYPE_CHECKING:
        layout: bpy.types.UILayout  # Never None while a panel draws.


class CharacterPanel(SidebarPanel):
    """A sub-panel of Body that has nothing to show without a character."""

    bl_parent_id = "DELSART_PT_pose"
    bl_options: Any = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw_for(self, armature: bpy.types.Object, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def draw(self, context: bpy.types.Context) -> None:
        if (armature := active_armature(context)) is None:
            paragraph(self.layout, context, "Select a character first.")
        else:
            self.draw_for(armature, context)


def redraw(context: bpy.types.Context, editor: str) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == editor:
                area.tag_redraw()


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: Any = "NONE") -> None:
    """A label that wraps to the sidebar's width, which Blender's own labels do not."""
    width = context.region.width / (context.preferences.system.ui_scale or 1)
    margin = 55 if icon == "NONE" else 80
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(12, int((width - margin) / 6.2))):
        column.label(text=line, icon=icon)
        icon = "NONE" if icon == "NONE" else "BLANK1"


def parts_grid(layout: bpy.types.UILayout, settings: Any) -> None:
    """The toggles of a `parts` property, laid out as the character faces the user."""
    column = layout.column(align=True)
    for parts in (("head", "torso", "legs"), ("right_arm", "left_arm"), ("right_hand", "left_hand")):
        row = column.row(align=True)
        for part in parts:
            row.prop(settings, part, toggle=True)


def target_picker(layout: bpy.types.UILayout, settings: Any) -> None:
    layout.prop(settings, "target")
    if settings.target is not None and settings.target.pose is not None:
        layout.prop_search(settings, "bone", settings.target.pose, "bones")
