"""The arms of a posture, on a trunk that is already posed."""

import numpy as np

from ...common import warn
from ...geometry import (
    IDENTITY,
    Array,
    Z,
    across,
    cross,
    inverse,
    length,
    rotate,
    smoothstep,
    soft_minimum,
    unit,
    unrotate,
)
from ...skeleton import SIDES, Pose
from ..figure import (
    HAND_PROBES,
    MIRROR,
    WRIST_HIGH,
    WRIST_LOW,
    Arms,
    Figure,
    Obstacles,
    Probes,
    SelfContact,
    both,
    keep_clear,
    midway,
    own_side_rotation,
    reach,
    swivelled_hinge,
    touches_in,
    wrist_angles,
    wrist_turn,
)
from ..plan import Plan
from ..style import FOLDS, NOMINAL_SHOULDER, Posture, clavicle_angles, free_reach, from_round, to_round
from ._blending import mix
from ._fingers import add_fingers, curl_of, resting_fingers
from ._trunk import shrug

_BESIDE_HIP = 0.025
_PRESSES, _PRESSING_PROBES = np.where(FOLDS, 0.012, 0.035), np.where(HAND_PROBES, 1, 0.25)
# Halfway, in bearing, radius and height: a hand comes from outside, and folding forearms pass one above the other.
_FROM_OUTSIDE, _DETOURS = (0, 0.05, 0), {"over": (0, 0.05, 0.05), "under": (0, 0.05, -0.05)}
_MISSED = 0.06
_PLACES = {
    "hip": "the hip",
    "chest": "the chest",
    "face": "the face",
    "over": "the other arm",
    "under": "the other arm",
}


def pose_arms(figure: Figure, plan: Plan, pose: Pose) -> Pose:
    if (posed := plan.posed_arms) is None:
        return pose
    full = pose
    if posed.share is not None:  # They start afresh from the chest.
        full = pose.copy()
        full.hang(figure.skeleton, dict.fromkeys(figure.shoulder_joints, IDENTITY))
        shrug(figure, full, full.copy(), clavicle_angles(posed.posture))
    fingers = resting_fingers(figure, posed.posture, posed.fingers)
    solve_arms(figure, full, posed.posture, curl_of(fingers)).put(figure, full)
    add_fingers(figure, full, fingers)
    if posed.share is None:
        return full
    limbs = figure.skeleton.joints_of(part for part in plan.parts if part.startswith(SIDES))
    return mix(figure.skeleton, pose, full, limbs, posed.share)


class Upright:
    """Own-side axes between the shoulders that turn with the chest but stay nearly upright: arms hang by gravity."""

    def __init__(self, chest: Array, shoulder: Array) -> None:
        up = unit(chest[..., 2] + 4 * Z)
        out = unit(across(chest[..., 0], up))
        self.axes = np.stack([out, cross(up, out), up], -1)
        self.origin = (shoulder + shoulder[:, ::-1] * MIRROR[0]) / 2

    def round_of(self, point: Array) -> Array:
        return to_round(unrotate(self.axes, point - self.origin))

    def point_of(self, place: Array) -> Array:
        return self.origin + rotate(self.axes, from_round(place))


def _outside_hips(figure: Figure, pose: Pose, upright: Upright, place: Array) -> Array:
    """The radius of a low wrist, eased out past the hips beforehand: a late push would jolt it."""
    girth, pelvis = figure.girth, midway(both(pose.positions, "UpperLeg"))[:, None] * MIRROR
    centre, bearing = unrotate(upright.axes, pelvis - upright.origin), place[..., 0]
    widest = girth.radius(figure.hip[:, 2] - 0.1, bearing) + girth.wrist + _BESIDE_HIP
    least = widest + centre[..., 0] * np.sin(bearing) + centre[..., 1] * np.cos(bearing)
    low = smoothstep(1 - (place[..., 2] - centre[..., 2] - 0.05) / 0.3)
    return place[..., 1] - low * soft_minimum(place[..., 1] - least, np.zeros(()), 0.06)


