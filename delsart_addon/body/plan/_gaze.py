"""A head that follows its targets over time."""

from collections.abc import Sequence

import numpy as np

from ...geometry import DEGREE, Array, smoothstep
from ...motion import Motion
from ..style import Acting
from ._line_of_sight import MOST_TURN, bearing_of, rise_of, within_reach, wrapped
from ._transitions import Cue, follow

_LOST_BY = 175 * DEGREE


def gaze(
    motion: Motion, cues: Sequence[Cue], attention: Sequence[float], eyes: Array, facing: Array, acting: Acting
) -> tuple[Array, Array, Array]:
    """The bearing from `facing` and the rise of the line of sight, and how far the character attends to it; all `[T]`.

    A target that passes behind is let go of, so that the head comes round by the front.
    """
    times = motion.clock.times
    sights: dict[int, Array] = {}

    def sight(target: Array | None) -> Array:
        if target is None:
            return np.zeros((1, 3))
        if id(target) not in sights:
            bearing = wrapped(bearing_of(target - eyes) - facing)
            seen = 1 - smoothstep((abs(bearing) - MOST_TURN) / (_LOST_BY - MOST_TURN))
            turn = within_reach(bearing)
            sights[id(target)] = motion.averaged(
                np.stack([turn * seen, rise_of(target - eyes) * seen, seen], -1), acting.reaction
            )
        return sights[id(target)]

    followed = follow(times, cues, [sight(cue.target) for cue in cues])
    followed *= follow(times, cues, [np.full((1, 1), amount) for amount in attention])
    return followed[:, 0], followed[:, 1], followed[:, 2]
