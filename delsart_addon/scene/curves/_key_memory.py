"""Some of a curve's keys, at the cost of those keys. `foreach_set` takes all of them, and a call for each is slow."""

import ctypes
from typing import Any

import bpy
import numpy as np

from ...geometry import Array


def key_memory(curve: bpy.types.FCurve) -> Array:
    """`[K, 3, 2]`: each key's left handle, place and right handle, in Blender's own memory. K must be 2 or more.

    A `BezTriple` begins with these three, as points in 3D. Drop the array before anything else touches the curve.
    """
    points = curve.keyframe_points
    start = points[0].as_pointer()
    size = points[1].as_pointer() - start
    memory: Any = (ctypes.c_char * (size * len(points))).from_address(start)
    return np.ndarray((len(points), 3, 2), np.float32, memory, strides=(size, 12, 4))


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
