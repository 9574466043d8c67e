"""The plan for beats over existing motion: emotion changes the carriage and keeps the performance."""

from functools import partial

import numpy as np

from ...geometry import Array, X, Z, about
from ...motion import Motion
from ...skeleton import SIDES
from ..contacts import HeldHands, find_kinds, hold_hands, unclenched
from ..cues import (
    carriage_of,
    carry_the_head,
    facing_of,
    follow_number,
    follow_postures,
    gaze,
    in_their_parts,
    rise_of,
    trunk_share,
    wrapped,
)
from ..figure import Figure
from ..gait import Gait, Stride, gait_of, movement_over, sway, walking
from ..style import cell_fingers, head_rotation
from ._direction import Direction
from ._gestures_over_motion import add_strokes, gesturing_arms
from ._plan import MovingArms, Plan
from ._source_curves import A_STRIDE, SourceCurves

_HEAD_SWAY = 0.6  # The rest it takes out, to keep the eyes level.
_TRUNK = ("bend", "side", "twist", "swell", "lean")


def plan_over_motion(
    figure: Figure,
    direction: Direction,
    source: Motion,
    gait: Gait | None = None,
    stride: Stride | None = None,
    contacts: Array | HeldHands | None = None,
    whole: tuple[SourceCurves, slice] | None = None,
) -> Plan:
    """`gait` is the source's, if the caller has it. A `stride`'s travel is left for the caller to add.

    `contacts` `[T, 2]` are their kinds, unless the hands are held already. With None they are found here.
    `whole` has the curves of the source, or of a longer one that it is a stretch of, and its frames among those.
    """
    times, cues, style, parts = source.clock.times, direction.cues, direction.style, direction.parts
    curves, frames = whole or (SourceCurves(figure, source), slice(None))
    carriages = in_their_parts(cues, [carriage_of(style, cue) for cue in cues], style.carriage("neutral", 0, False))
    carriage = follow_postures(times, cues, carriages, style.acting)
    add_strokes(carriage, direction, times)
    # A seated pelvis must not sink into its chair.
    carriage["sink"] *= curves.standing[frames] * ("legs" in parts)
    turn, rise = _aim(figure, direction, source, stride.travel if stride else 0.0)
    carriage["twist"] -= trunk_share(turn, style.acting)
    movement, walk, swing = movement_over(times, cues, style), None, curves.arms.swing[frames]
    accents = np.zeros_like(swing)
    if movement.changes.any():
        gait = gait or gait_of(figure, source)
        swing, accents = curves.arms[frames].accented(gait, movement)
        side, twist = sway(gait, movement)
        carriage["side"] += side
        carriage["twist"] += twist
        carriage["tilt"] += _HEAD_SWAY * side * ("torso" in parts)
        walk = walking(figure, source, gait, movement, carriage["sink"], stride) if "legs" in parts else None
    arms = np.array([f"{side}_arm" in parts for side in SIDES])
    contacts = find_kinds(figure, source) if contacts is None else contacts
    travel = stride.travel if stride else None
    held = contacts if isinstance(contacts, HeldHands) else hold_hands(figure, source, contacts, arms, travel)
    posed, held = gesturing_arms(figure, direction, source, held)
    if posed is not None and posed.share is not None:
        carry_the_head(carriage, posed.posture["touch"] * (posed.share * arms)[..., None], turn, rise)
    for name in () if "torso" in parts else _TRUNK:
        carriage[name] = 0
    head = about(Z, turn) @ source.pose.rotations["head"] @ about(X, rise) @ head_rotation(carriage)
    fingers = _fingers(figure, direction, source, held, curves, frames)
    return Plan(
        source.pose,
        carriage,
        head if "head" in parts else None,
        np.stack([carriage["shoulder_lift"] * arms, carriage["shoulder_forward"] * arms], -1),
        parts,
        moving_arms=MovingArms(swing, *fingers, source.stand_ins, accents),
        posed_arms=posed,
        walking=walk,
        hand_motions=direction.hand_motions(times, loops=False),
        held_hands=held,
    )


def _aim(figure: Figure, direction: Direction, source: Motion, travel: Array | float) -> tuple[Array, Array]:
    """The turn and rise `[T]` that aim the head's average direction, so that its own nods survive."""
    pose, cues = source.pose, direction.cues
    if all(cue.watched is None for cue in cues):
        return np.zeros(len(source.clock)), np.zeros(len(source.clock))
    body, head = (facing_of(source.averaged(pose.rotations[j], A_STRIDE / 2)) for j in (figure.chest, "head"))
    attention = [cue.presence * cue.changes("head") if cue.look is None else 1.0 for cue in cues]
    bearing, rise, attends = gaze(
        source, cues, attention, pose.positions["head"] + travel, body, direction.style.acting
    )
    if any(cue.look is not None for cue in cues):  # A look also takes out the way that the source nods its head.
        usual = rise_of(source.averaged(pose.rotations["head"], A_STRIDE)[..., 1])
        rise = rise - usual * attends * follow_number(source.clock.times, cues, lambda cue: cue.look is not None)
    return bearing - wrapped(head - body) * attends, rise


def _fingers(
    figure: Figure, direction: Direction, source: Motion, held: HeldHands | None, curves: SourceCurves, frames: slice
) -> tuple[Array, Array]:
    """The angles `[T, 2, 21]` as they were, and with the emotion."""
    before, limp = curves.fingers[:, frames], cell_fingers(direction.style.posture("neutral", 0))
    after = before.copy()
    for side, hand in enumerate(figure.hands):
        moves = any(hand.chains) and f"{hand.side}_hand" in direction.parts
        if moves and (transfer := direction.moving_fingers(side)):
            steady, weights = curves.steady_fingers[side], direction.finger_weights(source.clock.times, hand.side)
            felt = transfer(steady, weights, during=frames)
            felt = unclenched(source, steady[frames], felt, weights, partial(transfer, limp[:, side]))
            after[side] += (felt - steady[frames]) * (1 if held is None else 1 - held.grip[:, side, None])
    return before.swapaxes(0, 1), after.swapaxes(0, 1)
