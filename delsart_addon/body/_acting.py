"""Beats acted on the spot."""

from dataclasses import replace

import numpy as np

from .._errors import DelsartError
from ..skeleton._pose import Pose
from ..skeleton._roles import PARTS
from ..skeleton._rotations import Array
from ._attitude import free_reach
from ._direction import Direction
from ._figure import Figure
from ._fingers import cell_fingers
from ._gaze import gaze
from ._idle import enliven
from ._legs import stance
from ._posture import DEGREE, Posture
from ._sight import facing_of, look
from ._smoothing import Smoother
from ._solver import solve
from ._steps import Steps
from ._still import lay_over
from ._timeline import emotion_weights, follow, follow_postures

_TRAIL = 0.07  # Seconds that a hand lags behind its arm.
_ARC, _BRISK_SWEEP = 0.12, 0.14  # Arm lengths, and radians round the body in that time.
_SETTLING = 0.3  # Seconds from the last footfall until the weight is at rest.


class Acting:
    """Plans the whole performance, then solves any stretch of it. `under` gives the parts that are left out."""

    def __init__(self, figure: Figure, direction: Direction, under: Pose) -> None:
        self._figure, self._under, self._parts = figure, under, direction.parts
        direction = _closed(figure, direction) if direction.loop else direction
        times, cues, postures = direction.times, direction.cues, direction.postures()
        self._posture = posture = follow_postures(times, cues, postures)
        _oppose(posture, follow_postures(times - _TRAIL, cues, postures))
        breath = follow(times, cues, [np.full((1, 1), direction.style.breath(cue.emotion)) for cue in cues])
        enliven(posture, times, breath[:, 0], direction.seed, direction.loop)
        if "legs" in direction.parts:
            self._footing = Steps(figure, times, cues, postures, follows=not direction.loop).walk(posture)
        else:
            posture["weight"] = posture["hips_turn"] = 0
            self._footing = stance(figure, posture, facing_of(under.turn["hips"]))
        smooth = Smoother(direction.rate, (len(times) - 1) * direction.loop)
        look(posture, *gaze(times, cues, [1.0] * len(cues), figure.eyes, self._footing.facing, smooth)[:2])
        self._fingers = _fingers(direction)

    def __getitem__(self, frames: slice) -> Pose:
        posture = Posture(self._posture.values[frames])
        fingers = None if self._fingers is None else self._fingers[frames]
        whole = solve(self._figure, posture, self._footing[frames], fingers)
        if len(self._parts) == len(PARTS):
            return whole
        return lay_over(self._figure, self._under[frames], whole, posture, self._parts, 1.0)


def _closed(figure: Figure, direction: Direction) -> Direction:
    """With a last cue that brings the character back to the first in time for the end."""
    times = direction.times
    begun = [cue for cue in direction.cues[1:] if cue.start <= times[0]]
    opening, later = (
        (direction.cues[0], *begun)[-1],
        [cue for cue in direction.cues[1:] if times[0] < cue.start < times[-1]],
    )
    if not later:
        return replace(direction, cues=[opening])
    duration = direction.style.arrival(opening.emotion)
    for start in np.arange(times[-1] - duration - _TRAIL, later[-1].start, -0.2):
        closed = replace(direction, cues=[opening, *later, replace(opening, start=start, duration=duration)])
        if Steps(figure, times, closed.cues, closed.postures(), follows=False).end + _SETTLING <= times[-1]:
            return closed
    raise DelsartError("The loop has no time to return to its first beat. Add frames after the last beat.")


def _oppose(posture: Posture, earlier: Posture) -> None:
    """The head moves against a rising arm, and each hand trails its arm and swings wide of the body."""
    out, _, up = np.moveaxis(np.tanh(3 * (free_reach(posture) - free_reach(earlier))), -1, 0)
    posture["pitch"] -= 6 * DEGREE * up.mean(1)
    sweep = posture["wrist"][..., 0] - earlier["wrist"][..., 0]
    posture["wrist"][..., 1] += _ARC * sweep**2 / (sweep**2 + _BRISK_SWEEP**2)
    roll = posture["roll"]
    posture["wrist_bend"] += 18 * DEGREE * (out * np.cos(roll) - up * np.sin(roll))
    posture["wrist_side"] -= 12 * DEGREE * up * np.cos(roll)


def _fingers(direction: Direction) -> Array | None:
    if direction.emote is None:
        return None
    weights = emotion_weights(direction.times, direction.cues)
    limp = cell_fingers(direction.style.posture("neutral", 0))[0]
    return np.stack([direction.emote(np.tile(hand, (len(weights), 1)), weights) for hand in limp], 1)
