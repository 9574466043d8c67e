"""What every panel and operator of the tab has in common."""

import textwrap
from typing import TYPE_CHECKING, Any

import bpy

from .._emotions import EMOTIONS
from .._errors import DelsartError, collect_warnings
from ..skeleton._roles import PARTS

EMOTION_ITEMS = [(emotion, emotion.title(), "", number) for number, emotion in enumerate(EMOTIONS)]
_last: dict[str, int] = {}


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


def _character_of(item: bpy.types.Object | None) -> bpy.types.Object | None:
    if item is not None and item.type == "MESH":
        item = item.find_armature() or item
    while item is not None and item.type != "ARMATURE":
        item = item.parent
    return item


def active_armature(context: bpy.types.Context) -> bpy.types.Object | None:
    """The character that the active object is or belongs to, or else the last such, or else the scene's only one.

    Selecting the target of a preview, to move it, does not leave the character that is looking at it.
    """
    pose = context.scene.delsart_pose  # type: ignore[attr-defined]
    chosen = _character_of(context.view_layer.objects.active)
    if chosen is None or (pose.preview and chosen == _character_of(pose.target)):
        armatures = [each for each in context.scene.objects if each.type == "ARMATURE"]
        last = next((each for each in armatures if each.session_uid == _last.get("armature")), None)
        chosen = last or chosen or (armatures[0] if len(armatures) == 1 else None)
    if chosen is not None:
        _last["armature"] = chosen.session_uid
    return chosen


def required_armature(context: bpy.types.Context) -> bpy.types.Object:
    armature = active_armature(context)
    if armature is None:
        raise DelsartError("No armature is selected. Select a character, or click Add Mannequin.")
    return armature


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


def _parts_changed(settings: Any, context: bpy.types.Context) -> None:
    settings.parts_changed(context)


class PartToggles:
    """A mix-in for property groups. Toggles of their own need no Shift to choose several, as a flag enum would."""

    __annotations__ = {
        part: bpy.props.BoolProperty(
            name=part.replace("_", " ").title(),
            description="Move this part of the body",
            default=True,
            options=set(),
            override={"LIBRARY_OVERRIDABLE"},
            update=_parts_changed,
        )
        for part in PARTS
    }

    def parts(self) -> set[str]:
        return {part for part in PARTS if getattr(self, part)}

    def parts_changed(self, context: bpy.types.Context) -> None:
        pass


def target_picker(layout: bpy.types.UILayout, settings: Any) -> None:
    layout.prop(settings, "target")
    if settings.target is not None and settings.target.pose is not None:
        layout.prop_search(settings, "bone", settings.target.pose, "bones")


def aim_at_character(settings: Any, _context: bpy.types.Context) -> None:
    """The eyedropper picks a character's skin, whose origin is at the feet. Its armature is looked in the face."""
    if settings.target is not None and (armature := settings.target.find_armature()) is not None:
        settings.target = armature


def chosen_bone(settings: Any) -> str | None:
    """The bone field is hidden, and so ignored, unless the target is an armature."""
    return settings.bone or None if settings.target is not None and settings.target.pose is not None else None
