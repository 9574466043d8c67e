"""The plan for beats acted on the spot."""

from dataclasses import replace

import numpy as np

from ...common import DelsartError
from ...geometry import DEGREE, Array
from ...motion import Motion
from ...skeleton import PARTS
from ..cues import facing_of, follow, follow_postures, gaze, look
from ..figure import Figure
from ..style import Acting, Posture, free_reach
from ._direction import Direction
from ._life import add_life
from ._plan import Plan, Underlay
from ._stance import stance
from ._standing import plan_standing
from ._steps import Steps

_BRISK_SWEEP = 0.14  # Radians round the body in the time that a hand trails its arm.
_SETTLING = 0.3  # Seconds from the last footfall until the weight is at rest.


def plan_on_the_spot(figure: Figure, direction: Direction, under: Motion) -> Plan:
    """`under` gives the clock, whether to loop, and the parts that are left out. Its root motion is taken out."""
    times, acting = under.clock.times, direction.style.acting
    direction = _closed(figure, direction, times) if under.loops else direction
    cues, postures = direction.cues, direction.postures()
    posture = follow_postures(times, cues, postures, acting)
    _oppose(posture, follow_postures(times - acting.hand_trail, cues, postures, acting), acting)
    breath = follow(times, cues, [np.full((1, 1), direction.style.breath(cue.emotion)) for cue in cues])
    add_life(posture, times, breath[:, 0], direction.seed, under.loops, acting)
    if "legs" in direction.parts:
        footing = Steps(figure, times, cues, postures, acting, follows=not under.loops).walk(posture)
    else:
        posture["weight"] = posture["hips_turn"] = 0
        footing = stance(figure, posture, facing_of(under.in_place.rotations["hips"]))
    bearing, rise, _ = gaze(under, cues, [1.0] * len(cues), figure.eyes, footing.facing, acting)
    look(posture, bearing, rise, acting)
    underlay = Underlay(under.in_place) if len(direction.parts) < len(PARTS) else None
    return plan_standing(figure, posture, footing, acting, direction.parts, underlay, direction.posed_fingers(times))


def _closed(figure: Figure, direction: Direction, times: Array) -> Direction:
    """With a last cue that brings the character back to the first in time for the end."""
    opening = (direction.cues[0], *(cue for cue in direction.cues[1:] if cue.start <= times[0]))[-1]
    later = [cue for cue in direction.cues[1:] if times[0] < cue.start < times[-1]]
    if not later:
        return replace(direction, cues=[opening])
    duration, acting = direction.style.arrival(opening.emotion), direction.style.acting
    for start in np.arange(times[-1] - duration - acting.hand_trail, later[-1].start, -0.2):
        closed = replace(direction, cues=[opening, *later, replace(opening, start=start, duration=duration)])
        if Steps(figure, times, closed.cues, closed.postures(), acting, follows=False).end + _SETTLING <= times[-1]:
            return closed
    raise DelsartError("The loop has no time to return to its first beat. Add frames after the last beat.")


def _oppose(posture: Posture, earlier: Posture, acting: Acting) -> None:
    """The head moves against a rising arm, and each hand trails its arm and swings wide of the body."""
    out, _, up = np.moveaxis(np.tanh(3 * (free_reach(posture) - free_reach(earlier))), -1, 0)
    posture["pitch"] -= acting.opposition * DEGREE * up.mean(1)
    sweep = posture["wrist"][..., 0] - earlier["wrist"][..., 0]
    posture["wrist"][..., 1] += acting.hand_arc * sweep**2 / (sweep**2 + _BRISK_SWEEP**2)
    roll, drag = posture["roll"], acting.wrist_drag * DEGREE
    posture["wrist_bend"] += drag * (out * np.cos(roll) - up * np.sin(roll))
    posture["wrist_side"] -= 2 / 3 * drag * up * np.cos(roll)
