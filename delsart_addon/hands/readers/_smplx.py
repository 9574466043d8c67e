"""SMPL-X and SMPL-H pose archives, played on an average hand since the body model itself is not in the file."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from ...common import DelsartError
from ...geometry import Array, from_vector, rotate
from ...skeleton import SIDES
from .. import array_of, check_frames, opened, read_bytes, shape_of
from ._capture import Capture
from ._joint_positions import capture_of_chains

_FIRST_FINGER_JOINT = {165: 25, 156: 22}  # By the number of values in a frame.
_RATE_KEYS = ("mocap_frame_rate", "mocap_framerate", "fps")
_WRIST_JOINT = 20
_ORDER = (4, 0, 1, 3, 2)  # The file runs index, middle, little, ring, thumb.
# The model's left hand in millimetres: x along the arm, y up, z forward. Each finger, from the thumb, has its step from
# the wrist and its three segments. They lie splayed, and poses are turns from there.
_HAND = np.array(
    [
        [(41, -18, 26), (17, 1, 25), (21, -5, 16), (22, -3, 18)],
        [(102, -9, 19), (32, 0, 3), (23, 0, 0), (24, 0, 2)],
        [(109, -6, -4), (31, 0, -4), (24, 0, -4), (25, 0, -2)],
        [(97, -9, -27), (28, 0, -5), (23, 0, -7), (25, 0, -5)],
        [(84, -14, -44), (16, 0, -12), (16, 0, -11), (18, 0, -9)],
    ]
)
# The model's mean left hand (MANO: Romero, Tzionas and Black, 2017) to the nearest degree, in the file's order.
_RELAXED = np.radians(
    [
        [(6, 2, -24), (6, -4, -43), (-6, -5, -11)],
        [(-7, 3, -30), (-8, 3, -40), (-1, -5, -19)],
        [(-26, -11, -36), (-12, -4, -29), (-21, -3, -5)],
        [(-8, -5, -36), (-17, -3, -36), (-10, -8, -21)],
        [(49, 16, -5), (-29, 2, 3), (31, 3, -16)],
    ]
).reshape(15, 3)
_BENT_BACK = np.radians(15)


def checked_zero_hand(word: object) -> str:
    """What finger poses of zero mean."""
    if (kind := str(word).strip().lower()) not in ("flat", "relaxed"):
        raise DelsartError(f"Unknown zero hand {word!r}. Choose flat (as in AMASS) or relaxed (as in BEAT2).")
    return kind


def read_smplx(path: Path, zero_hand: str | None = None) -> list[Capture]:
    with opened(read_bytes(path), path.name, "an SMPL-X archive") as archive:
        count, *rest = shape_of(archive, "poses") if "poses" in archive else (0,)
        check_frames(count, path.name)
        if not count or (width := math.prod(rest)) not in _FIRST_FINGER_JOINT:
            raise DelsartError(f"{path.name} has no finger poses. It needs `poses` with 165 or 156 values a frame.")
        poses, first = archive["poses"].reshape(count, -1, 3), _FIRST_FINGER_JOINT[width]
        wrists = poses[:, _WRIST_JOINT : _WRIST_JOINT + 2].astype(float)
        fingers = poses[:, first : first + 30].astype(float).reshape(count, 2, 15, 3)
        rate = next((float(_value(archive, key)) for key in _RATE_KEYS if key in archive), 0)
        relaxed, notes = (zero_hand == "relaxed", []) if zero_hand else _is_relaxed(archive, fingers)
    frames, origin, captures = np.arange(count, dtype=float), np.zeros((count, 3)), []
    for s, side in enumerate(SIDES):
        mirror, wrist = np.array([1 - 2 * s, 1, 1]), from_vector(wrists[:, s])
        bends = from_vector(fingers[:, s] + relaxed * _RELAXED * mirror * (1 - 2 * s))
        chains = [_chain(wrist, bends[:, 3 * at : 3 * at + 3], _HAND[f] * mirror) for f, at in enumerate(_ORDER)]
        elbow, times = origin - mirror * (250, 0, 0), frames / rate if rate > 0 else None
        if capture := capture_of_chains(origin, elbow, chains, side, frames, times):
            capture.notes.extend(notes)
            captures.append(capture)
    return captures


def _value(archive: Any, key: str) -> Any:
    return array_of(archive, key, 1).item() if key in archive else None


def _is_relaxed(archive: Any, fingers: Array) -> tuple[bool, list[str]]:
    """Few files say. BEAT2 and what is made from it name their model thus, and middle joints do not bend backward."""
    if (flat := _value(archive, "flat_hand_mean")) is not None:
        return not flat, []
    backward = fingers[:, :, 1:12:3, 2] * [[1], [-1]] > _BENT_BACK
    relaxed = bool(_value(archive, "model") in ("smplx2020", b"smplx2020") or backward.mean() > 0.05)
    taken, wrong, other = (
        ("relaxed hand, as in BEAT2", "curled", "flat")
        if relaxed
        else ("flat hand, as in AMASS", "straight", "relaxed")
    )
    return relaxed, [f"Zero was taken for a {taken}. If the fingers are too {wrong}, set the zero hand to {other}."]


def _chain(turn: Array, bends: Array, steps: Array) -> list[Array]:
    points = [rotate(turn, steps[0])]
    for j, segment in enumerate(steps[1:]):
        turn = turn @ bends[:, j]
        points.append(points[-1] + rotate(turn, segment))
    return points
