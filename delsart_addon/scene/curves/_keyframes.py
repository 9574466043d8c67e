"""Putting many keys on a curve at once."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...common import checked_number
from ...geometry import AT_REST, Array, continued
from ._channels import Channels
from ._fcurves import CONSTANT, SAME_FRAME, Curves, column, data_path
from ._key_reduction import reduce_keys

_ALIGNED = 3
_POINTS = ("co", "handle_left", "handle_right")
# Handle types come before handles, since setting a type may move its handle.
_ATTRIBUTES: dict[str, type] = {
    **dict.fromkeys(("interpolation", "handle_left_type", "handle_right_type", "easing", "type"), np.int32),
    **dict.fromkeys(("amplitude", "back", "period", *_POINTS), np.float32),
    **dict.fromkeys(("select_control_point", "select_left_handle", "select_right_handle"), bool),
}
# At most how many radians a rotation turns when its values move by a distance of 1.
_RADIANS = {"rotation_quaternion": 2.05, "rotation_euler": 3**0.5, "rotation_axis_angle": 5.2**0.5}


class CurveKeys(NamedTuple):
    """The keys for one curve."""

    path: str
    component: int
    group: str
    times: Array
    values: Array
    slopes: Array | None = None
    """None for automatic handles."""

    stepped: bool = False


def curve_keys_of(
    armature: bpy.types.Object, channels: Channels, frames: Array, curves: Curves, tolerance: float | None
) -> Iterator[CurveKeys]:
    """Each channel's keys, with rotations written so that they follow on from `curves`."""
    allowed = None if tolerance is None else np.radians(checked_number("The tolerance in degrees", tolerance, 0, 180))
    dense = []
    for (bone, prop), values in channels.values.items():
        path = data_path((bone, prop))
        values = np.broadcast_to(values, (len(frames), values.shape[1]))
        own = [curves.get((path, index)) for index in range(values.shape[1])]
        if prop in _RADIANS and any(own):
            near = [
                curve.evaluate(frames[0]) if curve else rest for curve, rest in zip(own, AT_REST[prop], strict=True)
            ]
            values = continued(values, armature.pose.bones[bone].rotation_mode, np.array(near))
        dense.append(values)
    reduced = None
    if allowed and len(frames) > 2:
        scales = [channels.reach if prop == "location" else 1 / _RADIANS.get(prop, 1) for _, prop in channels.values]
        reduced = reduce_keys(frames, dense, [allowed * scale for scale in scales])
    for (bone, prop), values in zip(channels.values, dense, strict=True):
        kept, slopes = next(reduced) if reduced else (slice(None), None)
        path, times, values = data_path((bone, prop)), frames[kept], values[kept]
        for index in range(values.shape[1]):
            yield CurveKeys(path, index, bone, times, values[:, index], None if slopes is None else slopes[:, index])


def new_curve(holder: Any, keyed: CurveKeys) -> bpy.types.FCurve:
    """`holder` is from `holder_for_keys`."""
    curve: bpy.types.FCurve = holder.fcurves.new(keyed.path, index=keyed.component)
    if keyed.group:
        curve.group = holder.groups.get(keyed.group) or holder.groups.new(keyed.group)
    return curve


def splice(curve: bpy.types.FCurve, keyed: CurveKeys) -> None:
    """Replace the curve's keys from the track's first frame to its last. The others stay as they are."""
    points = curve.keyframe_points
    if len(keyed.times) == 1 and not keyed.stepped:
        points.insert(keyed.times[0], keyed.values[0])
        return
    kept = read_keys(curve) if reaches_beyond(curve, keyed) else None
    points.clear()
    points.add(len(keyed.times))
    for name, values in _attributes(keyed).items():
        points.foreach_set(name, values.astype(_ATTRIBUTES[name], copy=False).ravel())
    if kept:
        added, times = read_keys(curve), kept["co"][:, 0]
        before, after = times < keyed.times[0] - SAME_FRAME, times > keyed.times[-1] + SAME_FRAME
        put_keys(curve, {name: np.concatenate([old[before], added[name], old[after]]) for name, old in kept.items()})
    curve.update()


def reaches_beyond(curve: bpy.types.FCurve, keyed: CurveKeys) -> bool:
    """Whether the curve has keys before or after the track's."""
    points, (first, last) = curve.keyframe_points, keyed.times[[0, -1]]
    return bool(points and (points[0].co.x < first - SAME_FRAME or points[-1].co.x > last + SAME_FRAME))


def _attributes(keyed: CurveKeys) -> dict[str, Array]:
    """Those that differ from a new key's."""
    co, count = np.empty((len(keyed.times), 2), np.float32), len(keyed.times)
    co[:, 0], co[:, 1] = keyed.times, keyed.values
    if keyed.slopes is None:
        return {"interpolation": np.full(count, CONSTANT), "co": co} if keyed.stepped else {"co": co}
    thirds, aligned = np.empty(count + 1), np.full(count, _ALIGNED, np.int32)
    thirds[1:-1] = (keyed.times[1:] - keyed.times[:-1]) / 3
    thirds[0], thirds[-1] = thirds[1], thirds[-2]
    left, right = np.empty((2, count, 2), np.float32)
    left[:, 0], left[:, 1] = keyed.times - thirds[:-1], keyed.values - thirds[:-1] * keyed.slopes
    right[:, 0], right[:, 1] = keyed.times + thirds[1:], keyed.values + thirds[1:] * keyed.slopes
    kinds = {"handle_left_type": aligned, "handle_right_type": aligned}
    return kinds | {"co": co, "handle_left": left, "handle_right": right}


def read_keys(curve: bpy.types.FCurve) -> dict[str, Array]:
    points = curve.keyframe_points
    return {name: column(points, name, 2 if name in _POINTS else 1, kind) for name, kind in _ATTRIBUTES.items()}


def put_keys(curve: bpy.types.FCurve, keys: dict[str, Array]) -> None:
    """The reverse of `read_keys`."""
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(keys["co"]))
    for name, values in keys.items():
        curve.keyframe_points.foreach_set(name, values.ravel())
