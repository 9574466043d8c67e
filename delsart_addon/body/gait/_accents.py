"""The size and the attack of the arms' own gestures."""

import numpy as np

from ...geometry import DEGREE, Array, length, smoothstep
from ...motion import Motion
from ..style import MovementCurves
from ._gait import Gait

_JITTER, _STROKE = 0.035, 0.13  # Seconds. Detail between these is a stroke's attack.
_MOST = 20 * DEGREE


def talking(gait: Gait, bend: Array) -> Array:
    """`[T, 2]`: 1 for a forearm that is up, by its elbow's usual `bend`, and not because the character runs."""
    return smoothstep(bend, 45 * DEGREE, 85 * DEGREE) * (1 - gait.cut(gait.stepping))[:, None]


def hanging(way: Array) -> Array:
    """From 1 for an upper arm that points down to 0 for a raised one."""
    return smoothstep(way[..., 2], 0.1, -0.6)


def arm_accents(source: Motion, swing: Array, gesturing: Array, movement: MovementCurves) -> Array:
    """`[T, 2, 4]` to add to the arms, of the same kind as their `swing`. Size counts as far as they are `gesturing`."""
    steady = source.averaged(swing, _JITTER)
    stroke = steady - source.averaged(swing, _STROKE)
    # An arm that already whips, as in a sprint, would only judder.
    whip = source.averaged(length(stroke) ** 2, _STROKE) / _MOST**2
    attack = movement["attack"][:, None] / (1 + whip * (movement["attack"][:, None] > 0))
    accents = ((movement["size"][:, None] - 1) * gesturing)[..., None] * steady + attack[..., None] * stroke
    return accents / np.hypot(1, length(accents) / _MOST)[..., None]
