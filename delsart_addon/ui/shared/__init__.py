"""What every panel and operator of the tab has in common."""

from ._operator import ReportingOperator
from ._panels import CharacterPanel, SidebarPanel, paragraph, parts_grid, redraw, target_picker
from ._placement import frame_in_view, step_aside
from ._preview import Preview, watch_previews
from ._properties import EMOTION_ITEMS, PartToggles, aim_at_character, chosen_bone
from ._selection import active_armature, character_of, required_armature

__all__ = [
    "character_of",
    "frame_in_view",
    "step_aside",
    "EMOTION_ITEMS",
    "CharacterPanel",
    "PartToggles",
    "Preview",
    "ReportingOperator",
    "SidebarPanel",
    "active_armature",
    "aim_at_character",
    "chosen_bone",
    "paragraph",
    "parts_grid",
    "redraw",
    "required_armature",
    "target_picker",
    "watch_previews",
]
