"""Which beats have a say in which stretch of time. Times are seconds, and beats are in order."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..beats import Beat
from ..cues import held_and_stroke
from ..style import Style

_SLOWEST_ARRIVAL = 1.4  # Arms that go round the body take their time.
_LONGEST_MOTION = 20.0  # Of a stroke or a hand.


@dataclass(frozen=True, eq=False)
class Score:
    beats: Sequence[Beat]
    style: Style
    rate: float

    def reach(self, edited: Sequence[Beat]) -> tuple[float, float]:
        """From the first of some beats, which need not be among its own, until a later one has taken over whole."""
        frames = [beat.frame for beat in edited]
        start = -np.inf if min(frames) <= self.beats[0].frame else min(frames) / self.rate
        later = range(bisect_right(self.beats, max(frames), key=_frame), len(self.beats))
        successor = next((self.beats[number] for number in later if self._starts_afresh(number)), None)
        return start, max(self._arrival(successor), *map(self._end, edited)) if successor else np.inf

    def heard(self, start: float, end: float) -> list[Beat]:
        """Enough of them to plan a stretch. The first is among them: mild feelings stand as it does."""
        first, last = (bisect_left(self.beats, each * self.rate, key=_frame) for each in (start, end))
        recent = bisect_left(self.beats, (start - _LONGEST_MOTION) * self.rate, key=_frame)
        first = next((number for number in range(recent, first) if self._end(self.beats[number]) >= start), first) - 1
        while first > 0 and not (self._starts_afresh(first) and self._arrival(self.beats[first]) < start):
            first -= 1
        return [self.beats[0], *self.beats[max(first - 1, 1) : last + 1]]

    def _starts_afresh(self, number: int) -> bool:
        """A beat for some parts leaves the rest as they were, and a nod does not end a feeling."""
        moods = {(b.emotion, b.strength, b.blend, b.mirror) for b in self.beats[max(number - 1, 0) : number + 1]}
        return self.beats[number].parts is None and len(moods) > 1

    def _arrival(self, beat: Beat) -> float:
        usual = max(self.style.arrival(beat.emotion), _SLOWEST_ARRIVAL)
        return beat.frame / self.rate + (usual if beat.transition is None else max(beat.transition / self.rate, 0.5))

    def _end(self, beat: Beat) -> float:
        """Of all that it does once."""
        stroke = held_and_stroke(self.style, beat.gesture)[1]
        seconds = _LONGEST_MOTION if beat.hand_motion else self.style.gestures[stroke].seconds if stroke else 0
        return max(self._arrival(beat), beat.frame / self.rate + seconds)


def _frame(beat: Beat) -> float:
    return beat.frame
