"""Choosing the breakdowns between key poses, on frames that all channels share."""

from collections.abc import Sequence

import numpy as np

from ...geometry import Array


def with_breakdowns(
    times: Array, poses: Array, channels: Sequence[Array], tolerances: Sequence[Array | float]
) -> Array:
    """The rows of the key poses, and as many more as keep each channel `[T, n]` about within its tolerance,
    which is a number or `[T]`."""
    table = np.hstack([each - each[0] for each in channels])
    sizes_by_column = [size for each, size in zip(channels, tolerances, strict=True) for _ in each.T]
    moving = np.ptp(table, axis=0) > [np.min(size) for size in sizes_by_column]
    allowed = np.array([np.broadcast_to(size, len(times)) for size in sizes_by_column], np.float32)[moving].T
    table = table[:, moving].astype(np.float32)
    keys = poses
    while table.size:
        errors = _errors(times, table, allowed, keys)
        worst = np.maximum.reduceat(errors, keys[:-1])
        if (worst <= 1).all():
            break
        sizes = np.diff(keys)
        rows = np.arange(keys[-1])
        split = np.maximum.reduceat(rows * (errors[:-1] == worst.repeat(sizes)), keys[:-1])
        # Keeping away from a segment's ends bounds the number of rounds.
        margin = sizes // 8 + 1
        keys = np.union1d(keys, np.clip(split, keys[:-1] + margin, keys[1:] - margin)[worst > 1])
    return keys


def _errors(times: Array, table: Array, allowed: Array, keys: Array) -> Array:
    """`[T]`: the furthest column from curves that are flat at every extreme, as Blender's clamped handles are."""
    spans = np.diff(times[keys])[:, None].astype(np.float32)
    rises = np.diff(table[keys], axis=0)
    before, after = (rises / spans)[:-1], (rises / spans)[1:]
    slopes = np.zeros((len(keys), table.shape[1]), np.float32)
    np.divide(2 * before * after, before + after, out=slopes[1:-1], where=before * after > 0)
    segment = np.minimum(np.searchsorted(keys, np.arange(len(times)), "right") - 1, len(keys) - 2)
    share = ((times - times[keys][segment]) / spans[segment, 0])[:, None].astype(np.float32)
    leaving, arriving = slopes[:-1] * spans - rises, slopes[1:] * spans - rises
    bulge = (1 - share) * (leaving[segment] * (1 - share) - arriving[segment] * share)
    errors: Array = (abs(table[keys][segment] + share * (rises[segment] + bulge) - table) / allowed).max(1)
    errors[keys] = 0
    return errors