def _landing(figure: Figure, pose: Pose, touch: SelfContact) -> tuple[Array, Array]:
    """The wrist and the hand's axes, on the body as it is posed."""
    turn, offset = own_side_rotation(pose, touch.joint), touch.wrist - figure.skeleton.positions[touch.joint] * MIRROR
    return pose.positions[touch.joint][:, None] * MIRROR + rotate(turn, offset), turn @ touch.hand


def solve_arms(figure: Figure, pose: Pose, posture: Posture, curl: Array) -> Arms:
    shoulder, chest = both(pose.positions, "UpperArm") * MIRROR, own_side_rotation(pose, figure.chest)
    upright = Upright(chest, shoulder)
    offset = free_reach(posture) * figure.arm.length[:, None]
    # Inward of the shoulder, goals keep their place against the midline rather than their distance.
    inward = figure.shoulder[:, 0] / (NOMINAL_SHOULDER * figure.arm.length)
    offset[..., 0] *= np.where(offset[..., 0] < 0, inward, 1)
    free = upright.round_of(shoulder + rotate(upright.axes, offset))
    free[..., 1] = _outside_hips(figure, pose, upright, free)
    weights = posture["touch"]

    def reach_for(goal: Array, swivel: Array) -> tuple[Array, Array, Array, Array]:
        hinge = rotate(chest, swivelled_hinge(unrotate(chest, unit(goal - shoulder)), swivel))
        return reach(figure.arm, shoulder, goal, hinge)

    place, swivel = free, posture["elbow"]
    angles = np.stack([posture["roll"], posture["wrist_bend"], posture["wrist_side"]], -1)
    if touches := touches_in(figure, weights):  # Arrays from here run over the touches first.
        weight = np.array([each for _, _, each in touches])[..., None]
        spots, hands = map(np.array, zip(*(_landing(figure, pose, touch) for _, touch, _ in touches), strict=True))
        swivels = np.array([swivel if t.swivel is None else np.full_like(swivel, t.swivel) for _, t, _ in touches])
        detours = np.array([_DETOURS.get(name, _FROM_OUTSIDE) for name, _, _ in touches])[:, None, None]
        # Judged from the forearm as it will lie, the wrist's angles stay steady while the hand is still far away.
        forearms = reach_for(spots, swivels)[3] @ figure.forearm_axes
        landed = np.clip(wrist_angles(inverse(forearms) @ hands), WRIST_LOW, WRIST_HIGH)
        place = free + ((upright.round_of(spots) - free + 4 * detours * (1 - weight)) * weight).sum(0)
        swivel = swivel + ((swivels - swivel) * weight[..., 0]).sum(0)
        angles = angles + ((landed - angles) * weight).sum(0)
    on_forearm = figure.forearm_axes @ wrist_turn(np.clip(angles, WRIST_LOW, WRIST_HIGH))
    on_forearm[:, ~figure.has_wrist] = figure.hand_axes[~figure.has_wrist]

    def arms_for(goal: Array, extra_swivel: Array) -> Arms:
        elbow, wrist, upper, lower = reach_for(goal, swivel + extra_swivel)
        return Arms(shoulder, elbow, wrist, upper, lower, lower @ on_forearm)

    # A resting hand presses on the body, which the round probes would take for an overlap.
    pressing = (weights**2 @ _PRESSES)[..., None] * _PRESSING_PROBES
    probes, obstacles = Probes(figure, curl), Obstacles(figure, pose)
    arms = keep_clear(arms_for, upright.point_of(place), probes, obstacles, pressing, rounds=3)
    if touches:
        for touch, side in np.argwhere((length(arms.wrist - spots) * (weight[..., 0] > 0.99)).max(1) > _MISSED):
            where = _PLACES[touches[touch][0]]
            warn(f"The {SIDES[side]} hand cannot reach {where} on this figure; it goes as near as it can.")
    return arms
