"""All that a performance is asked to be, as the planners take it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ...geometry import Array
from ..cues import Cue, emotion_weights
from ..style import Posture, Style, cell_fingers

Transfer = Callable[[Array, Array], Array]
"""A hand model at work: it puts emotions `[T, 9]` on finger angles `[T, 21]`."""


@dataclass(frozen=True, eq=False)
class Direction:
    cues: Sequence[Cue]
    style: Style
    parts: Collection[str]
    finger_motion: Transfer | None = None
    """For fingers that keep their own motion."""
    finger_pose: Transfer | None = None
    """For fingers that are posed. With None they take the style's cells."""
    seed: int = 0
    full_arms: bool = False

    def postures(self) -> list[Posture]:
        return [self.style.posture(cue.emotion, cue.strength, cue.target is not None) for cue in self.cues]

    def posed_fingers(self, times: Array) -> Array | None:
        """`[T, 2, 21]`: a limp hand with the emotions of the hand model, if there is one."""
        if self.finger_pose is None:
            return None
        weights = emotion_weights(times, self.cues)
        limp = cell_fingers(self.style.posture("neutral", 0))[0]
        return np.stack([self.finger_pose(np.tile(hand, (len(weights), 1)), weights) for hand in limp], 1)
