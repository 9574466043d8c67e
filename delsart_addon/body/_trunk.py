"""Bending the spine, neck and clavicles of a pose: the same for a standing rest pose and for a user's motion."""

from functools import lru_cache

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._roles import SIDES
from ..skeleton._rotations import Array, X, Y, Z, about, from_vector, inverse, length, rotate, to_vector
from ._figure import MIRROR, MIRROR_TURN, Figure
from ._posture import DEGREE, Posture

# Of the head against the chest, as a rotation vector: nod, tilt, turn.
_NECK_LOW, _NECK_HIGH = np.radians([-55, -45, -70]), np.radians([55, 45, 70])
_CLAVICLE_LIFT = (-12 * DEGREE, 45 * DEGREE)
_CLAVICLE_FORWARD = 22 * DEGREE


def _chain(pose: Pose, base: Pose, parent: str, joints: tuple[str, ...], turns: Array) -> None:
    for joint, turn in zip(joints, turns, strict=True):
        change = pose.turn[parent] @ inverse(base.turn[parent])
        pose.at[joint] = pose.at[parent] + rotate(change, base.at[joint] - base.at[parent])
        pose.turn[joint], parent = turn, joint


@lru_cache(maxsize=8)
def _spine_shares(figure: Figure) -> Array:
    """How much of a bend has built up at each spine joint, by the length of back that it carries."""
    at = figure.skeleton.at
    marks = np.array([*(at[joint] for joint in figure.spine), at[figure.neck[0]]])
    spans = np.cumsum(length(np.diff(marks, axis=0)) + 0.02)
    return (spans / spans[-1])[:, None, None]


def bend_spine(figure: Figure, pose: Pose, base: Pose, posture: Posture, lean: Array | float = 0.0) -> None:
    """Add the spine to `pose`, whose hips turn as those of `base` do. `lean` tips it from the very bottom."""
    if not figure.spine:
        return
    share = _spine_shares(figure)
    even = np.stack([-posture["bend"], posture["side"], -posture["twist"]], -1)
    # A swelling chest arches the upper back, while the lower back stays over the hips.
    pitch = share * (1.5 * share - 0.5) * posture["swell"][:, None] - np.reshape(lean, (-1, 1))
    turns = np.array([base.turn[joint] for joint in figure.spine]) @ from_vector(share * even + pitch * X)
    _chain(pose, base, "hips", figure.spine, turns)


def head_turn(posture: Posture) -> Array:
    return about(Z, -posture["turn"]) @ about(X, posture["pitch"]) @ about(Y, posture["tilt"])


def turn_head(figure: Figure, pose: Pose, base: Pose, wanted: Array, thrust: Array) -> None:
    """Add the neck and a head turned as `wanted`, as far as the neck allows or as `base` already goes."""
    chest, was = pose.turn[figure.chest], inverse(base.turn[figure.chest])
    before = to_vector(was @ base.turn["head"])
    after = np.clip(to_vector(inverse(chest) @ wanted), np.minimum(_NECK_LOW, before), np.maximum(_NECK_HIGH, before))
    necks = len(figure.neck) - 1
    share = (np.arange(1, necks + 1) / (necks + 1.2))[:, None, None]
    bends = from_vector(np.concatenate([share * (after - before) - thrust[:, None] * X, after[None]]))
    turns = chest @ bends
    if necks:
        turns[:-1] = turns[:-1] @ was @ np.array([base.turn[joint] for joint in figure.neck[:-1]])
    _chain(pose, base, figure.chest, figure.neck, turns)


def shrug(figure: Figure, pose: Pose, base: Pose, lift: Array, forward: Array) -> Array:
    """Add the clavicles, lifted and brought forward by `[T, 2]` angles. Returns the shoulders `[T, 2, 3]`."""
    chest = pose.turn[figure.chest]
    change = chest @ inverse(base.turn[figure.chest])
    lift, forward = np.clip(lift, *_CLAVICLE_LIFT), np.clip(forward, -_CLAVICLE_FORWARD, _CLAVICLE_FORWARD)
    shrugs = from_vector(forward[..., None] * Z - lift[..., None] * Y) * MIRROR_TURN
    shoulders = np.empty((len(chest), *MIRROR.shape))
    for i, side in enumerate(SIDES):
        clavicle, arm = side + "Shoulder", side + "UpperArm"
        first = clavicle if clavicle in base.at else arm
        shoulders[:, i] = root = pose.at[figure.chest] + rotate(change, base.at[first] - base.at[figure.chest])
        if first == clavicle:
            moved = chest @ shrugs[:, i] @ inverse(base.turn[figure.chest])
            pose.at[clavicle], pose.turn[clavicle] = root, moved @ base.turn[clavicle]
            shoulders[:, i] += rotate(moved, base.at[arm] - base.at[clavicle])
    return shoulders
