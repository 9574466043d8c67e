"""Loose parts answer what carries them: they drag, overshoot and settle."""

import numpy as np

from ...geometry import Array, Z, about, unrotate
from ...motion import Motion
from ..style import Posture, from_round, to_round

SETTLES_IN = 1.4  # Seconds.
_TRUNK, _HEAD, _ARM = 1.5, 1.9, 1.25  # Swings a second.
_DAMPING = 0.42
_MOST_LAG = 0.12


def _lag(path: Array, motion: Motion, swings: float) -> Array:
    """How far a mass on a damped spring trails a path `[T, ...]`. A frame hears only the last `SETTLES_IN`."""
    rate = motion.clock.rate
    seconds, pace = np.arange(int(SETTLES_IN * rate) + 1) / rate, 2 * np.pi * swings
    ringing = pace * np.sqrt(1 - _DAMPING**2)
    response = np.exp(-_DAMPING * pace * seconds) * np.sin(ringing * seconds) * (1 - (seconds / SETTLES_IN) ** 2)
    kernel = np.convolve(-response * rate / ringing, [1, -2, 1])[1:]
    places = np.arange(1 - len(kernel), len(path))
    padded = path[places % motion.period if motion.loops else np.maximum(places, 0)]
    lag = np.lib.stride_tricks.sliding_window_view(padded, len(kernel), axis=0) @ kernel[::-1]
    return _MOST_LAG * np.tanh(lag / _MOST_LAG)


def add_follow_through(posture: Posture, pelvis: Array, facing: Array, motion: Motion, looseness: Array) -> None:
    """`pelvis` `[T, 3]` is its path over the floor, and `looseness` `[T]` is the emotion's."""
    stance, loose = about(Z, facing), looseness[:, None]
    side, ahead, _ = (loose * unrotate(stance, _lag(pelvis, motion, _TRUNK))).T
    turning = looseness * _lag(facing - posture["hips_turn"], motion, _TRUNK)
    lean = posture["lean"] + 0.5 * posture["bend"]
    posture["side"] += 1.3 * side
    posture["bend"] += 1.3 * ahead + 0.5 * looseness * _lag(lean, motion, _TRUNK)
    posture["twist"] -= 0.6 * turning

    right, forward, _ = (loose * unrotate(stance, _lag(pelvis, motion, _HEAD))).T
    posture["tilt"] += 0.9 * right
    posture["pitch"] += 0.35 * looseness * _lag(posture["pitch"] - lean, motion, _HEAD) - 0.9 * forward

    carried = unrotate(stance, _lag(pelvis, motion, _ARM))[:, None] * [[-1, 1, 0], [1, 1, 0]]
    carried[..., 1] += 0.4 * turning[:, None] * (-1, 1) - 0.5 * _lag(lean, motion, _ARM)[:, None]
    own = posture["wrist"] + 0.3 * loose[..., None] * _lag(posture["wrist"], motion, _TRUNK)
    posture["wrist"] = to_round(from_round(own) + 0.9 * loose[..., None] * carried)
