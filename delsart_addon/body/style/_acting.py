"""How a style moves, whatever the emotion. docs/styles.md says what each number means."""

from dataclasses import dataclass, field
from typing import Any


def _number(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Acting:
    """Angles are degrees and times are seconds. The defaults serve a style file that has no `[acting]`."""

    hip_drop: float = _number(9, 0, 20)
    counter_tilt: float = _number(1.7, 0, 3)
    counter_twist: float = _number(0.6, 0, 1.5)
    recoil: float = _number(0.2, 0, 0.6)
    opposition: float = _number(6, 0, 20)
    hand_trail: float = _number(0.07, 0, 0.3)
    hand_arc: float = _number(0.12, 0, 0.3)
    wrist_drag: float = _number(18, 0, 45)
    step_lift: float = _number(0.04, 0.01, 0.15)
    step_knee: float = _number(14, 0, 40)
    reaction: float = _number(0.1, 0, 0.5)
    trunk_follow: float = _number(0.3, 0, 0.6)
    breath_depth: float = _number(1, 0, 4)
    drift: float = _number(0.4, 0, 2)
