"""Changes of gesture within a beat: a big one relaxes after a moment, and a long hold tries another for a while."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...geometry import Array
from ...motion import Motion
from ..cues import (
    ROUND_THE_BODY,
    Cue,
    Feeling,
    attitude,
    can_make,
    chosen_gesture,
    in_order_of_habit,
    misfit,
    unhurried,
)
from ..figure import Figure
from ..style import Posture, Style, free_reach
from ._events import events

_SHORTEST_HOLD = 2.5
_RAISED = -0.66  # A wrist's height, in arm lengths from the shoulder.


def phrased(figure: Figure, style: Style, cues: Sequence[Cue], motion: Motion, seed: int, life: float) -> list[Cue]:
    """The cues, each with the gesture that it holds, and between them cues that only change the gesture."""
    times, change, phrases = motion.clock.times, style.acting.gesture_change, []
    runs = [list(run) for _, run in groupby(cues, lambda cue: (cue.feeling, cue.parts))]
    for run, end in zip(runs, [*(run[0].start for run in runs[1:]), np.inf], strict=True):
        held = chosen_gesture(figure, style, run[0].feeling, seed)
        end = min(end, times[-1] - change) if motion.loops else end
        changes = list(_changes(figure, style, run[0], held, times[[0, -1]], end, seed)) if life else []
        current = run[0]
        for start, cue, name in sorted([*((c.start, c, None) for c in run), *changes], key=lambda each: each[0]):
            held = name or held
            current = cue or _change(current, start, change)
            phrases.append(replace(current, gesture=held))
    phrases = unhurried(phrases, style)
    if motion.loops and phrases[-1].gesture != phrases[0].gesture:
        start = max(times[-1] - ROUND_THE_BODY * change, phrases[-1].start)
        phrases.append(_change(phrases[0], start, times[-1] - start))
    return phrases


def _change(cue: Cue, start: float, duration: float) -> Cue:
    return replace(cue, start=start, duration=duration, stroke=None, hand_motions=(), timed=False)


def _changes(
    figure: Figure, style: Style, cue: Cue, held: str | None, seen: Array, end: float, seed: int
) -> Iterator[tuple[float, None, str]]:
    """A gesture that was asked for by name is held, and so are the arms that a user's style sets."""
    feeling, own, change = cue.feeling, style.emotions[cue.feeling.strongest], style.acting.gesture_change
    if cue.gesture or not (own.gestures_below or own.by_way_of):
        return
    restful = _restful(figure, style, feeling, seed) if own.gestures_below else [own.by_way_of]
    free = cue.start + cue.duration + own.life.accent
    if restful and held != restful[0] and _is_big(attitude(style, feeling, held, False)) and free + change < end:
        yield free, None, (held := restful[0])
        free += change
    if not own.gestures_below:
        return
    if not (others := [name for name in restful if name != held and misfit(style, feeling, name) <= 1]):
        return
    every, home = style.emotions[feeling.leading].life.change_every, held or restful[0]
    first = max(free + _SHORTEST_HOLD, seen[0] - 2 * every)
    for event in events(seed, f"{feeling.leading} change", every, first, min(end - _SHORTEST_HOLD, seen[1])):
        stay = max(0.5 * event.room, change + _SHORTEST_HOLD)
        if stay + change < event.room:
            yield event.start, None, others[int(event.dice[0] * len(others))]
            if event.start + stay + _SHORTEST_HOLD < end:
                yield event.start + stay, None, home


def _restful(figure: Figure, style: Style, feeling: Feeling, seed: int) -> list[str]:
    """The emotion's gestures that can be held for long, those that suit its strength first."""
    names = in_order_of_habit(style, feeling, list(style.emotions[feeling.leading].gestures), seed)
    names = [name for name in names if not _is_big(attitude(style, feeling, name, False))]
    return sorted((n for n in names if can_make(figure, style.gestures[n])), key=lambda n: misfit(style, feeling, n))


def _is_big(posture: Posture) -> bool:
    """Whether a hand is held up in the air."""
    return bool(((free_reach(posture)[..., 2] > _RAISED) & (posture["touch"].sum(-1) < 0.5)).any())
