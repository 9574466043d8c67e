"""What keeps a held pose alive: breath, and slow shifts that a seed chooses."""

import numpy as np

from ...geometry import DEGREE, Array
from ..style import FIELDS, Acting, Posture, per_column

_DRIFT = per_column(
    [field.variation * field.unit * (name not in ("foot", "toes_out")) for name, field in FIELDS.items()]
)
_PERIODS = np.array([11.0, 6.7, 4.1])
_CALM_BREATH = 4.0


def add_life(posture: Posture, times: Array, breath: Array, seed: int, loop: bool, acting: Acting) -> None:
    """`breath` `[T]` is the seconds from one breath to the next. With `loop`, the last frame repeats the first."""
    chance, elapsed = np.random.default_rng(seed), times - times[0]
    rates = chance.uniform(0.85, 1.15, len(_PERIODS)) / _PERIODS
    breaths = np.concatenate([[0], np.cumsum(np.diff(times) / breath[1:])])
    sizes, depth = np.ones(len(rates)), np.sqrt(_CALM_BREATH / breath)
    if loop and elapsed[-1] > 0:
        # Each wave must fit a whole number of times; one that has to hurry for that shrinks as much.
        fitted = np.maximum(np.round(rates * elapsed[-1]), 1) / elapsed[-1]
        sizes, rates = np.minimum(rates / fitted, 1), fitted
        depth *= min(breaths[-1], 1)
        breaths *= max(round(breaths[-1]), 1) / breaths[-1]
    phases = 2 * np.pi * elapsed[:, None] * rates
    waves = np.concatenate([np.sin(phases) * sizes, np.cos(phases) * sizes], 1)
    drift = Posture(waves @ (chance.uniform(-1, 1, (2 * len(rates), len(_DRIFT))) * _DRIFT * acting.drift / 1.4))
    drift["weight"] *= 2.5
    for name in ("knuckle", "middle", "end"):  # Fingers move together.
        drift[name] = drift["knuckle"][..., :1]
    posture.values += drift.values

    phase = 2 * np.pi * (breaths + chance.uniform())
    filled = depth * acting.breath_depth * DEGREE * np.sin(phase + 0.3 * np.cos(phase))
    posture["swell"] += 1.2 * filled
    posture["shoulder_lift"] += 1.1 * filled[:, None]
    posture["pitch"] += 0.5 * filled
