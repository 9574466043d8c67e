"""Gestures and strokes over existing motion: an arm that makes one lets go of its own motion meanwhile."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry import Array, Y, rotate, smoothstep, unrotate
from ...motion import Motion
from ...skeleton import SIDES, Pose
from ..contacts import HeldHands
from ..cues import Cue, chosen_gesture, cues_of, follow_number, follow_postures, pointed_at, strokes_of, unhurried
from ..figure import Figure, arms_of, own_side_rotation
from ..life import add_arcs
from ..style import IN_A_HOLD, NOMINAL_SHOULDER, Posture, Style, to_round
from ._direction import Direction
from ._plan import PosedArms

_EARLY = 1.6  # The arms let go early, so that the posture's path round the body is the one they take.
_BY_THE_SIDE = np.array([0.45, 0.1, -0.97])


def add_strokes(carriage: Posture, direction: Direction, times: Array) -> None:
    for stroke, during, amount in strokes_of(direction.cues, direction.style, times, loops=False):
        carriage.values[during] += stroke.added * amount


def gesturing_arms(
    figure: Figure, direction: Direction, source: Motion, held: HeldHands | None
) -> tuple[PosedArms | None, HeldHands | None]:
    """A busy hand leaves its work only for a gesture that is asked for by name. Returns what is left of `held` too."""
    times, style = source.clock.times, direction.style
    if not direction.full_arms and not any(cue.gesture or cue.stroke for cue in direction.cues):
        return None, held
    cues = unhurried([replace(cue, gesture=_gesture(figure, direction, cue)) for cue in direction.cues], style)
    posture = follow_postures(times, cues, direction.postures(cues), style.acting)
    asked = [replace(cue, gesture=own.gesture) for cue, own in zip(cues, direction.cues, strict=True)]
    directed = _named(asked, style, times)
    add_arcs(posture, source.clock.rate, 0, style.acting)
    if not direction.full_arms:  # A hand sets off from where the source has it, and does not drop to the side first.
        away = _wrists(figure, source.pose) - style.posture("neutral", 0)["wrist"]
        posture["wrist"] += away * (1 - directed[..., None])
    for stroke, during, amount in strokes_of(cues, style, times, loops=False):
        posture.values[during] = stroke.applied(posture.values[during], amount)
        made = np.clip(Posture(amount)["elbow"], 0, 1) * stroke.sides if len(amount) else 0
        directed[during] += (1 - directed[during]) * made
    felt = [follow_number(times, cues_of(cues, f"{side}_arm"), lambda cue: cue.presence) for side in SIDES]
    share = directed + (1 - directed) * np.stack(felt, 1) * direction.full_arms * _free_for(posture, held)
    aim = None
    if posture["aim"].any():
        chest = source.averaged(source.pose.rotations[figure.chest], 0.3)
        aim = pointed_at(times, cues, source.pose.positions["head"] + 20 * rotate(chest, Y) * (1, 1, 0))
    fingers = direction.posed_fingers(times)
    return PosedArms(posture, fingers, smoothstep(_EARLY * share), aim), held and held.loosened(directed)


def _free_for(posture: Posture, held: HeldHands | None) -> Array | float:
    """`[T, 2]`. One arm cannot fold or clasp alone."""
    if held is None:
        return 1.0
    return (1 - held.grip) * (1 - held.grip[:, ::-1] * np.clip(posture["touch"] @ IN_A_HOLD, 0, 1))


def _gesture(figure: Figure, direction: Direction, cue: Cue) -> str | None:
    if direction.full_arms:
        return chosen_gesture(figure, direction.style, cue.feeling, direction.seed)
    return cue.gesture or "hanging"


def _wrists(figure: Figure, pose: Pose) -> Array:
    """`[T, 2, 3]`, near enough as a posture would give them."""
    arms = arms_of(figure, pose)
    reach = unrotate(own_side_rotation(pose, figure.chest), arms.wrist - arms.shoulder) / figure.arm.length[:, None]
    # Over the head or behind the back, a wrist has no steady bearing. There it counts as hanging by the side.
    place = reach + (NOMINAL_SHOULDER, 0, 0)
    return to_round(_BY_THE_SIDE + (place - _BY_THE_SIDE) * smoothstep(place[..., :1] + place[..., 1:2], 0, 0.3))


def _named(cues: Sequence[Cue], style: Style, times: Array) -> Array:
    """`[T, 2]`: how far each arm is in a gesture that a cue asks for by name."""

    def share(side: int) -> Array:
        def places(cue: Cue) -> bool:
            return bool(cue.gesture and style.gestures[cue.gesture].sides[side ^ cue.mirror])

        return follow_number(times, cues_of(cues, f"{SIDES[side]}_arm"), places)

    return np.stack([share(0), share(1)], 1)
