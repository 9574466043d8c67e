"""The two devices whose JSON is not a list of joints: the Leap Motion and the Senso glove."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...geometry import length, unit
from ...skeleton import FINGERS, FLEX, SPREAD
from .. import check_frames, side_named
from ._capture import Capture
from ._joint_angles import capture_of_angles

_PALM_PER_WIDTH = 1.35  # From wrist to knuckle, against the span of the knuckles.


def leap_hands(frame: dict[str, Any]) -> Iterator[tuple[str, dict[str, list[float]]]]:
    for hand in frame.get("hands") or ():
        fingers = [each for each in frame["pointables"] if each["handid"] == hand["id"] and not each.get("tool")]
        points = {
            f"{FINGERS[finger.get('type', finger['id'] % 10)]}_{joint}": _vector(finger[joint + "position"])
            for finger in fingers
            for joint in ("mcp", "pip", "dip", "tip")
        }
        if len(points) < 20:
            continue
        width = length(np.subtract(points["Index_mcp"], points["Little_mcp"]))
        behind = points["Middle_mcp"] - _PALM_PER_WIDTH * width * unit(np.array(_vector(hand["direction"])))
        points["wrist"] = _vector(hand.get("wrist") or behind)
        if hand.get("elbow"):
            points["elbow"] = _vector(hand["elbow"])
        yield side_named(hand.get("type")), points


def leap_unpacked(frames: list[Any]) -> list[Any]:
    """Leap's later recordings name the fields once, in their first frame. Other frames come back as they are."""
    if not (frames and isinstance(frames[0], list) and "timestamp" in frames[0]):
        return frames
    return [_unpacked(frames[0], frame) for frame in frames[1:]]


def _unpacked(fields: list[Any], values: list[Any]) -> dict[str, Any]:
    record = {}
    for field, value in zip(fields, values, strict=False):
        if isinstance(field, str):
            record[field.lower()] = value
            continue
        for name, inner in field.items():
            listed = isinstance(inner[0], list)
            record[name] = [_unpacked(inner[0], each) for each in value] if listed else _unpacked(inner, value)
    return record


def _vector(values: Any) -> list[float]:
    x, y, z = map(float, values)
    return [x, y, z]


def senso_captures(messages: list[dict[str, Any]], file: str) -> list[Capture]:
    """A finger has a yaw, which goes to its knuckle, and a pitch, which its three joints share."""
    by_side: dict[str, list[Any]] = {}
    for message in messages:
        if message.get("type") == "position":
            fingers = [finger["ang"][:2] for finger in message["data"]["fingers"]]
            by_side.setdefault(side_named(message["data"].get("type")), []).append(fingers)
    captures = []
    for side, rows in by_side.items():
        check_frames(len(rows), file)
        yaw, pitch = np.array(rows, float).reshape(len(rows), 5, 2).T
        # The documentation gives no signs. Fingers curl toward the palm, and the index spreads from the little finger.
        pitch, yaw = (
            pitch * (-1 if np.nansum(pitch[1:]) < 0 else 1),
            yaw * (-1 if np.nansum(yaw[1] - yaw[4]) < 0 else 1),
        )
        given = {int(column): pitch[f] / 3 for f in range(5) for column in FLEX[f]} | dict(
            zip(SPREAD, yaw, strict=True)
        )
        captures.append(capture_of_angles(given, side, np.arange(len(rows), dtype=float), None, file))
    return captures
