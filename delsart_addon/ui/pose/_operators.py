"""The buttons of the pose panel."""

from typing import TYPE_CHECKING

import bpy
from bpy_extras.io_utils import ExportHelper

from ... import api
from ..shared import ReportingOperator, frame_in_view, required_armature, step_aside
from . import _preview
from ._settings import pose_settings


class DELSART_OT_key_pose(ReportingOperator):
    """Key this pose on the character at the current frame"""

    bl_idname = "delsart.key_pose"
    bl_label = "Key Pose"

    def run(self, context: bpy.types.Context) -> str:
        settings = pose_settings(context)
        action = api.key_pose(required_armature(context), **settings.arguments())
        return f"Keyed {settings.emotion} at frame {context.scene.frame_current} in '{action.name}'"


class DELSART_OT_add_mannequin(ReportingOperator):
    """Add a figure to try everything on"""

    bl_idname = "delsart.add_mannequin"
    bl_label = "Add Mannequin"

    def run(self, context: bpy.types.Context) -> None:
        step_aside(api.add_mannequin(), context)
        frame_in_view(context)
        _preview.refresh(pose_settings(context), context)


class DELSART_OT_save_pose_asset(ReportingOperator):
    """Add this pose to the file's assets, for Blender's Pose Library"""

    bl_idname = "delsart.save_pose_asset"
    bl_label = "Save as Pose Asset"

    def run(self, context: bpy.types.Context) -> str:
        asset = api.save_pose_asset(required_armature(context), **pose_settings(context).arguments())
        return f"'{asset.name}' is now among this file's assets"


class DELSART_OT_copy_style(ExportHelper, ReportingOperator):  # type: ignore[misc]
    """Copy this style to a file that you can edit, and use that. Preview follows each save"""

    bl_idname = "delsart.copy_style"
    bl_label = "Copy Style"
    bl_options = {"UNDO"}  # noqa: RUF012  # Repeating it would overwrite the user's edits.
    filename_ext = ".toml"
    if TYPE_CHECKING:
        filepath: str
    else:
        filter_glob: bpy.props.StringProperty(default="*.toml", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> str:
        settings = pose_settings(context)
        has_style = settings.style != "file" or settings.style_file
        api.copy_style(settings.chosen_style() if has_style else "delsarte", bpy.path.abspath(self.filepath))
        settings.style_file, settings.style = self.filepath, "file"
        return f"Edit {self.filepath} in a text editor"


CLASSES = (DELSART_OT_key_pose, DELSART_OT_add_mannequin, DELSART_OT_save_pose_asset, DELSART_OT_copy_style)
