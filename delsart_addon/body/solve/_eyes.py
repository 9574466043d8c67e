"""Where the eyes point: ahead of the head, steady through its nods, and on what a cue watches."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...geometry import DEGREE, Array, X, Z, about, length, rotate, smoothstep, unit, unrotate
from ...motion import Motion
from ..cues import Cue, bearing_of, follow
from ..style import Style

# Times are seconds.
_LEAD = 0.15
_SACCADE = 0.1
_NOD, _SHAKE = 1.0, 0.4  # The eyes hold through a move of the head, up and down or sideways, that is over sooner.
_FIXING, _STILL = 0.25, 10 * DEGREE  # Within this time the eyes prefer where the head moves less than this a second.
_RETURNING = 1.0  # Before the end of a loop.
_REACH = np.radians([[-35, -32], [35, 26]])  # Bearing and rise in the head.
_LETTING_GO = 10 * DEGREE
_AVOIDING = 0.6  # Of `Life.glance_stays`.
_DOWNCAST = 14 * DEGREE
_SEAM = 6 * DEGREE
_BLOCK = 4096


def eye_turns(motion: Motion, cues: Sequence[Cue], style: Style, sockets: Array) -> Array:
    """`[2, T, 3, 3]`: each eye's turn in the head of a solved motion. `sockets` `[2, 3]` are from the head's joint."""
    times, rate = motion.clock.times, motion.clock.rate
    head, lead = motion.pose.rotations["head"], round(_LEAD * rate)
    if length(head[0, :, 1] - head[-1, :, 1]) > _SEAM:  # A body may end as it began while its head does not.
        motion = replace(motion, period=0)
    steady, every = _steady(motion), np.arange(len(times))
    free = _fixed(motion, steady)[_places(motion, every + lead)]
    eyes = motion.pose.positions["head"][:, None] + rotate(head[:, None], sockets)

    def sight_of(cue: Cue) -> Callable[[slice], Array]:
        avoids = cue.look is None and style.emotions[cue.feeling.leading].life.glance_stays >= _AVOIDING
        landed = 0 if cue is cues[0] else int(np.searchsorted(times[:-1], cue.start + cue.duration))

        def sight(frames: slice) -> Array:
            way = unit(free[frames] - np.tan(_DOWNCAST) * avoids * cue.presence * Z)[:, None].repeat(2, 1)
            if cue.watched is not None and not avoids:
                wanted = unit(cue.watched[frames][:, None] - eyes[frames])
                # The eyes do not wait for a head that is on its way.
                facing = _angles(steady[np.maximum(every[frames], landed)])
                off = _angles(unrotate(_turn(facing), wanted.mean(1)))
                beyond = np.maximum(_REACH[0] - off, off - _REACH[1]).max(1)
                way += (wanted - way) * (1 - smoothstep(beyond / _LETTING_GO))[:, None, None]
            return way.reshape(-1, 6)

        return sight

    cues = _in_a_loop(cues, times) if motion.loops else cues
    starts = np.minimum.accumulate([max(cue.start + 0.1 * cue.duration - _LEAD, times[0]) for cue in cues][::-1])[::-1]
    early = [replace(cue, start=start, duration=_SACCADE) for cue, start in zip(cues, starts, strict=True)]
    ways = follow(times, early, [sight_of(cue) for cue in cues]).reshape(-1, 2, 3)
    return _turn(np.clip(_angles(unrotate(head[:, None], ways)), *_REACH)).swapaxes(0, 1)


def _in_a_loop(cues: Sequence[Cue], times: Array) -> list[Cue]:
    opening = (cues[0], *(cue for cue in cues[1:] if cue.start <= times[0]))[-1]
    later = [cue for cue in cues[1:] if times[0] < cue.start < times[-1] - _RETURNING]
    return [opening, *later, *[replace(opening, start=times[-1] - _RETURNING, duration=_RETURNING)] * bool(later)]


def _angles(way: Array) -> Array:
    return np.stack([bearing_of(way), np.arctan2(way[..., 2], length(way[..., :2]))], -1)


def _turn(angles: Array) -> Array:
    return about(Z, angles[..., 0]) @ about(X, angles[..., 1])


def _places(motion: Motion, places: Array) -> Array:
    return places % motion.period if motion.loops else np.clip(places, 0, len(motion.clock) - 1)


def _windows(motion: Motion, values: Array, seconds: float) -> Array:
    """`[T, ..., W]`: the values so long before and after each frame."""
    reach = round(seconds * motion.clock.rate)
    return sliding_window_view(values[_places(motion, np.arange(-reach, len(values) + reach))], 2 * reach + 1, 0)


def _steady(motion: Motion) -> Array:
    """`[T, 3]`: the way that the head faces. A median drops a move there and back, and keeps the edges of a turn."""

    def median(values: Array, seconds: float) -> Array:
        windows = _windows(motion, values, seconds)
        return np.concatenate([np.median(windows[at : at + _BLOCK], -1) for at in range(0, len(values), _BLOCK)])

    ahead = motion.pose.rotations["head"][..., 1]
    rise = median(ahead[:, 2], _NOD)[:, None]
    return unit(median(ahead * (1, 1, 0), _SHAKE)) * np.sqrt(np.maximum(1 - rise**2, 0)) + rise * Z


def _fixed(motion: Motion, way: Array) -> Array:
    """Eyes rest, and jump: they are drawn to the places at which the head is still."""
    around = _windows(motion, way, 1 / motion.clock.rate)
    speed = length(around[..., 2] - around[..., 0]) * motion.clock.rate / 2
    weight = (1 / (1 + (speed / _STILL) ** 2) ** 2)[:, None]
    windows = _windows(motion, way * weight, _FIXING)
    summed = windows @ np.bartlett(windows.shape[-1] + 2)[1:-1]
    return unit(summed / (_windows(motion, weight, _FIXING).sum(-1)))
