"""All that a performance is asked to be, as the solvers take it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ..skeleton._rotations import Array
from ._posture import Posture
from ._style import Style
from ._timeline import Cue


@dataclass(frozen=True, eq=False)
class Direction:
    times: Array
    rate: float
    """Frames a second."""
    cues: Sequence[Cue]
    style: Style
    parts: Collection[str]
    emote: Callable[[Array, Array], Array] | None = None
    """The hand model: carries emotions `[T, 9]` onto finger angles `[T, 21]`."""
    seed: int = 0
    loop: bool = False
    full_arms: bool = False

    def postures(self) -> list[Posture]:
        return [self.style.posture(cue.emotion, cue.strength, cue.target is not None) for cue in self.cues]
