"""Changing some frames of a result or a layer where it stands, at the cost of those frames."""

from collections.abc import Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ...common import DelsartError
from ...geometry import Array, continued
from ..curves import (
    APART,
    KEY,
    Channel,
    Channels,
    curves_of,
    data_path,
    evaluate,
    key_memory,
    key_records,
    read_points,
    with_handles,
)
from ..playback import keys_changed
from ._combine import differences
from ._digest import MODULUS, sum_of_keys, weight_of
from ._keying import check_numbers
from ._results import amend_record, record_of

_SAME = 2e-5
_JOINS = 0.02  # A wider gap where new keys meet old ones is another way of writing the rotation.


class EditedError(DelsartError):
    """The user has changed the result."""

    def __init__(self, result: bpy.types.Action) -> None:
        super().__init__(f"You have edited '{result.name}', so Live leaves it. Perform keeps it and starts anew.")


class _Dense(NamedTuple):
    """A curve with a key on every frame."""

    first: int
    length: int
    weight: int
    values: Array
    """As they were last written."""


class Rewriter:
    """For a result that has just been made over these frames. It keeps no reference to Blender's data."""

    def __init__(self, armature: bpy.types.Object, result: bpy.types.Action, frames: Array) -> None:
        self._frames, self._layered, self._dense = frames, "layer" in record_of(result), dict[tuple[str, int], _Dense]()
        for key, curve in curves_of(armature, result).items():
            times, values = read_points(curve).T
            first = int(np.searchsorted(times, frames[0] - APART))
            own = slice(first, first + len(frames))
            plain = all(each.mute or each.type == "CYCLES" for each in curve.modifiers)
            if (
                plain
                and key_memory(curve) is not None
                and len(times[own]) == len(frames) > 2
                and abs(times[own] - frames).max() < APART
            ):
                self._dense[key] = _Dense(first, len(times), weight_of(curve), values[own].copy())

    def rewrite(
        self,
        armature: bpy.types.Object,
        result: bpy.types.Action,
        channels: Channels,
        span: slice,
        beneath: Mapping[Channel, Array],
    ) -> bool:
        """Move the keys of a span of the frames, or return False with nothing changed if some are not there.

        The span's first and last frames, unless they are the result's, are only there to join the new keys to the old.
        """
        check_numbers(channels)
        channels = differences(armature, channels, beneath) if self._layered else channels
        curves, frames = curves_of(armature, result), self._frames[span]
        inner = slice(int(span.start > 0), len(frames) - (span.stop < len(self._frames)))
        keys, rows = [], []
        for channel, values in channels.values.items():
            own = [(data_path(channel), index) for index in range(values.shape[1])]
            if not all(key in curves for key in own):
                return False
            if channel[1].startswith("rotation"):
                near = [
                    self._dense[k].values[span.start] if k in self._dense else curves[k].evaluate(frames[0])
                    for k in own
                ]
                values = continued(values, armature.pose.bones[channel[0]].rotation_mode, np.array(near))
            for key, row in zip(own, values.T, strict=True):
                if key in self._dense:
                    keys.append(key)
                    rows.append(row)
                elif abs(evaluate(curves[key], frames) - row).max() > _SAME:
                    return False
        if not keys:
            return True
        dense, values = [self._dense[key] for key in keys], np.array(rows)
        known = np.array([each.values[span] for each in dense])
        if abs(np.delete(values - known, inner, 1)).max(initial=0) > _JOINS:
            return False
        if any(len(curves[key].keyframe_points) != each.length for key, each in zip(keys, dense, strict=True)):
            raise EditedError(result)
        places = [key_records(curves[key])[each.first :][span][inner] for key, each in zip(keys, dense, strict=True)]
        words = np.array([place.view(np.uint64) for place in places])
        records, before, new = words.view(KEY), sum_of_keys(words), with_handles(frames, values)[:, inner]
        if (records["co"][..., 1] != known[:, inner]).any() or abs(records["co"][..., 0] - frames[inner]).max() > APART:
            raise EditedError(result)
        records["handle_left"], records["handle_right"] = new[:, :, 0], new[:, :, 2]
        records["co"][..., 1] = written = new[:, :, 1, 1]
        for place, each, own, row in zip(places, dense, words, written, strict=True):
            place.view(np.uint64)[:], each.values[span][inner] = own, row
        change = sum_of_keys(words) - before
        added = sum(each.weight * more for each, more in zip(dense, change.tolist(), strict=True))
        amend_record(result, digest=(record_of(result)["digest"] + added) % MODULUS)  # Any other edit still shows.
        result.update_tag()
        armature.update_tag(refresh={"TIME"})
        keys_changed(armature)
        return True
