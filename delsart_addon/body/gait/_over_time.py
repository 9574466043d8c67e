"""An emotion's movement over time, as the beats take over from each other."""

from collections.abc import Sequence

from ...geometry import Array
from ..cues import Cue, cues_of, follow
from ..style import MovementCurves, Style


def movement_over(times: Array, cues: Sequence[Cue], style: Style) -> MovementCurves:
    """It is the whole body's, so it follows the cues that change the torso."""
    cues = cues_of(cues, "torso")
    blended = [[share * style.movement(name, cue.strength) for name, share in cue.feeling.shares] for cue in cues]
    return MovementCurves(follow(times, cues, [sum(rest, first) for first, *rest in blended]))
