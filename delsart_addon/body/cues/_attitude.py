"""The pose that a feeling is held in: a posture that follows strength, and a gesture that is taken whole."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...common import EMOTIONS
from ..figure import Figure, touches_in
from ..style import ARM_COLUMNS, UNFELT, Gesture, Posture, Style


@dataclass(frozen=True, kw_only=True)
class Feeling:
    emotion: str
    strength: float
    blend: tuple[str, float] | None = None
    """A second emotion and its share."""
    gesture: str | None = None
    """A gesture or a stroke, by name. With None the style chooses."""
    mirror: bool = False

    @property
    def shares(self) -> list[tuple[str, float]]:
        return [(self.emotion, 1 - self.blend[1]), self.blend] if self.blend else [(self.emotion, 1.0)]

    @property
    def leading(self) -> str:
        """The emotion that gestures and lives. Below the least strength that shows, that is neutral."""
        return max(self.shares, key=lambda each: each[1])[0] if self.strength >= UNFELT else "neutral"


def can_make(figure: Figure, gesture: Gesture) -> bool:
    return all(touch.fits for _, touch, _ in touches_in(figure, gesture.touches))


def chosen_gesture(figure: Figure, style: Style, feeling: Feeling, seed: int | None) -> str | None:
    """The gesture that is held, or None for the arms' own cells. A seed picks among those that suit."""
    if feeling.gesture and not style.gesture(feeling.gesture).timing:
        return style.gesture_name(feeling.gesture)
    emotion = max(feeling.shares, key=lambda each: each[1])[0]
    below = style.emotions[emotion].gestures_below
    if not below or (feeling.strength >= below and not seed):
        return None
    names = style.suiting(feeling.leading, feeling.strength)
    if seed:
        # One order for all strengths, so that a character keeps its habit while the feeling grows.
        every = list(style.emotions[feeling.leading].gestures)
        order = np.random.default_rng([seed, EMOTIONS.index(feeling.leading)]).permutation(len(every))
        names.sort(key=lambda name: order[every.index(name)])
    return next((name for name in names if can_make(figure, style.gestures[name])), None if not names else "hanging")


def attitude(
    style: Style,
    feeling: Feeling,
    gesture: str | None,
    has_target: bool,
    cells: Mapping[str, str] | None = None,
    seed: int | None = None,
) -> Posture:
    """With the `gesture` that was chosen. `seed` varies it a little."""
    each = [(style.posture(name, feeling.strength, has_target, cells, seed), share) for name, share in feeling.shares]
    posture = Posture(np.sum([share * one.values for one, share in each], 0))
    if gesture:
        posture = style.with_gesture(posture, style.gestures[gesture], seed)
    elif feeling.blend and style.emotions[feeling.leading].gestures_below:  # Half of two gestures is none.
        posture.values[:, ARM_COLUMNS] = max(each, key=lambda one: one[1])[0].values[:, ARM_COLUMNS]
    return posture.mirrored() if feeling.mirror else posture


def still_attitude(
    figure: Figure, style: Style, feeling: Feeling, has_target: bool, cells: Mapping[str, str] | None, seed: int | None
) -> Posture:
    """A stroke is shown at its height. Arms that `cells` holds in a cell take a gesture only by name."""
    named = style.gesture(feeling.gesture) if feeling.gesture else None
    chooses = "arms" not in (cells or {}) or (named and not named.timing)
    gesture = chosen_gesture(figure, style, feeling, seed) if chooses else None
    posture = attitude(style, feeling, gesture, has_target, cells, seed)
    if named and named.timing:
        return Posture((named.mirrored if feeling.mirror else named).applied(posture.values))
    return posture
