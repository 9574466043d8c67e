"""A curve's keys as a numpy view of Blender's memory. `foreach_get` is slow for enums, and only takes whole curves."""

import ctypes
from collections.abc import Sequence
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
HEIGHTS = tuple(_FIELDS[name][1] + 4 for name in ("handle_left", "co", "handle_right"))
"""Where those of a key's three points are, in bytes."""
_FLOAT, _POINT_STRIDES = np.dtype(np.float32), (4, 12, KEY.itemsize)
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
    """A run of `count` in the `keyframe_points` of some curves that have a `key_memory`. Drop it as soon as that."""

    def __init__(self, keys: Sequence[Any], firsts: Sequence[int], count: int) -> None:
        assert count > 0 and min(firsts) >= 0
        size = int(count) * KEY.itemsize
        run: Any = ctypes.c_char * size
        # By its last key, so that Blender checks that the run is there.
        lasts = (each[first + count - 1].as_pointer() for each, first in zip(keys, firsts, strict=True))
        memories = (run.from_address(last + KEY.itemsize - size) for last in lasts)
        self._points = [np.ndarray((2, 3, count), _FLOAT, each, 0, _POINT_STRIDES) for each in memories]

    def read(self) -> tuple[Array, Array]:
        """The times and the heights `[C, 3, count]` of the left handles, the keys and the right handles."""
        points = np.array(self._points)
        return points[:, 0], points[:, 1]

    def put_heights(self, heights: Array) -> None:
        """Blender is not told."""
        for points, own in zip(self._points, heights, strict=True):
            points[1] = own


def _copied(curve: bpy.types.FCurve) -> Array:
    keys = np.zeros(len(curve.keyframe_points), KEY)
    for name in _FIELDS:
        values = np.ascontiguousarray(keys[name]).copy()
        curve.keyframe_points.foreach_get(name, values.ravel())
        keys[name] = values
    return keys


def with_handles(frames: Array, values: Array) -> Array:
    """Heights `[C, 3, T]` for dense curves `[C, T]`, with the clamped handles that Blender makes without smoothing."""
    steps = np.diff(frames).astype(np.float32)
    rates = np.diff(values) / steps
    before, after = rates[:, :-1], rates[:, 1:]
    # Level at a peak, and elsewhere no steeper than would take a handle past its neighbour.
    lowest, highest = np.minimum(np.maximum(before, after), 0), np.maximum(np.minimum(before, after), 0)
    slopes = np.minimum(np.maximum((before + after) * (0.5 / _STEP_PER_HANDLE), lowest), highest)
    heights = np.repeat(values[:, None], 3, 1)
    heights[:, 0, 1:-1] -= slopes * steps[:-1]
    heights[:, 2, 1:-1] += slopes * steps[1:]
    return heights
