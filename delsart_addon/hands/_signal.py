"""Evenly sampled curves, `[T, n]`."""

import numpy as np

from ..skeleton._rotations import Array


def at_phase(values: Array, phase: Array) -> Array:
    """The curves at places from 0 (their first sample) to 1 (their last)."""
    place = np.clip(phase, 0, 1) * (len(values) - 1)
    before = place.astype(int)
    low = values[before]
    return low + (values[np.minimum(before + 1, len(values) - 1)] - low) * (place - before)[:, None]


def resampled(values: Array, count: int) -> Array:
    return at_phase(values, np.linspace(0, 1, count))


def smoothed(values: Array, sigma: float, *, closed: bool = False) -> Array:
    """A Gaussian blur, `sigma` samples wide, that keeps the ends in place or, for a `closed` loop, together."""
    if len(values) < 3:
        return values
    reach = int(np.clip(np.ceil(2.5 * sigma), 1, len(values) - 1))
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    if closed:
        before, after = values[-reach - 1 : -1], values[1 : reach + 1]
    else:
        before, after = 2 * values[0] - values[reach:0:-1], 2 * values[-1] - values[-2 : -reach - 2 : -1]
    windows = np.lib.stride_tricks.sliding_window_view(np.concatenate([before, values, after]), len(kernel), axis=0)
    return np.einsum("...k,k->...", windows, kernel / kernel.sum())


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
