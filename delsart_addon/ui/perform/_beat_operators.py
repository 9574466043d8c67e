"""Editing a character's list of beats, and reading and writing it."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ... import api
from ...scene.actions import source_of
from ...scene.curves import active_action
from ...scene.playback import check_editable
from ..pose import pose_settings
from ..shared import ReportingOperator, chosen_bone, required_armature
from ._settings import BeatSettings, PerformanceSettings, found, performance_settings


def _editable(context: bpy.types.Context) -> PerformanceSettings:
    armature = required_armature(context)
    check_editable(armature)
    return performance_settings(armature)


def _selected(settings: PerformanceSettings) -> BeatSettings:
    beat = settings.active_beat()
    if beat is None:
        raise api.DelsartError("No beat is selected. Click one in the list, or add one.")
    return beat


def _free_frame(context: bpy.types.Context, settings: PerformanceSettings) -> int:
    frame = context.scene.frame_current
    if any(beat.frame == frame for beat in settings.beats):
        raise api.DelsartError(f"Frame {frame} already has a beat. Go to another frame first.")
    return frame


def _suggest_source(context: bpy.types.Context, settings: PerformanceSettings) -> None:
    """With the first beats, a character that is already animated is set to keep its motion."""
    action = source_of(active_action(required_armature(context)))
    if (
        not settings.beats
        and not settings.is_property_set("mode")
        and action
        and action.frame_range.y > action.frame_range.x + 1
    ):
        settings.mode, settings.source = "action", action


class DELSART_OT_add_beat(ReportingOperator):
    """Add a beat at the current frame, with the emotion, strength and target chosen above"""

    bl_idname = "delsart.add_beat"
    bl_label = "Add Beat"

    def run(self, context: bpy.types.Context) -> None:
        settings, pose = _editable(context), pose_settings(context)
        frame = _free_frame(context, settings)
        if pose.target == settings.id_data:
            raise api.DelsartError(f"'{pose.target.name}' cannot be its own target. Choose another above, or none.")
        _suggest_source(context, settings)
        settings.add(api.Beat(frame, pose.emotion, pose.strength, pose.target, bone=chosen_bone(pose)))


class DELSART_OT_remove_beat(ReportingOperator):
    """Remove the selected beat"""

    bl_idname = "delsart.remove_beat"
    bl_label = "Remove Beat"

    def run(self, context: bpy.types.Context) -> None:
        settings = _editable(context)
        _selected(settings)
        settings.remove(settings.active)


class DELSART_OT_move_beat(ReportingOperator):
    """Move the selected beat to the current frame"""

    bl_idname = "delsart.move_beat"
    bl_label = "Move Beat Here"

    def run(self, context: bpy.types.Context) -> None:
        settings = _editable(context)
        _selected(settings).frame = _free_frame(context, settings)


class DELSART_OT_jump_to_beat(ReportingOperator):
    """Go to the next or the previous beat, and select it"""

    bl_idname = "delsart.jump_to_beat"
    bl_label = "Jump to Beat"
    bl_options = {"UNDO"}  # noqa: RUF012
    if TYPE_CHECKING:
        next: bool
    else:
        next: bpy.props.BoolProperty(name="Next", default=True)

    def run(self, context: bpy.types.Context) -> str | None:
        settings, way = performance_settings(required_armature(context)), 1 if self.next else -1
        now = context.scene.frame_current
        ahead = [(away, i) for i, beat in enumerate(settings.beats) if (away := way * (round(beat.frame) - now)) > 0]
        if not ahead:
            return "There are no more beats that way"
        away, settings.active = min(ahead)
        context.scene.frame_set(now + way * away)
        return None


class _BeatFile:
    if TYPE_CHECKING:
        filepath: str
    else:
        filter_glob: bpy.props.StringProperty(default="*.csv;*.json", options={"HIDDEN"})


class DELSART_OT_read_beats(_BeatFile, ImportHelper, ReportingOperator):  # type: ignore[misc]
    """Replace the beats with those of a CSV or JSON file"""

    bl_idname = "delsart.read_beats"
    bl_label = "Read Beats"
    bl_options = {"UNDO"}  # noqa: RUF012

    def run(self, context: bpy.types.Context) -> str:
        settings = _editable(context)
        beats = [found(beat) for beat in api.read_beats(bpy.path.abspath(self.filepath))]
        _suggest_source(context, settings)
        while settings.beats:  # Linked beats come first, so a refusal comes before any loss.
            settings.remove(0)
        for beat in beats:
            settings.add(beat)
        return f"Read {len(beats)} beats"


class DELSART_OT_write_beats(_BeatFile, ExportHelper, ReportingOperator):  # type: ignore[misc]
    """Write the beats as CSV, or as JSON if the name ends in .json"""

    bl_idname = "delsart.write_beats"
    bl_label = "Write Beats"
    bl_options = {"REGISTER"}  # noqa: RUF012
    filename_ext = ".csv"

    def check(self, context: bpy.types.Context) -> bool:
        return Path(self.filepath).suffix.lower() != ".json" and bool(super().check(context))

    def run(self, context: bpy.types.Context) -> str:
        beats = [item.beat() for item in performance_settings(required_armature(context)).beats]
        api.write_beats(bpy.path.abspath(self.filepath), beats)
        return f"Wrote {len(beats)} beats to {self.filepath}"


CLASSES = (
    DELSART_OT_add_beat,
    DELSART_OT_remove_beat,
    DELSART_OT_move_beat,
    DELSART_OT_jump_to_beat,
    DELSART_OT_read_beats,
    DELSART_OT_write_beats,
)
