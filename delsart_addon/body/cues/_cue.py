"""A beat as the solver takes it. Times are seconds."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from ...geometry import Array
from ..style import UNFELT
from ._target_path import TargetPath


@dataclass(frozen=True, kw_only=True)
class Feeling:
    emotion: str
    strength: float
    blend: tuple[str, float] | None = None
    """A second emotion and its share."""
    gesture: str | None = None
    """The name of the gesture to hold. With None the style chooses."""
    mirror: bool = False

    @property
    def shares(self) -> list[tuple[str, float]]:
        return [(self.emotion, 1 - self.blend[1]), self.blend] if self.blend else [(self.emotion, 1.0)]

    @property
    def strongest(self) -> str:
        return max(self.shares, key=lambda each: each[1])[0]

    @cached_property
    def leading(self) -> str:
        """The emotion that gestures and lives. Below the least strength that shows, that is neutral."""
        return self.strongest if self.strength >= UNFELT else "neutral"


@dataclass(frozen=True, eq=False)
class HandMotion:
    side: int
    angles: Array
    """`[N, 21]`, evenly spread over its seconds."""
    seconds: float


@dataclass(frozen=True, eq=False)
class Cue:
    start: float
    duration: float
    emotion: str
    strength: float
    target: Array | TargetPath | None = None
    """`[T, 3]`, in the frame of the pose."""
    look: Array | TargetPath | None = None
    """What the head is aimed at, whatever is felt."""
    blend: tuple[str, float] | None = None
    gesture: str | None = None
    stroke: str | None = None
    mirror: bool = False
    parts: Collection[str] | None = None
    """Those that it changes. The others stay as the cue before left them."""
    afresh: bool = False
    """Whether the others go back to neutral instead, as they are under the first cue. That closes a loop."""
    hand_motions: tuple[HandMotion, ...] = ()
    timed: bool = True
    """Whether the duration must be kept. If not, arms that have far to go take longer."""

    @cached_property
    def feeling(self) -> Feeling:
        return Feeling(
            emotion=self.emotion, strength=self.strength, blend=self.blend, gesture=self.gesture, mirror=self.mirror
        )

    @property
    def presence(self) -> float:
        """From 0, for a beat that leaves motion as it was, to 1 at a strength of 1 and over."""
        return min(self.strength, 1.0) * sum(share for name, share in self.feeling.shares if name != "neutral")

    @property
    def watched(self) -> Array | TargetPath | None:
        return self.target if self.look is None else self.look

    def changes(self, part: str) -> bool:
        return self.parts is None or part in self.parts
