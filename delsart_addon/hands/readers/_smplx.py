"""SMPL-X and SMPL-H pose archives, played on a plain flat hand since the body model itself is not in the file."""

from pathlib import Path

import numpy as np

from ...common import DelsartError
from ...geometry import Array, from_vector, rotate
from ...skeleton import SIDES
from .. import check_frames, opened, read_bytes
from ._capture import Capture
from ._joint_positions import capture_of_chains

_FIRST_FINGER_JOINT = {55: 25, 52: 22}  # By the number of joints.
_WRIST_JOINT = 20
_ORDER = (4, 0, 1, 3, 2)  # The file runs index, middle, little, ring, thumb.
# A left hand in centimetres: x along the arm, y up, z forward.
_KNUCKLES = np.array([(4, -1.8, 2.6), (10.2, 0, 2.2), (11, 0, 0), (9.8, 0, -2.4), (8.4, 0, -4.2)])
_THUMB = np.array([(2.2, -0.5, 2.4), (2.1, -0.5, 1.5), (2.3, -0.5, 1.6)])
_FINGER = np.array([(3.2, 0, 0), (2.3, 0, 0), (2.3, 0, 0)])


def read_smplx(path: Path) -> list[Capture]:
    with opened(read_bytes(path), path.name, "an SMPL-X archive") as archive:
        poses = archive["poses"].astype(float) if "poses" in archive else np.zeros((0, 0))
        rates = [float(archive[key].item()) for key in ("mocap_frame_rate", "mocap_framerate", "fps") if key in archive]
        check_frames(len(poses), path.name)
    joints = poses.size // max(1, 3 * len(poses))
    if joints not in _FIRST_FINGER_JOINT or poses.size != 3 * joints * len(poses):
        raise DelsartError(f"{path.name} has no finger poses. It needs `poses` with 165 or 156 values a frame.")
    poses, frames = poses.reshape(-1, joints, 3), np.arange(len(poses), dtype=float)
    times = frames / rates[0] if rates and rates[0] > 0 else None
    captures = []
    for s, side in enumerate(SIDES):
        mirror, first = np.array([1 - 2 * s, 1, 1]), _FIRST_FINGER_JOINT[joints] + 15 * s
        wrist, bends = from_vector(poses[:, _WRIST_JOINT + s]), from_vector(poses[:, first : first + 15])
        chains = [
            _chain(
                wrist, bends[:, 3 * place : 3 * place + 3], _KNUCKLES[f] * mirror, (_FINGER if f else _THUMB) * mirror
            )
            for f, place in enumerate(_ORDER)
        ]
        origin = np.zeros((len(poses), 3))
        captures.append(capture_of_chains(origin, origin - mirror * (25, 0, 0), chains, side, frames, times))
    return [capture for capture in captures if capture]


def _chain(turn: Array, bends: Array, knuckle: Array, segments: Array) -> list[Array]:
    points = [rotate(turn, knuckle)]
    for j, segment in enumerate(segments):
        turn = turn @ bends[:, j]
        points.append(points[-1] + rotate(turn, segment))
    return points
