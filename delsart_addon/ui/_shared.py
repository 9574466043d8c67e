"""What every panel and operator of the tab has in common."""

import textwrap
from typing import Any

import bpy

from .._emotions import EMOTIONS
from .._errors import DelsartError, collect_warnings

EMOTION_ITEMS = [(emotion, emotion.title(), "", number) for number, emotion in enumerate(EMOTIONS)]


class SidebarPanel:
    bl_space_type: Any = "VIEW_3D"
    bl_region_type: Any = "UI"
    bl_category = "Delsarte"


class ReportingOperator(bpy.types.Operator):
    """One undo step, whose refusal and warnings reach the user as reports."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    def run(self, context: bpy.types.Context) -> str | None:
        """Do the work, and return a line for the status bar if there is something to say."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[Any]:
        try:
            with collect_warnings() as warnings:
                done = self.run(context)
        except DelsartError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if done:
            self.report({"INFO"}, done)
        for warning in warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}


def active_armature(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active armature, the one that the active object belongs to, or else the scene's only one."""
    candidate = context.view_layer.objects.active
    if candidate is not None and candidate.type == "MESH":
        candidate = candidate.find_armature() or candidate
    while candidate is not None and candidate.type != "ARMATURE":
        candidate = candidate.parent
    if candidate is not None:
        return candidate
    armatures = [each for each in context.scene.objects if each.type == "ARMATURE"]
    return armatures[0] if len(armatures) == 1 else None


def required_armature(context: bpy.types.Context) -> bpy.types.Object:
    armature = active_armature(context)
    if armature is None:
        raise DelsartError("No armature is selected. Select a character, or click Add Mannequin.")
    return armature


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: Any = "NONE") -> None:
    """A label that wraps to the sidebar's width, which Blender's own labels do not."""
    width = context.region.width / (context.preferences.system.ui_scale or 1)
    margin = 55 if icon == "NONE" else 80
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(12, int((width - margin) / 6.2))):
        column.label(text=line, icon=icon)
        icon = "NONE" if icon == "NONE" else "BLANK1"
