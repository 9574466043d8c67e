"""What an emotion does to a hand whatever the hand is doing, learnt from takes and applied to other motion."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geometry import Array, product
from ..motion import loop_period, resampled, rms, smoothed
from ..skeleton import FLEX
from ._pca import PoseSpace
from ._take import HIGH, LOW, POSE, WRIST, Take

_ACCENT_SECONDS = 0.1  # Detail briefer than about this is a movement's attack.
_TREMOR_SECONDS, _TREMOR_HERTZ, _MOST_TREMOR = 0.04, (6.1, 8.3), np.radians(2)
_QUIET = np.radians(4)  # A component that moves less than this says little about gain.
# From the sines and cosines of a tremor's two waves to the angles. Each finger lags the one before.
_TREMOR_WAVES, _LAGS = np.zeros((4, POSE.stop)), np.outer((0.9, 2.1), range(5))
_TREMOR_WAVES[:, FLEX] = np.vstack([np.cos(_LAGS), np.sin(_LAGS)])[..., None]


@dataclass(frozen=True, eq=False)
class Stirring:
    """What any emotion works on, in a stretch of a hand's motion."""

    movement: Array
    """About the mean of the whole motion."""
    accents: Array
    phase: Array
    """From 0 to 1 over the whole motion, which lasts `seconds`."""
    seconds: float

    @classmethod
    def of(cls, poses: Array, fps: float, during: slice) -> "Stirring":
        count, sigma = len(poses), _ACCENT_SECONDS * fps
        (first, last, _), reach = during.indices(count), int(3 * sigma) + 2
        start, end = max(first - reach, 0), min(last + reach, count)
        closed = (start == 0 or end == count) and loop_period(poses[..., None]) == count - 1
        start, end = (0, count) if closed else (start, end)
        slow, own = smoothed(poses[start:end], sigma, closed=closed)[first - start : last - start], poses[during]
        return cls(own - poses.mean(0), own - slow, np.arange(first, last) / max(count - 1, 1), (count - 1) / fps)

    def change(self, emotions: Sequence["EmotionTransfer"], weights: Array) -> Array:
        """What some emotions add, at weights `[T, E]`."""
        width = self.movement.shape[1]
        change = product(weights, np.array([each.shift[:width] for each in emotions]))
        sharpness, tremor = product(weights, np.array([(each.sharpness, each.tremor) for each in emotions])).T
        change += sharpness[:, None] * self.accents
        for emotion, weight in zip(emotions, weights.T, strict=True):
            felt = np.flatnonzero(weight)
            change[felt] += weight[felt, None] * product(self.movement[felt], emotion.gain[:width, :width])
        if self.seconds and len(felt := np.flatnonzero(tremor)):
            turns = 2 * np.pi * self.phase[felt, None] * np.round(np.multiply(_TREMOR_HERTZ, self.seconds))
            waves = np.hstack([np.sin(turns), np.cos(turns)])
            change[felt] += tremor[felt, None] * product(waves, _TREMOR_WAVES[:, :width])
        return change


@dataclass(frozen=True, eq=False)
class EmotionTransfer:
    shift: Array
    """`[23]`: of the mean pose."""
    gain: Array
    """`[23, 23]`: `movement @ gain` is what each component's gain adds to movement about the mean."""
    tempo: float
    sharpness: float
    """Above 0 movements snap, below it they glide."""
    tremor: float
    """In radians RMS."""
    source: str
    """Where it was learnt, to follow "carried over from"."""

    def change(self, poses: Array, fps: float) -> Array:
        """What the emotion at full strength adds to poses `[T, 21]` or `[T, 23]`. A closed loop stays closed."""
        return Stirring.of(poses, fps, slice(None)).change([self], np.ones((len(poses), 1)))

    def applied_to(self, take: Take) -> Take:
        seconds, values = take.seconds / self.tempo, take.values.copy()
        values[:, POSE] += self.change(values[:, POSE], (len(values) - 1) / seconds)
        return replace(take, values=np.clip(values, LOW, HIGH), seconds=seconds)


def learn_transfer(
    space: PoseSpace, pairs: Sequence[tuple[Take, Take]], source: str, *, same_motion: bool
) -> EmotionTransfer:
    """From pairs of a neutral and an emotional take. Only takes of the same motion can be timed against each other."""
    shifts, spreads, tempos, sharpness, tremors = [], [], [], [], []
    for neutral, emotional in pairs:
        calm, moved = neutral.values[:, POSE], emotional.values[:, POSE].copy()
        if not (neutral.has_wrist and emotional.has_wrist):
            moved[:, WRIST] = resampled(calm[:, WRIST], len(moved))
        shifts.append(moved.mean(0) - calm.mean(0))
        spreads.append([space.scores(poses).var(0) for poses in (calm, moved)])
        tempo = neutral.seconds / emotional.seconds if same_motion else _pace(emotional) / _pace(neutral)
        tempos.append(np.log(tempo))
        sharpness.append(_attack(moved, emotional.fps / tempo) / _attack(calm, neutral.fps) - 1)
        tremors.append(_unrest(emotional) ** 2 - _unrest(neutral) ** 2)
    before, after = np.mean(spreads, axis=0) + _QUIET**2
    gains = np.clip(np.sqrt(after / before), 0.3, 2.0)
    tremor = float(np.sqrt(np.clip(np.median(tremors), 0, _MOST_TREMOR**2)))
    return EmotionTransfer(
        shift=np.mean(shifts, axis=0),
        gain=space.basis.T @ ((gains - 1)[:, None] * space.basis),
        tempo=float(np.clip(np.exp(np.mean(tempos)), 1 / 3, 3)),
        sharpness=float(np.clip(np.mean(sharpness), -0.8, 0.8)),
        tremor=tremor if tremor > _MOST_TREMOR / 8 else 0.0,
        source=source,
    )


def _pace(take: Take) -> float:
    """Speed for its size."""
    poses = smoothed(take.values[:, POSE], _ACCENT_SECONDS * take.fps)
    return (rms(np.diff(poses, axis=0)) * take.fps + 0.03) / (rms(poses - poses.mean(0)) + 0.01)


def _attack(poses: Array, fps: float) -> float:
    return (rms(poses - smoothed(poses, _ACCENT_SECONDS * fps)) + 1e-3) / (rms(poses - poses.mean(0)) + 1e-2)


def _unrest(take: Take) -> float:
    """The quick movement that goes on even in a take's stiller moments."""
    flexes = take.values[:, FLEX.ravel()]
    quick = ((flexes - smoothed(flexes, _TREMOR_SECONDS * take.fps)) ** 2).mean(1)
    return float(np.sqrt(np.percentile(quick, 25)))
