"""Where a target lies from a character, and the posture that looks at it."""

import numpy as np

from ...geometry import DEGREE, Array, length
from ..style import Acting, Posture

MOST_RISE = 45 * DEGREE
_MOST_TWIST = 35 * DEGREE
MOST_TURN = 110 * DEGREE  # Of neck and trunk together.


def bearing_of(way: Array) -> Array:
    """Radians to the left of straight ahead. Straight up or down counts as ahead."""
    return np.arctan2(-way[..., 0], way[..., 1] + 1e-6)


def rise_of(way: Array) -> Array:
    return np.clip(np.arctan2(way[..., 2], length(way[..., :2])), -MOST_RISE, MOST_RISE)


def facing_of(turn: Array) -> Array:
    """The bearing of a body part, steady however far it is pitched forward or back."""
    return np.arctan2(turn[..., 1, 0] - turn[..., 0, 1], turn[..., 0, 0] + turn[..., 1, 1])


def wrapped(angle: Array) -> Array:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def within_reach(bearing: Array) -> Array:
    return np.clip(bearing, -MOST_TURN, MOST_TURN)


def trunk_share(bearing: Array, acting: Acting) -> Array:
    """How far the trunk turns to help the head round."""
    return np.clip(acting.trunk_follow * bearing, -_MOST_TWIST, _MOST_TWIST)


def look(posture: Posture, bearing: Array, rise: Array, acting: Acting) -> None:
    """Judge the head against a line of sight that is `bearing` from the stance."""
    posture["turn"] -= bearing
    posture["twist"] -= trunk_share(bearing, acting)
    posture["pitch"] += rise
    posture["swell"] += 0.2 * rise
