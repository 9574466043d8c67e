"""Changing some frames of a result or a layer where it stands, at the cost of those frames."""

from collections.abc import Iterable, Mapping

import bpy
import numpy as np

from ...common import DelsartError
from ...geometry import AT_REST, Array
from ..curves import (
    APART,
    Channel,
    Channels,
    ChannelTable,
    Curves,
    KeyRuns,
    curves_of,
    data_path,
    evaluate,
    evaluated_curves,
    key_memory,
    key_records,
    read_points,
    with_handles,
)
from ..playback import keys_changed
from ._combine import differences, leaps
from ._digest import MODULUS, codes_after, codes_of, sum_of_codes, weight_of
from ._keying import check_numbers
from ._results import amend_record, record_of

_SAME, _ROUNDING = 2e-5, 1e-6
_JOINS = 0.02  # A wider gap where new keys meet old ones is another way of writing the rotation.


class EditedError(DelsartError):
    """The user has changed the result."""

    def __init__(self, result: bpy.types.Action) -> None:
        super().__init__(f"You have edited '{result.name}', so Live leaves it. Perform keeps it and starts anew.")


class Rewriter:
    """For some channels of a result just made over these frames. It keeps no reference to Blender's data."""

    def __init__(
        self, armature: bpy.types.Object, result: bpy.types.Action, frames: Array, channels: Iterable[Channel]
    ) -> None:
        self._frames, self._layered, curves = frames, "layer" in record_of(result), curves_of(armature, result)
        keys = {each: [(data_path(each), index) for index in range(len(AT_REST[each[1]]))] for each in channels}
        keys = {channel: own for channel, own in keys.items() if all(key in curves for key in own)}
        self._keys = [key for own in keys.values() for key in own]
        self._firsts = np.array([_first_of_run(curves[key], frames) for key in self._keys])
        self._lengths = np.array([len(curves[key].keyframe_points) for key in self._keys])
        self._weights = np.array([weight_of(curves[key]) for key in self._keys], np.uint64)
        rows = (_played(curves[key], frames, first) for key, first in zip(self._keys, self._firsts, strict=True))
        self._written = ChannelTable({each: np.array([next(rows) for _ in own]).T for each, own in keys.items()})
        self._codes = np.zeros(self._written.values.shape, np.uint64)
        for codes, key, first in zip(self._codes, self._keys, self._firsts, strict=True):
            if first >= 0:
                codes[:] = codes_of(key_records(curves[key])[first : first + len(frames)])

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
        if not channels or not channels.values.keys() <= self._written.rows.keys():
            return not channels
        channels = differences(armature, channels, beneath) if self._layered else channels
        if self._layered and self._has_leaps(channels, span):
            return False
        rows, values = self._written.beside(armature, channels.values, span)
        if not np.isfinite(values).all():
            check_numbers(channels)
        gaps, dense = abs(values - self._written.values[rows, span]), self._firsts[rows] >= 0
        worst, inner = gaps.max(0), slice(int(span.start > 0), values.shape[1] - (span.stop < len(self._frames)))
        if gaps[~dense].max(initial=0) > _SAME or np.delete(worst, inner).max(initial=0) > _JOINS:
            return False
        if dense.any() and (moved := np.flatnonzero(worst > _ROUNDING).tolist()):
            # The keys next to those that move need new handles, and those need their own neighbours.
            first, last = max(moved[0] - 1, inner.start), min(moved[-1] + 2, inner.stop)
            around = slice(max(first - 1, 0), last + 1)
            new = with_handles(self._frames[span][around], values[dense, around])[..., first - around.start :]
            self._move(armature, result, rows[dense], span.start + first, new[..., : last - first])
        return True

    def _has_leaps(self, channels: Channels, span: slice) -> bool:
        """The keys at a leap are stepped, and here only heights change."""
        return any(
            len(leaps(channel, values)) or len(leaps(channel, self._written[channel][span]))
            for channel, values in channels.values.items()
        )

    def _move(self, armature: bpy.types.Object, result: bpy.types.Action, rows: Array, first: int, new: Array) -> None:
        span = slice(first, first + new.shape[-1])
        if (runs := self._runs(curves_of(armature, result), rows, span)) is None:
            raise EditedError(result)
        times, old = runs.read()
        misplaced = abs(times[:, 1] - self._frames[span].astype(np.float32)).max() > APART
        if misplaced or (old[:, 1] != self._written.values[rows, span]).any():
            raise EditedError(result)
        runs.put_heights(new)
        before = self._codes[rows, span]
        after = codes_after(before, old, new)
        self._written.values[rows, span], self._codes[rows, span] = new[:, 1], after
        added = int((sum_of_codes(after) - sum_of_codes(before)) @ self._weights[rows])
        amend_record(result, digest=(record_of(result)["digest"] + added) % MODULUS)  # Any other edit still shows.
        self._show(armature, result, rows, span, new)

    def _show(
        self, armature: bpy.types.Object, result: bpy.types.Action, rows: Array, span: slice, heights: Array
    ) -> None:
        """A tag would cost all the action's keys, so the copies that play are given the same new ones instead."""
        copies = evaluated_curves(armature, result)
        twins = [self._runs(curves, rows, span) for curves in copies or ()]
        if copies is None or not all(twins):
            result.update_tag()
        for runs in filter(None, twins):
            runs.put_heights(heights)
        armature.update_tag(refresh={"TIME"})
        keys_changed(armature)

    def _runs(self, curves: Curves, rows: Array, span: slice) -> KeyRuns | None:
        """None unless each curve has as many keys as it was made with."""
        found = [curves[key].keyframe_points for row in rows.tolist() if (key := self._keys[row]) in curves]
        if list(map(len, found)) != self._lengths[rows].tolist():
            return None
        return KeyRuns(found, (self._firsts[rows] + span.start).tolist(), span.stop - span.start)


def _first_of_run(curve: bpy.types.FCurve, frames: Array) -> int:
    """The number of its key on the first frame, or -1 unless it has one on each, and they can be moved in place."""
    times = read_points(curve)[:, 0]
    first = int(np.searchsorted(times, frames[0] - APART))
    run, plain = times[first : first + len(frames)], all(each.mute or each.type == "CYCLES" for each in curve.modifiers)
    is_dense = len(run) == len(frames) > 2 and abs(run - frames).max() < APART
    return first if plain and is_dense and key_memory(curve) is not None else -1


def _played(curve: bpy.types.FCurve, frames: Array, first: int) -> Array:
    return evaluate(curve, frames) if first < 0 else read_points(curve)[first : first + len(frames), 1]
