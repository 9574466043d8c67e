"""One whole action for a layer, with all that plays under it and above it."""

from contextlib import ExitStack

import bpy

from ...common import DelsartError, warn
from ..curves import (
    active_action,
    fill_action,
    slot_handle,
    whole_frames_between,
)
from ..playback import checked_frames, cover, keys_changed, lifted, play
from ._flattening import flattened
from ._layer import Layer, is_shown, layer_of, layered_ends
from ._layered_action import begin_action
from ._results import Origin, adopt_result, source_of


def flatten_layer(armature: bpy.types.Object, name: str | None = None) -> bpy.types.Action:
    """Leave it playing, as a result. The layer stays under it, to go back to."""
    if not (layer := layer_of(armature)):
        raise DelsartError(f"'{armature.name}' has no emotion layer to flatten. Perform as a layer first.")
    name = name or f"{layer.action.name[:52]} Flat"
    with lifted(armature), ExitStack() as undo:
        polish = source_of(active_action(armature))
        origin = Origin(name, polish, slot_handle(armature, polish), layered=True)
        action = _flat(armature, layer, name, undo)
        undo.pop_all()
    adopt_result(armature, action, origin)
    keys_changed(armature)
    return action


def _flat(armature: bpy.types.Object, layer: Layer, name: str, undo: ExitStack) -> bpy.types.Action:
    play(armature, source_of(active_action(armature)), undo)
    if not is_shown(layer):
        warn(f"The emotion layer is muted, so '{name}' is without it.")
    frames = checked_frames(whole_frames_between(*layered_ends(armature, layer)))
    flat = flattened(armature, frames)
    action = begin_action(armature, name, None, undo)
    fill_action(armature, action, flat.curve_keys(armature, frames))
    cover(armature, action, [])
    action.update_tag()
    return action
