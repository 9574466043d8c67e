"""A performance's plan, kept up with its beats a stretch at a time."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from ...geometry import Array
from ...motion import Motion
from ...skeleton import SIDES
from ..beats import Beat
from ..contacts import hold_hands
from ..figure import Figure
from ..gait import Gait
from ..plan import Direction, Plan, SourceCurves, plan_on_the_spot, plan_over_motion
from ..style import Style
from ._fingerprint import fingerprint
from ._reach import Score

# Seconds.
# At each end of a stretch, its filters miss what lies outside. On the spot they mostly look back.
_MARGINS, _MARGINS_ON_THE_SPOT = (1.3, 1.3), (1.6, 0.5)
# An edit is felt a little before its beat, and rings on after the next.
_SLACK, _SLACK_ON_THE_SPOT = (0.9, 0.6), (0.6, 1.6)
_SAME = 1e-6

Director = Callable[[Sequence[Beat], slice], Direction]
"""For some beats, over some of the frames."""


class Replanned(NamedTuple):
    first: int
    """Where the plan begins, among all the frames."""
    plan: Plan
    direction: Direction
    motion: Motion
    changed: Array
    """The places among all the frames at which the plan is not as it was."""


class Replanner:
    """With a `gait`, `curves` and `contacts` `[T, 2]` it plans over the motion, and otherwise on the spot."""

    def __init__(
        self,
        figure: Figure,
        motion: Motion,
        plan: Plan,
        gait: Gait | None,
        curves: SourceCurves | None,
        contacts: Array | None,
    ) -> None:
        self._figure, self._motion, self._gait, self._curves = figure, motion, gait, curves
        self._held = None if contacts is None else hold_hands(figure, motion, contacts, _arms_in(plan.parts))
        self._prints, self._footing = fingerprint(plan), plan.footing

    def after_edit(
        self,
        beats: Sequence[Beat],
        before: Sequence[Beat],
        edited: Sequence[Beat],
        style: Style,
        direct: Director,
        rim: int,
    ) -> Replanned:
        """`edited` has the beats that are in only one of the lists. The plan holds for `rim` frames round the changes.

        How far an edit reaches is a guess, as feet remember. The stretch grows until its ends are planned as they were.
        """
        clock, slack = self._motion.clock, _SLACK if self._gait else _SLACK_ON_THE_SPOT
        score = Score(beats, style, clock.rate)
        starts, ends = zip(score.reach(edited), Score(before, style, clock.rate).reach(edited), strict=True)
        lead, tail = (int(each * clock.rate) + 1 for each in (_MARGINS if self._gait else _MARGINS_ON_THE_SPOT))
        slacks = np.array(slack)
        # On the spot, all of a loop is fitted to its length, and the first beat sets the stance of later ones.
        while self._gait or not (self._motion.loops or min(starts) == -np.inf):
            first, last = np.searchsorted(clock.times, [min(starts) - slacks[0], max(ends) + slacks[1]])
            first, last = self._at_rest(max(first - rim - lead, 0)), min(last + rim + tail, len(clock))
            cut = np.array([first > 0, last < len(clock)])
            if not cut.any() or (self._motion.loops and not cut.all()):
                break
            frames, trusted = slice(first, last), slice(lead * cut[0], last - first - tail * cut[1])
            direction = direct(score.heard(clock.times[first], clock.times[last - 1]), frames)
            plan, motion = self._planned(direction, frames)
            prints = fingerprint(plan)
            differs = abs(prints - self._prints[frames])[trusted].max(1) > _SAME
            spills = cut & [differs[:rim].any(), differs[-rim:].any()]
            if not spills.any():
                return self._kept(
                    Replanned(first, plan, direction, motion, np.flatnonzero(differs) + first + trusted.start), prints
                )
            slacks[spills] *= 4
        return self.whole(beats, direct)

    def whole(self, beats: Sequence[Beat], direct: Director) -> Replanned:
        frames = slice(0, len(self._motion.clock))
        direction = direct(beats, frames)
        plan, motion = self._planned(direction, frames)
        prints = fingerprint(plan)
        changed = np.flatnonzero((abs(prints - self._prints) > _SAME).any(1))
        return self._kept(Replanned(0, plan, direction, motion, changed), prints)

    def _at_rest(self, place: int) -> int:
        """The nearest before it at which no step is under way."""
        while self._footing and place and self._footing.stepping[place - 1 : place + 2].any():
            place -= 1
        return place

    def _planned(self, direction: Direction, frames: slice) -> tuple[Plan, Motion]:
        count = frames.stop - frames.start
        is_whole = count == len(self._motion.clock)
        motion = self._motion if is_whole else self._motion.during(frames)
        if self._gait is None or self._curves is None:
            stood = self._footing[frames] if self._footing and frames.start else None
            return plan_on_the_spot(self._figure, direction, motion, stood), motion
        gait = self._gait if is_whole else self._gait.during(frames)
        contacts = self._held[frames] if self._held else np.zeros((count, 2), int)
        return plan_over_motion(self._figure, direction, motion, gait, None, contacts, (self._curves, frames)), motion

    def _kept(self, new: Replanned, prints: Array) -> Replanned:
        self._prints[new.changed] = prints[new.changed - new.first]
        if self._footing and new.plan.footing:
            for name, values in vars(self._footing).items():
                values[new.changed] = getattr(new.plan.footing, name)[new.changed - new.first]
        return new


def _arms_in(parts: Collection[str]) -> Array:
    return np.array([f"{side}_arm" in parts for side in SIDES])
