"""A curve's keys as a numpy view of Blender's memory. `foreach_get` is slow for enums, and only takes whole curves."""

import ctypes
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


def _copied(curve: bpy.types.FCurve) -> Array:
    keys = np.zeros(len(curve.keyframe_points), KEY)
    for name in _FIELDS:
        values = np.ascontiguousarray(keys[name]).copy()
        curve.keyframe_points.foreach_get(name, values.ravel())
        keys[name] = values
    return keys


def with_handles(frames: Array, values: Array) -> Array:
    """`[C, T, 3, 2]` for dense curves `[C, T]`, with smooth handles that lie level at a peak, as Blender's do."""
    steps = np.diff(frames)
    rates = np.diff(values) / steps
    before, after, slopes = rates[:, :-1], rates[:, 1:], np.zeros_like(values)
    steepest = 3 * np.minimum(abs(before), abs(after)) * (before * after > 0)
    slopes[:, 1:-1] = np.clip((before + after) / 2, -steepest, steepest)
    keys = np.empty((*values.shape, 3, 2), np.float32)
    for point, reach in enumerate((-np.r_[steps[0], steps] / 3, 0, np.r_[steps, steps[-1]] / 3)):
        keys[..., point, 0], keys[..., point, 1] = frames + reach, values + slopes * reach
    return keys
