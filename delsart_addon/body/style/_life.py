"""What an emotion does while a pose is held. docs/life.md says what each number means."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ._acting import ranged


@dataclass(frozen=True)
class Life:
    """Angles are degrees and times are seconds."""

    glance_every: float = ranged(4, 0.5, 60)
    glance: float = ranged(20, 0, 60)
    glance_down: float = ranged(3, -30, 30)
    glance_stays: float = ranged(0.35, 0.05, 0.9)
    head_time: float = ranged(0.55, 0.2, 3)
    settle_every: float = ranged(1.5, 0.3, 60)
    settle: float = ranged(3, 0, 15)
    shift_every: float = ranged(7, 2, 120)
    shift: float = ranged(0.4, 0, 1)
    shift_time: float = ranged(1.1, 0.4, 4)
    fidget_every: float = ranged(6, 1, 120)
    fidget: float = ranged(38, 0, 90)
    accent: float = ranged(1.5, 0, 3600)
    change_every: float = ranged(14, 5, 3600)
    tremble: float = ranged(0, 0, 2)
    heave: float = ranged(1, 0, 5)
    follow_through: float = ranged(1, 0, 2.5)
    strokes: Mapping[str, float] = field(default_factory=dict)
    """The strokes that come of themselves, each with the time from one to the next."""
    listening: Mapping[str, float] = field(default_factory=dict)
    """The same, while there is a target or something to look at."""
