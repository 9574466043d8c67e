"""What the pose panel stores in the scene. Saved files hold these names and the enums' numbers."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ...body.style import CELLS, load_style
from ...common import FULL_STRENGTH, DelsartError
from ...scene.sampling import find_target
from ..shared import EMOTION_ITEMS, PartToggles, aim_at_character, chosen_bone
from . import _preview

PROPERTY = "delsart_pose"
_BY_EMOTION = "emotion"
_STYLES = [
    ("delsarte", "Delsarte", "True to Delsarte's tables", 0),
    ("natural", "Natural", "As actors play it, rising from a neutral stance", 1),
    ("file", "Custom", "A style file of your own", 2),
]
_LIVE: dict[str, Any] = {"options": set(), "update": _preview.refresh}
_MAY_BE_RELATIVE: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


def _target_changed(settings: Any, context: bpy.types.Context) -> None:
    aim_at_character(settings, context)
    _preview.refresh(settings, context)


def _cell_choice(region: str) -> Any:
    style = load_style("delsarte")
    items = [(cell, f"{style.meaning(region, cell).capitalize()} ({cell})", "") for cell in CELLS[region]]
    items = [(_BY_EMOTION, "By Emotion", "The emotion and its strength decide"), *items]
    numbered = [(*item, number) for number, item in enumerate(items)]
    return EnumProperty(name=region.title(), description="Choose this region's cell directly", items=numbered, **_LIVE)


class PoseSettings(PartToggles, bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        emotion: str
        strength: float
        target: bpy.types.Object | None
        bone: str
        influence: float
        preview: bool
        style: str
        style_file: str
        mirror: bool
        seed: int
        blend_emotion: str
        blend_share: float
    else:
        emotion: EnumProperty(name="Emotion", items=EMOTION_ITEMS, default="happiness", **_LIVE)
        strength: FloatProperty(
            name="Strength", description="How strongly it is felt", min=0, max=FULL_STRENGTH, default=4, **_LIVE
        )
        target: PointerProperty(
            name="Target", description="What the emotion is about", type=bpy.types.Object, update=_target_changed
        )
        bone: StringProperty(name="Bone", description="Where to look. Empty means the target's head", **_LIVE)
        influence: FloatProperty(
            name="Influence", description="Fade from the pose underneath", min=0, max=1, default=1, **_LIVE
        )
        preview: BoolProperty(name="Preview", description="Follow the sliders live, without writing keys", **_LIVE)
        style: EnumProperty(name="Style", items=_STYLES, **_LIVE)
        style_file: StringProperty(
            name="File",
            description="A style file",
            subtype="FILE_PATH",
            options=_MAY_BE_RELATIVE,
            update=_preview.refresh,
        )
        mirror: BoolProperty(name="Mirror", description="Swap left and right", **_LIVE)
        seed: IntProperty(name="Seed", description="Vary the pose a little. 0 leaves it as designed", min=0, **_LIVE)
        blend_emotion: EnumProperty(name="Blend With", description="A second emotion", items=EMOTION_ITEMS, **_LIVE)
        blend_share: FloatProperty(name="Share", description="How much of the second emotion", min=0, max=1, **_LIVE)
        head_cell: _cell_choice("head")
        torso_cell: _cell_choice("torso")
        arms_cell: _cell_choice("arms")
        hands_cell: _cell_choice("hands")
        legs_cell: _cell_choice("legs")

    def parts_changed(self, context: bpy.types.Context) -> None:
        _preview.refresh(self, context)

    def chosen_style(self) -> str:
        if self.style == "file" and not self.style_file:
            raise DelsartError("The Custom style needs a file. Choose one, or click the button beside it to copy one.")
        return bpy.path.abspath(self.style_file) if self.style == "file" else self.style

    def chosen_cells(self) -> dict[str, str]:
        return {region: cell for region in CELLS if (cell := getattr(self, f"{region}_cell")) != _BY_EMOTION}

    def arguments(self) -> dict[str, Any]:
        """For `api.key_pose` and its like."""
        return {
            "emotion": self.emotion,
            "strength": self.strength,
            "target": self.target and find_target(self.target, chosen_bone(self)),
            "influence": self.influence,
            "parts": self.parts(),
            "style": self.chosen_style(),
            "mirror": self.mirror,
            "seed": self.seed or None,
            "blend": (self.blend_emotion, self.blend_share) if self.blend_share else None,
            "cells": self.chosen_cells(),
        }


def pose_settings(context: bpy.types.Context) -> PoseSettings:
    settings: PoseSettings = getattr(context.scene, PROPERTY)
    return settings
