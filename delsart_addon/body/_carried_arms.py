"""Arms that keep their own motion, with the width, bend and swing that an emotion gives them."""

from collections.abc import Callable

import numpy as np

from ..skeleton._easing import smoothstep
from ..skeleton._limb import Limb, limb_as_posed
from ..skeleton._pose import Pose
from ..skeleton._rotations import (
    Array,
    X,
    Y,
    about,
    cross,
    from_vector,
    inverse,
    length,
    rotate,
    unit,
    unrotate,
)
from ._arm import CUSHION, MOST_ELBOW, Arms, Probes, keep_clear
from ._attitude import own_side_turn
from ._figure import MIRROR, MIRROR_TURN, Figure, both
from ._obstacles import Obstacles
from ._posture import DEGREE, Posture

_EASY_ELBOW = 8 * DEGREE
_MOST_ADDED_SWING = 24 * DEGREE


def arms_of(figure: Figure, pose: Pose) -> Arms:
    shoulder, elbow = (both(pose.at, part) * MIRROR for part in ("UpperArm", "LowerArm"))
    upper, lower = (both(pose.turn, part) * MIRROR_TURN for part in ("UpperArm", "LowerArm"))
    if not figure.has_wrist.all():
        return Arms(shoulder, elbow, elbow + rotate(lower, figure.arm.lower), upper, lower, lower @ figure.hand_axes)
    hand = both(pose.turn, "Hand") * MIRROR_TURN @ figure.hand_axes
    return Arms(shoulder, elbow, both(pose.at, "Hand") * MIRROR, upper, lower, hand)


def _limb_of(figure: Figure, arms: Arms) -> Limb:
    return limb_as_posed(arms.elbow - arms.shoulder, arms.wrist - arms.elbow, rotate(arms.upper, figure.arm.hinge))


def _width(shoulder: Array) -> Array:
    return length(shoulder - shoulder[:, ::-1] * MIRROR[0])


def swing_of(figure: Figure, pose: Pose, average: Callable[[Array], Array]) -> Array:
    """`[T, 2, 4]`: each upper arm's turn from its average direction, in the chest's axes, and its elbow's likewise."""
    limb = _limb_of(figure, arms_of(figure, pose))
    way = unrotate(own_side_turn(pose, figure.chest), unit(limb.upper))
    return np.dstack([cross(unit(average(way)), way), limb.bend - average(limb.bend)])


def carry_arms(
    figure: Figure, pose: Pose, base: Pose, carriage: Posture, shoulders: Array, swing: Array, curl: Array, moves: Array
) -> None:
    """Add the arms of `base` to `pose`. Those for which `moves` `[2]` is false only ride on the chest."""
    were = arms_of(figure, base)
    limb, shoulder = _limb_of(figure, were), shoulders * MIRROR
    chest, chest_was = own_side_turn(pose, figure.chest), own_side_turn(base, figure.chest)
    # A hanging arm answers to gravity and to the emotion; a raised one is busy, and goes with the chest.
    along = unrotate(chest_was, unit(limb.upper))
    hangs = smoothstep((0.1 - along[..., 2]) / 0.7) * moves
    loose = hangs * (1 - 0.6 * smoothstep((limb.bend - 50 * DEGREE) / (50 * DEGREE)))
    gain = carriage["swing"][:, None] * hangs
    flex = carriage["elbow_bend"] * loose + np.minimum(gain, 0.5 * gain) * swing[..., 3]
    room = np.maximum(np.where(flex < 0, limb.bend - _EASY_ELBOW, MOST_ELBOW - limb.bend), 1e-6)
    flex = room * np.tanh(flex / room)
    # The upper arm goes back as the elbow bends, and rolls inward as it leaves the side, so the hand stays near.
    forward, out = (carriage["arms_forward"] - 0.35 * carriage["elbow_bend"]) * loose, carriage["elbows_out"] * hangs
    # Some rigs' clavicles widen the shoulders as they come forward; the elbows should not follow that.
    widened = (_width(shoulder) - _width(were.shoulder)) / 2
    out = out - hangs * widened / length(limb.upper)
    tipped = -cross(chest_was[..., 2], chest[..., 2]) * (0.8 * loose)[..., None]
    swung = gain[..., None] * swing[..., :3]
    # A run already swings as far as arms go, so what is added levels off.
    swung /= np.hypot(1, length(swung) * (gain > 0) / _MOST_ADDED_SWING)[..., None]
    change = swung + forward[..., None] * X - out[..., None] * (0.7 * along + Y)
    whole = from_vector(tipped) @ chest @ from_vector(change) @ inverse(chest_was)
    hinge, bend = rotate(whole, limb.hinge), limb.bend + flex
    offset = rotate(whole, limb.upper + rotate(about(limb.hinge, flex), limb.lower))
    unpushed = limb.bend_for(length(offset))

    def pose_arms(goal: Array, swivel: Array) -> Arms:
        way = offset + (goal - shoulder - offset) * moves[:, None]
        turn = (swivel * moves)[..., None]
        swivelled = hinge * np.cos(turn) + cross(hinge, unit(way)) * np.sin(turn)
        # A push may bend an elbow, but not snap it straight.
        span = np.minimum(length(way), np.maximum(length(offset), limb.span(3 * _EASY_ELBOW)))
        upper, lower = limb.aim(way, swivelled, bend + limb.bend_for(span) - unpushed)
        elbow = shoulder + rotate(upper, limb.upper)
        wrist = elbow + rotate(lower, limb.lower)
        return Arms(shoulder, elbow, wrist, upper @ were.upper, lower @ were.lower, lower @ were.hand)

    # What the source already does, such as a hand laid on a knee, is not ours to correct.
    probes = Probes(figure, curl)
    allowed = np.maximum(probes.overlap(Obstacles(figure, base), were)[0] + CUSHION / 2, 0)
    keep_clear(pose_arms, shoulder + offset, probes, Obstacles(figure, pose), allowed, rounds=2).put(figure, pose)
