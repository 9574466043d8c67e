"""The hands' share of the API: takes, models and bakes."""

from ..hands import HandModel, Take
from ..mannequin import add_hand
from ._hand_baking import bake_hands, end_hand_preview, preview_hands, preview_take
from ._hand_models import fit_hands, load_hands, save_hands, scene_hands, set_scene_hands, starter_hands
from ._takes import load_take, load_takes, save_take, takes_from_action

__all__ = [
    "add_hand",
    "HandModel",
    "Take",
    "bake_hands",
    "end_hand_preview",
    "fit_hands",
    "load_hands",
    "load_take",
    "load_takes",
    "preview_hands",
    "preview_take",
    "save_hands",
    "save_take",
    "scene_hands",
    "set_scene_hands",
    "starter_hands",
    "takes_from_action",
]
