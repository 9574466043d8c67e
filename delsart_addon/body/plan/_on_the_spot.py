"""The plan for beats acted on the spot."""

from dataclasses import replace

import numpy as np

from ...common import DelsartError
from ...geometry import DEGREE, Array, Z, about, rotate
from ...motion import Motion
from ...skeleton import PARTS, Pose
from ..cues import (
    Cue,
    ahead_of,
    carry_the_head,
    cues_of,
    facing_of,
    follow_number,
    follow_postures,
    gaze,
    look,
    pointed_at,
    strokes_of,
)
from ..figure import OUTWARD, Figure, both
from ..life import Hold, add_arcs, add_breath, add_drift, add_follow_through, phrased
from ..style import Posture
from ._direction import Direction
from ._plan import Plan, Underlay
from ._stance import Footing, on_its_feet, stance
from ._standing import plan_standing
from ._steps import Steps

_SETTLING = 0.3  # Seconds from the last footfall until the weight is at rest.


def plan_on_the_spot(figure: Figure, direction: Direction, under: Motion, stood: Footing | None = None) -> Plan:
    """`under` gives the clock, whether to loop, and the parts that are left out. Its root motion is taken out.

    For a stretch of a longer performance, `stood` is where earlier cues have left the feet, at rest.
    """
    times, style, acting = under.clock.times, direction.style, direction.style.acting
    direction = _closed(figure, direction, times) if under.loops else direction
    cues, stands = direction.cues, "legs" in direction.parts
    posture = _postures_over_time(figure, direction, under)
    fidgets = _add_life(posture, direction, under)
    if stands:
        footing, sway = _steps(figure, direction, times, under.loops, stood).walk(posture), None
    else:
        sway = _sway(figure, posture, direction, under)
        footing = stance(figure, posture, facing_of(under.in_place.rotations["hips"]))
    looseness = follow_number(times, cues, lambda cue: style.emotions[cue.feeling.leading].life.follow_through)
    add_follow_through(
        posture, _pelvis_path(posture, footing) * stands, footing.facing * stands, under, looseness, acting
    )
    eyes = figure.eyes if stands else under.in_place.positions["head"]
    bearing, rise, _ = gaze(under, cues, [1.0] * len(cues), eyes, footing.facing, acting)
    look(posture, bearing, rise, acting)
    carry_the_head(posture, posture["touch"])
    underlay = Underlay(under.in_place, sway=sway) if len(direction.parts) < len(PARTS) else None
    aim = None
    if posture["aim"].any():
        aim = pointed_at(times, cues, ahead_of(eyes, footing.facing))
    fingers = direction.posed_fingers(times)
    plan = plan_standing(figure, posture, footing, acting, direction.parts, underlay, fingers, aim, fidgets)
    return replace(plan, hand_motions=direction.hand_motions(times, under.loops))


def _postures_over_time(figure: Figure, direction: Direction, under: Motion) -> Posture:
    times, style = under.clock.times, direction.style
    phrases = phrased(figure, style, direction.cues, under, direction.seed, direction.life)
    posture = follow_postures(times, phrases, direction.postures(phrases), style.acting)
    for stroke, during, amount in strokes_of(direction.cues, style, times, under.loops):
        posture.values[during] = stroke.applied(posture.values[during], amount)
    add_arcs(posture, under.clock.rate, under.period, style.acting)
    return posture


def _add_life(posture: Posture, direction: Direction, under: Motion) -> Array | None:
    """Returns what the fingers add."""
    style, life = direction.style, direction.life
    if not life:
        return None
    hold = Hold(under, style, direction.seed, life, direction.synergies)
    hold.plan(direction.cues)
    hold.add_to(posture)
    add_drift(posture, under, style.acting.drift * life, direction.seed)
    add_breath(posture, under, direction.cues, style, np.sqrt(life), direction.seed)
    return hold.fingers


def _steps(figure: Figure, direction: Direction, times: Array, loops: bool, stood: Footing | None = None) -> Steps:
    cues, style = cues_of(direction.cues, "legs"), direction.style
    postures = direction.postures([replace(cue, parts=None) for cue in cues])
    return Steps(figure, times, cues, postures, style.acting, loops, style.posture("neutral", 0), stood)


def _pelvis_path(posture: Posture, footing: Footing) -> Array:
    share = 0.5 + 0.5 * np.clip(posture["weight"] + footing.shift, -1, 1)[:, None] * OUTWARD
    return (footing.place * share[..., None]).sum(1) * (1, 1, 0)


def _sway(figure: Figure, posture: Posture, direction: Direction, under: Motion) -> Array | None:
    """With the legs left out, a pelvis that would be frozen takes a little of the weight's shifts. See `Underlay`."""
    pose, acting = under.in_place, direction.style.acting
    has_legs = "leftFoot" not in figure.skeleton.stand_ins
    size = acting.hip_sway * min(direction.life, 1) * (has_legs and "torso" in direction.parts and _is_still(pose))
    weight, turn = size * posture["weight"], size * posture["hips_turn"]
    posture["weight"] = posture["hips_turn"] = 0
    if not size:
        return None
    standing = on_its_feet(pose)  # A seated pelvis rocks, and stays on its chair.
    roll = -acting.hip_drop * DEGREE * weight * (0.25 + 0.35 * standing)
    posture["side"] -= acting.counter_tilt * roll
    none = np.zeros(len(weight))
    sway = np.stack([[0.08 * weight * standing, none, none], [none, roll, -turn * standing]]).transpose(2, 0, 1)
    return rotate(about(Z, facing_of(pose.rotations["hips"]))[:, None], sway)


def _is_still(pose: Pose) -> bool:
    legs = [pose.rotations["hips"], both(pose.positions, "UpperLeg"), both(pose.positions, "Foot")]
    return all(np.ptp(each, axis=0).max() < 1e-5 for each in legs)


def _closed(figure: Figure, direction: Direction, times: Array) -> Direction:
    """With a last cue that brings the character back to the first in time for the end."""
    opening = (direction.cues[0], *(cue for cue in direction.cues[1:] if cue.start <= times[0]))[-1]
    opening = replace(opening, start=max(opening.start, times[0]), afresh=True)
    later = [cue for cue in direction.cues[1:] if times[0] < cue.start < times[-1]]
    if not later:
        return replace(direction, cues=[opening])
    duration, acting = direction.style.arrival(opening.emotion), direction.style.acting
    for start in np.arange(times[-1] - duration - acting.hand_trail, later[-1].start, -0.2):
        closed = replace(direction, cues=[opening, *later, _returning(opening, start, duration)])
        if _steps(figure, closed, times, loops=True).end + _SETTLING <= times[-1]:
            return closed
    raise DelsartError("The loop has no time to return to its first beat. Add frames after the last beat.")


def _returning(opening: Cue, start: float, duration: float) -> Cue:
    return replace(opening, start=start, duration=duration, stroke=None, hand_motions=(), timed=True)
