"""A reference take moved toward others, in pose and in time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geometry import Array
from ..motion import EVEN, Warp, align, at_phase, resampled
from ._cycles import with_cycles_of
from ._take import FINGERS, HIGH, LOW, POSE, WRIST, Take

_CLEARLY_BETTER = 0.8
_SEAM_SECONDS = 0.4


@dataclass(frozen=True, eq=False)
class Variant:
    """A take, and how its clock runs against the reference's."""

    take: Take
    warp: Warp = EVEN
    note: str = ""
    """What the user should know when it is used."""


def matched(reference: Take, take: Take) -> Variant:
    columns = POSE if reference.has_wrist and take.has_wrist else FINGERS

    def warp_of(other: Take) -> Warp:
        return align(reference.values[:, columns], other.values[:, columns], max(reference.seconds, other.seconds))

    warp, recut = warp_of(take), with_cycles_of(reference, take)
    # Counting cycles is easily fooled by free movement, so the count is trusted only if the takes then fit better.
    if recut is not None and (better := warp_of(recut)).misfit < _CLEARLY_BETTER * warp.misfit:
        done = "shortened" if recut.seconds < take.seconds else "repeated"
        return Variant(recut, better, f"{take.name} was {done} to as many cycles as {reference.name} has.")
    return Variant(take, warp)


class Blend:
    """The paper's equation 4, `neutral + S × (emotional − neutral)`, at matching moments and on a blended clock.

    Projection is linear, so blending the projected takes is the same as blending their scores.
    """

    def __init__(self, reference: Take, variants: Sequence[tuple[Variant, float]] = ()) -> None:
        self._reference, self._variants = reference, variants
        self.has_wrist = reference.has_wrist
        self._grid = np.linspace(0, 1, max((len(variant.warp.phases) for variant, _ in variants), default=2))
        total = max(1.0, sum(weight for _, weight in variants))
        pace = np.ones(len(self._grid) - 1)
        for variant, weight in variants:
            steps = np.diff(resampled(variant.warp.phases[:, None], len(self._grid))[:, 0]) * len(pace)
            pace += weight / total * (steps * variant.take.seconds / reference.seconds - 1)
        if total > 1:  # Past the take, the tempo as a whole goes on changing by ratio, so it can never run backward.
            pace *= pace.mean() ** (total - 1)
        self.seconds = float(pace.mean()) * reference.seconds
        self._clock = np.append(0, pace.cumsum()) / pace.sum()

    def at(self, phase: Array) -> Array:
        """A take's columns `[T, 27]` at phases from 0 to 1 of the blend's own duration."""
        moments = np.interp(phase, self._clock, self._grid)
        base = at_phase(self._reference.values, moments)
        values = base.copy()
        for variant, weight in self._variants:
            change = at_phase(variant.take.values, variant.warp(moments)) - base
            change[:, WRIST] *= variant.take.has_wrist
            values += weight * change
        return np.clip(values, LOW, HIGH)

    def looped_at(self, cycles: Array) -> Array:
        """As `at`, repeating. Near the seam both ends bend to meet, in pose and in speed."""
        phase, width = cycles % 1, min(0.25, _SEAM_SECONDS / self.seconds)
        step = width / 10
        start, after_start, before_end, end = self.at(np.array([0, step, 1 - step, 1]))
        gap, kink = end - start, (end - before_end - after_start + start) / step
        near = np.minimum(np.minimum(phase, 1 - phase) / width, 1)[:, None]
        toward = np.where(phase < 0.5, 1, -1)[:, None]
        bend = (1 - near) ** 2 * (toward * (1 + 2 * near) * gap + near * width * kink) / 2
        return np.clip(self.at(phase) + bend, LOW, HIGH)


def averaged(takes: Sequence[Take], *, aligned: bool) -> Take:
    """Several takes of one label as one, built on the take of middling length."""
    if len(takes) == 1:
        return takes[0]
    fullest = sorted([take for take in takes if take.has_wrist] or takes, key=lambda take: take.seconds)
    reference = fullest[len(fullest) // 2]
    variants = [matched(reference, take) if aligned else Variant(take) for take in takes if take is not reference]
    blend = Blend(reference, [(variant, 1 / len(takes)) for variant in variants])
    return replace(reference, values=blend.at(np.linspace(0, 1, len(reference.values))), seconds=blend.seconds)
