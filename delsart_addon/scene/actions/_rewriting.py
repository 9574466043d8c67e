"""Changing some frames of a result or a layer where it stands, at the cost of those frames."""

from collections.abc import Mapping

import bpy
import numpy as np

from ...geometry import Array
from ..curves import (
    Channel,
    Channels,
    CurveKeys,
    Surroundings,
    channel_of,
    curve_keys_of,
    curves_of,
    evaluate,
    fill_action,
    overwrite,
    present_value,
    slot_handle,
    slot_with,
    write_range,
)
from ..playback import keys_changed, note_added
from ._combine import NEUTRAL, differences
from ._keying import check_numbers
from ._results import record_of

_SAME = 2e-5


def rewrite(
    armature: bpy.types.Object,
    result: bpy.types.Action,
    channels: Channels,
    frames: Array,
    beneath: Mapping[Channel, Array] | None = None,
) -> None:
    """Key every one of `frames`, which lie within those of a result that plays. A layer needs the values `beneath` it.

    `channels` includes the unchanged ones, which the result may have changed before. Until `seal`, its handles are
    rough, which shows only between frames, and it counts as edited, so nothing deletes it.
    """
    check_numbers(channels)
    layered, curves, fresh = "layer" in record_of(result), curves_of(armature, result), []
    around = Surroundings(result.frame_range[0], result.frame_range[1])
    if layered:
        channels = differences(armature, channels, beneath or {})

    def unkeyed(keyed: CurveKeys) -> float:
        return NEUTRAL[keyed.path.rpartition(".")[2]][keyed.component] if layered else present_value(armature, keyed)

    for keyed in curve_keys_of(armature, channels, frames, curves, None):
        values = np.broadcast_to(keyed.values[0], len(frames)) if len(keyed.times) < len(frames) else keyed.values
        if (curve := curves.get(keyed[:2])) is None:
            fresh += [keyed] * bool(abs(values - unkeyed(keyed)).max() > _SAME)
        elif not overwrite(curve, frames, values) and abs(evaluate(curve, frames) - values).max() > _SAME:
            write_range(curve, keyed, around)
    if fresh and not layered:
        note_added(armature, result, filter(None, {channel_of(keyed.path) for keyed in fresh}))
    fill_action(
        armature,
        result,
        fresh,
        lambda curve, keyed: write_range(curve, keyed, around, unkeyed(keyed)),
        slot_with(result, slot_handle(armature, result)),
    )
    result.update_tag()
    keys_changed(armature)
