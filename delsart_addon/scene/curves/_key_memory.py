"""A curve's keys as a numpy view of Blender's memory. `foreach_get` is slow for enums, and only takes whole curves."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ...geometry import Array

# `BezTriple`, as it has been stored in .blend files for many years. The gaps hold what does not shape an F-curve.
_FIELDS = {
    "handle_left": ("2f4", 0),
    "co": ("2f4", 12),
    "handle_right": ("2f4", 24),
    "interpolation": ("u1", 48),
    "handle_left_type": ("u1", 49),
    "handle_right_type": ("u1", 50),
    "type": ("u1", 54),
    "easing": ("u1", 55),
    "back": ("f4", 56),
    "amplitude": ("f4", 60),
    "period": ("f4", 64),
}
_FORMATS, _OFFSETS = zip(*_FIELDS.values(), strict=True)
KEY = np.dtype({"names": list(_FIELDS), "formats": _FORMATS, "offsets": _OFFSETS, "itemsize": 72})
_STEP_PER_HANDLE = 2.5614
_verdict: list[bool] = []


def key_memory(curve: bpy.types.FCurve) -> Array | None:
    """`[K]` of `KEY`. Drop it before anything else touches the curve. None unless the layout is seen to fit."""
    points = curve.keyframe_points
    if (count := len(points)) < 2 or points[1].as_pointer() - (start := points[0].as_pointer()) != KEY.itemsize:
        return None
    memory: Any = (ctypes.c_char * (KEY.itemsize * count)).from_address(start)
    keys: Array = np.frombuffer(memory, KEY)
    if not _verdict:  # Once, so that a Blender with another layout is never written to blindly.
        copy = _copied(curve)
        _verdict.append(all(np.array_equal(keys[name], copy[name], equal_nan=True) for name in _FIELDS))
    return keys if _verdict[0] else None


def key_records(curve: bpy.types.FCurve) -> Array:
    """`key_memory`, or else a copy, to read."""
    return _copied(curve) if (keys := key_memory(curve)) is None else keys


class KeyRuns:
    """A run of `count` keys in each of some curves that have a `key_memory`. Drop it as soon as that."""

    def __init__(self, curves: Sequence[bpy.types.FCurve], firsts: Sequence[int], count: int) -> None:
        assert count > 0 and min(firsts) >= 0
        self._shape, self._size = (len(curves), count), int(count) * KEY.itemsize
        # By its last key, so that Blender checks that the run is there.
        lasts = [curve.keyframe_points[first + count - 1] for curve, first in zip(curves, firsts, strict=True)]
        self._starts = [last.as_pointer() + KEY.itemsize - self._size for last in lasts]

    def read(self) -> Array:
        """A copy `[C, count]` of `KEY`."""
        keys = np.empty(self._shape, KEY)
        for own, blenders in self._addresses(keys):
            ctypes.memmove(own, blenders, self._size)
        return keys

    def write(self, keys: Array) -> None:
        """Blender is not told."""
        for own, blenders in self._addresses(keys):
            ctypes.memmove(blenders, own, self._size)

    def _addresses(self, keys: Array) -> Iterator[tuple[int, int]]:
        assert (keys.dtype, keys.shape) == (KEY, self._shape) and keys.flags.c_contiguous
        return zip(range(keys.ctypes.data, keys.ctypes.data + keys.nbytes, self._size), self._starts, strict=True)


def _copied(curve: bpy.types.FCurve) -> Array:
    keys = np.zeros(len(curve.keyframe_points), KEY)
    for name in _FIELDS:
        values = np.ascontiguousarray(keys[name]).copy()
        curve.keyframe_points.foreach_get(name, values.ravel())
        keys[name] = values
    return keys


def with_handles(frames: Array, values: Array) -> Array:
    """`[C, T, 3, 2]` for dense curves `[C, T]`, with the clamped handles that Blender makes without smoothing."""
    steps = np.diff(frames)
    rates = np.diff(values) / steps
    before, after, slopes = rates[:, :-1], rates[:, 1:], np.zeros_like(values)
    steepest = _STEP_PER_HANDLE * np.minimum(abs(before), abs(after)) * (before * after > 0)
    slopes[:, 1:-1] = np.clip((before + after) / 2, -steepest, steepest)
    keys, lengths = np.empty((*values.shape, 3, 2), np.float32), np.r_[steps[0], steps, steps[-1]] / _STEP_PER_HANDLE
    for point, reach in enumerate((-lengths[:-1], 0, lengths[1:])):
        keys[..., point, 0], keys[..., point, 1] = frames + reach, values + slopes * reach
    return keys
