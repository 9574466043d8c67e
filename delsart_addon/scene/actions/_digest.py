"""A checksum of all that a user can edit in an action."""

import zlib

import bpy
import numpy as np

from ...geometry import Array
from ..curves import BEZIER, all_curves, column, curves_of, modifiers_of, read_keys, read_points

MODULUS = 2**64
_ODD = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64)
_FEW_KEYS = 100
_UNTOUCHED = {"interpolation": BEZIER, "handle_left_type": 4, "handle_right_type": 4, "easing": 0, "type": 0}


def digest(action: bpy.types.Action) -> int:
    """Selection, colours and the like are not edits. It is a sum over the keys, so a rewrite can keep it true."""
    held = all_curves(action)
    markers = [(marker.name, marker.frame) for marker in action.pose_markers]
    layout = [max(1, len(held)), markers, action.use_frame_range, action.use_cyclic, action.frame_range[:]]
    total, keys = zlib.crc32(repr([layout, _own_properties(action)]).encode()), 0
    for curve in (curve for curves in held for curve in curves):
        group = curve.group and (curve.group.name, curve.group.mute, curve.group.lock)
        settings = (curve.data_path, curve.array_index, curve.mute, curve.lock, curve.extrapolation, group)
        total = zlib.crc32(repr((settings, curve.auto_smoothing, modifiers_of(curve))).encode(), total)
        points = curve.keyframe_points
        columns = [column(points, name, kind=np.uint8) for name in _UNTOUCHED]
        if (columns[0] > BEZIER).any():
            columns += [column(points, name) for name in ("amplitude", "back", "period")]
        keys += int(sum_of_keys(*(column(points, n, 2) for n in ("handle_left", "co", "handle_right")))) * weight_of(
            curve
        )
        for values in (*columns, column(curve.sampled_points, "co", 2)):
            total = zlib.crc32(values.tobytes(), total)
    return (total + keys) % MODULUS


def sum_of_keys(left: Array, key: Array, right: Array) -> Array:
    """`[...]` from the places `[..., K, 2]` of keys and their handles, in single precision."""
    mixed = sum(each.view(np.uint64)[..., 0] * odd for each, odd in zip((left, key, right), _ODD, strict=False))
    return np.sum((mixed ^ (mixed >> np.uint64(29))) * _ODD[3], -1)


def weight_of(curve: bpy.types.FCurve) -> int:
    return zlib.crc32(f"{curve.data_path}{curve.array_index}".encode()) | 1


def _own_properties(action: bpy.types.Action) -> list[tuple[str, object]]:
    def plain(value: object) -> object:
        if isinstance(value, bpy.types.ID):
            return value.name
        return getattr(value, "to_dict", getattr(value, "to_list", lambda: value))()

    return sorted((name, plain(action[name])) for name in action.keys() if not name.startswith("delsart_"))  # noqa: SIM118


def first_digest(armature: bpy.types.Object, action: bpy.types.Action) -> int | None:
    """As format 1 stored it. None if the action holds something that this checksum was blind to."""
    slots = max(1, len(all_curves(action)))  # An action from before Blender 4.4 gains a slot when it is opened.
    if slots > 1 or _own_properties(action):
        return None
    total = zlib.crc32(repr([slots, len(action.pose_markers), action.use_frame_range, action.frame_range[:]]).encode())
    for curve in curves_of(armature, action).values():
        total = zlib.crc32(repr((curve.mute, curve.extrapolation, len(curve.modifiers))).encode(), total)
        points, keys = read_points(curve), read_keys(curve)
        dense = len(points) > _FEW_KEYS and (points[1:, 0] - points[:-1, 0]).max() <= 1
        if (
            curve.modifiers
            or curve.sampled_points
            or (dense and any((keys[n] != v).any() for n, v in _UNTOUCHED.items()))
        ):
            return None
        for values in [points] if dense else keys.values():
            total = zlib.crc32((values.astype(np.int32) if values.dtype == np.uint8 else values).tobytes(), total)
    return total
