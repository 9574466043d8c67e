"""An emotion's movement over time, as the beats take over from each other."""

from collections.abc import Sequence

from ...geometry import Array
from ..cues import Cue, follow
from ..style import MovementCurves, Style


def movement_over(times: Array, cues: Sequence[Cue], style: Style) -> MovementCurves:
    return MovementCurves(follow(times, cues, [style.movement(cue.emotion, cue.strength) for cue in cues]))
