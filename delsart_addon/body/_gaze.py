"""A head that follows its targets over time."""

from collections.abc import Sequence

import numpy as np

from ..skeleton._easing import smoothstep
from ..skeleton._rotations import Array
from ._posture import DEGREE
from ._sight import bearing_of, rise_of, wrapped
from ._smoothing import Smoother
from ._timeline import Cue, follow

_MOST_TURN = 85 * DEGREE  # Of neck and trunk together.
_LOST_FROM, _LOST_BY = 110 * DEGREE, 175 * DEGREE
_REACTION = 0.1


def gaze(
    times: Array, cues: Sequence[Cue], attention: Sequence[float], eyes: Array, facing: Array, smooth: Smoother
) -> tuple[Array, Array, Array]:
    """The bearing from `facing` and the rise of the line of sight, and how far the character attends to it; all `[T]`.

    A target that passes behind is let go of, so that the head comes round by the front.
    """
    sights: dict[int, Array] = {}

    def sight(target: Array | None) -> Array:
        if target is None:
            return np.zeros((1, 3))
        if id(target) not in sights:
            bearing = wrapped(bearing_of(target - eyes) - facing)
            seen = 1 - smoothstep((abs(bearing) - _LOST_FROM) / (_LOST_BY - _LOST_FROM))
            turn = np.clip(bearing, -_MOST_TURN, _MOST_TURN)
            sights[id(target)] = smooth(np.stack([turn * seen, rise_of(target - eyes) * seen, seen], -1), _REACTION)
        return sights[id(target)]

    followed = follow(times, cues, [sight(cue.target) for cue in cues])
    followed *= follow(times, cues, [np.full((1, 1), amount) for amount in attention])
    return followed[:, 0], followed[:, 1], followed[:, 2]
