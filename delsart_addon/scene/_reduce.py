"""Choosing the few keys with which Bézier curves stay close to a value on every frame."""

import numpy as np

from ..skeleton._rotations import Array, dot

_LONGEST = 256  # Frames between keys at most, which bounds the rounds of splitting and so keeps the time linear.
_MARGIN = 0.98  # Blender evaluates in single precision.


def reduce_keys(times: Array, values: Array, tolerance: float) -> tuple[Array, Array]:
    """Which rows of `values` `[T, n]` to key, and the slopes `[K, n]` there.

    With handles a third of the way to the next key, no row is further than `tolerance` from the curves.
    """
    count, limit = len(times), (_MARGIN * tolerance) ** 2
    if count < 3 or dot(values - values[0], values - values[0]).max() <= limit / 4:
        ends = np.unique([0, count - 1])
        return ends, np.zeros_like(values[ends])
    slopes = np.gradient(values, times, axis=0)
    keyed = np.zeros(count, bool)
    keyed[::_LONGEST] = keyed[-1] = True
    keys = np.flatnonzero(keyed)
    first, last = keys[:-1], keys[1:]
    while (open_ := last - first > 1).any():
        first, last = first[open_], last[open_]
        sizes = last - first - 1
        starts = sizes.cumsum() - sizes
        segment = np.repeat(np.arange(len(first)), sizes)
        rows = np.arange(len(segment)) + (first + 1 - starts)[segment]
        misses = _between(times, values, slopes, first, last, segment, rows) - values[rows]
        errors = dot(misses, misses)
        worst = np.maximum.reduceat(errors, starts)
        split = np.maximum.reduceat(np.where(errors == worst[segment], rows, 0), starts)
        # Keeping away from a segment's ends makes both halves shorter by a fair share.
        split = np.clip(split, first + 1 + sizes // 8, last - 1 - sizes // 8)
        failed = worst > limit
        keyed[split[failed]] = True
        first, last = np.concatenate([first[failed], split[failed]]), np.concatenate([split[failed], last[failed]])
    return np.flatnonzero(keyed), slopes[keyed]


def _between(times: Array, values: Array, slopes: Array, first: Array, last: Array, of: Array, rows: Array) -> Array:
    """The cubic through each segment's two keys, at `rows`, which lie in the segments `of`."""
    span, rise = (times[last] - times[first])[:, None], values[last] - values[first]
    leaving, arriving = slopes[first] * span, slopes[last] * span
    u = ((times[rows] - times[first][of]) / span[of, 0])[:, None]
    square, cube = 3 * rise - 2 * leaving - arriving, leaving + arriving - 2 * rise
    return values[first][of] + u * (leaving[of] + u * (square[of] + u * cube[of]))
