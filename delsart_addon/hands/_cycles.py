"""Giving a take as many cycles as another has, so that the two can be aligned."""

from dataclasses import replace

import numpy as np

from ..skeleton._easing import smoothstep
from ..skeleton._rotations import Array
from ._signal import smoothed
from ._take import FINGERS, POSE, Take

_SEAM_SECONDS = 0.25
_MOST_GROWTH = 8


def with_cycles_of(reference: Take, take: Take) -> Take | None:
    """The take with cycles cut out or repeated; None if it has as many already, or either has none."""
    columns = POSE if reference.has_wrist and take.has_wrist else FINGERS
    poses = reference.values[:, columns] - reference.values[:, columns].mean(0)
    stroke = np.linalg.eigh(poses.T @ poses)[1][:, -1]
    if poses[0] @ stroke > 0:  # A cycle begins by leaving the pose that the reference starts in.
        stroke = -stroke
    wanted, starts = (_strokes(each.values[:, columns] @ stroke, each.fps) for each in (reference, take))
    if not wanted or not starts or len(wanted) == len(starts) or len(wanted) > _MOST_GROWTH * len(starts):
        return None
    last = len(take.values) - 1
    if len(wanted) < len(starts):
        spans = [(0, starts[len(wanted) - 1]), (starts[-1], last)]
    elif len(starts) == 1:
        spans = [(0, last)] * len(wanted)
    else:
        rounds, rest = divmod(len(wanted) - len(starts), len(starts) - 1)
        spans = [(0, starts[-1]), *[(starts[0], starts[-1])] * rounds, (starts[-1 - rest], last)]
    values = _joined([take.values[first : end + 1] for first, end in spans], _SEAM_SECONDS * take.fps)
    return replace(take, values=values, seconds=(len(values) - 1) / take.fps)


def _strokes(signal: Array, fps: float) -> list[int]:
    """The samples at which the signal, having been low, rises to high."""
    signal = smoothed(signal, 0.03 * fps)
    low, high = np.percentile(signal, [3, 97])
    level = (signal - low) / max(high - low, 1e-9)
    decided = np.flatnonzero((level < 0.35) | (level > 0.65))
    return decided[1:][np.diff((level[decided] > 0.5).astype(int)) > 0].tolist()


def _joined(pieces: list[Array], seam: float) -> Array:
    """End to end, each eased in from where the one before stopped."""
    parts, end = [pieces[0]], pieces[0][-1]
    for piece in pieces[1:]:
        if len(piece) > 1:
            fade = smoothstep(np.arange(1, len(piece)), min(seam, len(piece) - 1), 0)
            parts.append(piece[1:] + fade[:, None] * (end - piece[0]))
            end = parts[-1][-1]
    return np.concatenate(parts)
