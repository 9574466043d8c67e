"""Beats in time, and how one gives way to the next by Delsarte's laws of motion. Times are seconds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...common import EMOTIONS, FULL_STRENGTH
from ...geometry import Array, smoothstep
from ..style import FIELDS, TOUCHES, Acting, Posture, per_column
from ._cue import Cue

# Succession: the share of a transition at which each field sets off. Each then takes `_SPAN` of it.
_SETS_OFF = {"torso": 0.0, "legs": 0.0, "head": 0.05, "carriage": 0.1, "arms": 0.1, "hands": 0.2}
_OWN_START = {"shoulder_lift": 0.05, "shoulder_forward": 0.05, "roll": 0.15, "wrist_bend": 0.15, "wrist_side": 0.15}
_SPAN = 0.8
_STARTS = per_column([_OWN_START.get(name, _SETS_OFF[field.region]) for name, field in FIELDS.items()])
# Retroaction: trunk and head first give a little the other way.
_RECOIL = per_column([name in ("pitch", "neck", "bend", "swell", "lean") for name in FIELDS])
_RECOIL_SPAN = 0.36
_AT_THE_BACK = np.array([name.startswith("back-") for name in TOUCHES], float)


def hump(share: Array) -> Array:
    """From 0 up to 1 and down again."""
    return np.sin(np.pi * np.clip(share, 0, 1)) ** 2


def follow(
    times: Array,
    cues: Sequence[Cue],
    values: Sequence[Array | Callable[[slice], Array]],
    starts: Array | float = 0.1,
    recoil: Array | float = 0.0,
) -> Array:
    """`[T, W]`: each cue's value, `[1, W]` or `[T, W]`, taking over in turn. The first holds from the start.

    A cue that interrupts another sets off from wherever that one has got to. A value may be a function, which is
    asked only for the frames in which it counts.
    """

    def during(value: Array | Callable[[slice], Array], first: int, last: int) -> Array:
        frames = slice(first, max(first, last))
        return value(frames) if callable(value) else value if len(value) == 1 else value[frames]

    result = np.empty((len(times), during(values[0], 0, 1).shape[-1]))
    held, settled = values[0], 0
    for cue, value in zip(cues[1:], values[1:], strict=True):
        first, last = np.searchsorted(times, [cue.start, cue.start + cue.duration])
        result[settled:last] = during(held, settled, last)
        held, settled = value, last
        share = (times[first:last, None] - cue.start) / max(cue.duration, 1e-9)
        taken = smoothstep((share - starts) / _SPAN) - recoil * hump(share / _RECOIL_SPAN)
        result[first:last] += (during(held, first, last) - result[first:last]) * taken
    result[settled:] = during(held, settled, len(times))
    return result


def follow_number(times: Array, cues: Sequence[Cue], number_of: Callable[[Cue], float]) -> Array:
    """`[T]`."""
    return follow(times, cues, [np.full((1, 1), float(number_of(cue))) for cue in cues])[:, 0]


def follow_postures(times: Array, cues: Sequence[Cue], postures: Sequence[Posture], acting: Acting) -> Posture:
    legs = [(cues[0], postures[0])]
    ends = [*(cue.start for cue in cues[2:]), np.inf]
    for cue, end, (before, after) in zip(cues[1:], ends, pairwise(postures), strict=False):
        if (passing := _passing(before, after)) is not None and cue.start + 0.62 * cue.duration < end:
            legs.append((replace(cue, duration=0.62 * cue.duration), passing))
            cue = replace(cue, start=cue.start + 0.3 * cue.duration, duration=0.7 * cue.duration)
        legs.append((cue, after))
    cues, values = [cue for cue, _ in legs], [posture.values for _, posture in legs]
    return Posture(follow(times, cues, values, _STARTS, acting.recoil * _RECOIL))


def _passing(one: Posture, other: Posture) -> Posture | None:
    """Between the small of the back and anywhere high, a hand passes low by the side."""
    behind = [each["touch"][0] @ _AT_THE_BACK > 0.5 for each in (one, other)]
    sides = (behind[0] != behind[1]) & (np.maximum(one["wrist"], other["wrist"])[0, :, 2] > -0.45)
    if not sides.any():
        return None
    passing = Posture((one.values + other.values) / 2)
    passing["touch"][0, sides], passing["wrist"][0, sides], passing["elbow"][0, sides] = 0, (1.15, 0.56, -0.72), 0.4
    return passing


def emotion_weights(times: Array, cues: Sequence[Cue]) -> Array:
    """`[T, 9]`: how much of each emotion has reached the fingers."""
    weights = np.zeros((len(cues), 1, len(EMOTIONS)))
    for own, cue in zip(weights, cues, strict=True):
        for name, share in cue.feeling.shares:
            own[0, EMOTIONS.index(name)] += share * cue.strength / FULL_STRENGTH
    return follow(times, cues, list(weights), _SETS_OFF["hands"])
