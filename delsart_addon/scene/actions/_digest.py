"""A checksum of all that a user can edit in an action."""

import zlib
from functools import lru_cache

import bpy
import numpy as np

from ...geometry import Array
from ..curves import (
    BEZIER,
    HEIGHTS,
    KEY,
    all_curves,
    column,
    curves_of,
    key_records,
    modifiers_of,
    read_keys,
    read_points,
)

MODULUS = 2**64
_ODD = np.array([pow(0x9E3779B97F4A7C15, 1 + word, MODULUS) for word in range(KEY.itemsize // 8)], np.uint64)
_PER_HEIGHT = np.array([(int(_ODD[byte // 8]) << 8 * (byte % 8)) % MODULUS for byte in HEIGHTS], np.uint64)
_FEW_KEYS = 100
_UNTOUCHED = {"interpolation": BEZIER, "handle_left_type": 4, "handle_right_type": 4, "easing": 0, "type": 0}


def digest(action: bpy.types.Action) -> int:
    """Selection, colours and the like are not edits. It is a sum over the keys, so a rewrite can keep it true."""
    held = all_curves(action)
    markers = [(marker.name, marker.frame) for marker in action.pose_markers]
    layout = [max(1, len(held)), markers, action.use_frame_range, action.use_cyclic, action.frame_range[:]]
    total, keyed = zlib.crc32(repr([layout, _own_properties(action)]).encode()), []
    for curve in (curve for curves in held for curve in curves):
        group = (own := curve.group) and (own.name, own.mute, own.lock)
        settings = (curve.data_path, curve.array_index, curve.mute, curve.lock, curve.extrapolation, group)
        total = zlib.crc32(repr((settings, curve.auto_smoothing, modifiers_of(curve))).encode(), total)
        keyed.append((key_records(curve), weight_of(curve)))
        if curve.sampled_points:
            total = zlib.crc32(column(curve.sampled_points, "co", 2).tobytes(), total)
    # Apart from the settings, since a long curve's keys push all else out of the processor's cache.
    return (total + sum(int(sum_of_codes(codes_of(keys))) * weight for keys, weight in keyed)) % MODULUS


def codes_of(keys: Array) -> Array:
    """A number for each record of `KEY`, which is linear in its bits."""
    words = keys.view(np.uint64)
    return (words & _counted(len(words))).reshape(-1, len(_ODD)) @ _ODD


def codes_after(codes: Array, old: Array, new: Array) -> Array:
    """What codes `[C, K]` become when the heights `[C, 3, K]` of their keys' points change."""
    steps = np.subtract(new.view(np.uint32), old.view(np.uint32), dtype=np.uint64)
    return codes + np.einsum("cpk,p->ck", steps, _PER_HEIGHT)


def sum_of_codes(codes: Array) -> Array:
    return (codes ^ (codes >> np.uint64(29))).sum(-1)


@lru_cache(maxsize=8)
def _counted(words: int) -> Array:
    """The bits of the fields."""
    ones = np.zeros(words // len(_ODD), KEY)
    for name in KEY.names or ():
        ones[name].view(f"u{KEY[name].base.itemsize}")[:] = np.iinfo(f"u{KEY[name].base.itemsize}").max
    return ones.view(np.uint64)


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
