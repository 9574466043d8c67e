"""Keeping the user's curves as they were on either side of a bake.

New keys would otherwise bend the curve all the way to its next old key, however far outside the range that is.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
import numpy as np

from ...geometry import Array
from ._channels import Channels
from ._fcurves import SAME_FRAME, curves_of, data_path, read_points


class _Key(NamedTuple):
    points: Array
    """`[3, 2]`: left handle, key, right handle."""
    interpolation: str


@contextmanager
def fenced(armature: bpy.types.Object, channels: Channels, frames: Array) -> Iterator[None]:
    """After the block, each curve that has keys beyond `frames` gets one a frame outside, on its old shape."""
    paths = set(map(data_path, channels.values))
    fences = {
        place: _fence(curve, frames[0] - 1, -1) + _fence(curve, frames[-1] + 1, 1)
        for place, curve in curves_of(armature).items()
        if place[0] in paths and curve.keyframe_points and not curve.lock
    }
    yield
    curves = curves_of(armature) if fences else {}
    for place, keys in fences.items():
        # Inserting a key moves its neighbours' handles, so the old keys are put back last.
        for key in keys:
            _put(curves[place], key)
        if keys:
            curves[place].update()


def _fence(curve: bpy.types.FCurve, frame: float, outward: int) -> list[_Key]:
    """The key at `frame` and its outer neighbour, with the handles that keep the curve between them."""
    times = read_points(curve)[:, 0]
    beyond = np.flatnonzero((times - frame) * outward > -1 + SAME_FRAME)
    if not len(beyond):
        return []
    nearest = int(beyond[-1 if outward < 0 else 0])
    outer = _read(curve, nearest)
    if (times[nearest] - frame) * outward < SAME_FRAME:
        return [outer]
    value = curve.evaluate(frame)
    new = np.array([(frame - 0.3, value), (frame, value), (frame + 0.3, value)])
    if not 0 <= nearest - outward < len(times):
        return [_Key(new, "LINEAR"), outer._replace(interpolation="LINEAR") if outward < 0 else outer]
    left, right = (outer, _read(curve, nearest + 1)) if outward < 0 else (_read(curve, nearest - 1), outer)
    if left.interpolation == "BEZIER":
        left.points[2], new[0], new[2], right.points[0] = _split(np.vstack([left.points[1:], right.points[:2]]), frame)
        new[1 - outward] = (frame - 0.3 * outward, value)
    return [_Key(new, left.interpolation), outer]


def _split(segment: Array, frame: float) -> tuple[Array, Array, Array, Array]:
    """De Casteljau's four new handles, for a segment's control points `[4, 2]` cut at a frame."""
    shares = np.linspace(0, 1, 257)[:, None]
    rest = 1 - shares
    frames = np.hstack([rest**3, 3 * rest**2 * shares, 3 * rest * shares**2, shares**3]) @ segment[:, 0]
    share = np.interp(frame, frames, shares[:, 0])
    first = segment[:-1] + share * np.diff(segment, axis=0)
    second = first[:-1] + share * np.diff(first, axis=0)
    return first[0], second[0], second[1], first[2]


def _read(curve: bpy.types.FCurve, index: int) -> _Key:
    key = curve.keyframe_points[index]
    return _Key(np.array([key.handle_left, key.co, key.handle_right]), key.interpolation)


def _put(curve: bpy.types.FCurve, key: _Key) -> None:
    left, place, right = key.points.tolist()
    found = np.flatnonzero(abs(read_points(curve)[:, 0] - place[0]) < SAME_FRAME)
    point = curve.keyframe_points[found[0]] if len(found) else curve.keyframe_points.insert(*place, options={"FAST"})
    point.handle_left_type = point.handle_right_type = "FREE"
    point.handle_left, point.handle_right = left, right
    point.interpolation = key.interpolation  # type: ignore[assignment]
