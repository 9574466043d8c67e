"""A beat: a change of emotion at a frame."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...common import LAST_FRAME, MAX_FRAMES, DelsartError, checked_emotion, checked_number, checked_strength


@dataclass(frozen=True)
class Beat:
    """From `frame` on, the character changes to this emotion. The first beat holds from the start."""

    frame: float
    emotion: str
    strength: float
    target: Any = None
    """An object or its name, a pose bone, or a position in the world."""
    transition: float | None = None
    """The frames that the change takes. By default the emotion decides."""
    bone: str | None = None
    """A bone of the target to look at."""

    def __post_init__(self) -> None:
        checked = {
            "frame": checked_number("A beat's frame", self.frame, -LAST_FRAME, LAST_FRAME),
            "emotion": checked_emotion(self.emotion),
            "strength": checked_strength(self.strength),
        }
        if self.transition is not None:
            checked["transition"] = checked_number("A beat's transition", self.transition, 0, MAX_FRAMES)
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def checked_beats(beats: Iterable[Beat]) -> list[Beat]:
    """In order of their frames."""
    beats = list(beats)
    if not beats or not all(isinstance(beat, Beat) for beat in beats):
        raise DelsartError("A performance needs a list of one or more beats. Add a beat.")
    beats.sort(key=lambda beat: beat.frame)
    for beat, following in zip(beats, beats[1:], strict=False):
        if beat.frame == following.frame:
            raise DelsartError(f"Two beats are on frame {beat.frame:g}. Move or remove one.")
    return beats
