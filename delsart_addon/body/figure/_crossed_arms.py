"""Fitting crossed arms to one figure: forearms clear of the chest and of each other, each hand on the other arm.

Proportions decide so much here that a small least-squares fit does better than any rule. It runs once a figure.
"""

from functools import lru_cache

import numpy as np

from ...geometry import IDENTITY, Array, X, Y, Z, about, across, dot, length, rotate, unit
from ...skeleton import Pose
from ..style import FOLDED_SHOULDERS
from ._arm_ik import HAND_PROBES, WRIST_HIGH, WRIST_LOW, Arms, Probes, reach, swivelled_hinge, wrist_turn
from ._collision import Obstacles
from ._figure import MIRROR, Figure

_ACROSS = MIRROR[0]
_ALONG_UPPER_ARM = np.array([0.58, 0.86])  # Where the upper and the lower hand hold the other arm.
_LOOSE_CLOTH = 0.014  # Skin by the armpit is drawn outward as the arm comes forward.
_SAMPLES = np.linspace(0, 1, 9)[:, None]


@lru_cache(maxsize=8)
def folded_arms(figure: Figure) -> tuple[Array, Array, Array]:
    """Wrist, hand axes and swivel at rest, for the arm that lies over and then for the one under it."""
    fit = _Fit(figure)
    best, damping = fit.guess, 0.05
    nudges = np.concatenate([np.zeros((1, best.size)), 1e-4 * np.eye(best.size)]).reshape(-1, *best.shape)
    scales = np.array([0.03, 0.1, 0.3, 1, 3, 10, 100])
    for _ in range(24):
        faults = fit.faults(best + nudges)
        slopes = (faults[1:] - faults[0]) / 1e-4
        systems = slopes @ slopes.T + damping * scales[:, None, None] * np.eye(best.size)
        tries = best - np.linalg.solve(systems, (slopes @ faults[0])[None, :, None]).reshape(-1, *best.shape)
        costs = (fit.faults(tries) ** 2).sum(1)
        if costs.min() < (faults[0] ** 2).sum():
            best = tries[costs.argmin()]
        damping = float(np.clip(damping * scales[costs.argmin()], 1e-3, 1e3))
    arms = fit.arms(best[None])
    return arms.wrist[0], arms.hand[0], best[:, 3]


class _Fit:
    """Each arm has seven unknowns: the wrist's place, the elbow's swivel and the three wrist angles."""

    def __init__(self, figure: Figure) -> None:
        self.figure, girth = figure, figure.girth
        self.shoulder = figure.clavicle + rotate(about(Z, FOLDED_SHOULDERS), figure.shoulder - figure.clavicle)
        rest = figure.skeleton.positions
        self.obstacles = Obstacles(figure, Pose({j: rest[j][None] for j in rest}, dict.fromkeys(rest, IDENTITY[None])))
        self.probes = Probes(figure, np.full((1, 2), 0.8))
        heights = self.shoulder[:, 2] - length(figure.arm.upper) * (0.62, 0.95)
        front = girth.axis + girth.radius(heights, np.zeros(2)) + girth.forearm
        place = np.stack([-0.35 * self.shoulder[:, 0], front, heights], -1)
        self.guess = np.concatenate([place, np.radians([[45, 0, 35, 0], [45, 15, 35, 5]])], -1)

    def arms(self, unknowns: Array) -> Arms:
        goal = unknowns[..., :3]
        hinge = swivelled_hinge(unit(goal - self.shoulder), unknowns[..., 3])
        elbow, wrist, upper, lower = reach(self.figure.arm, self.shoulder, goal, hinge)
        hand = lower @ self.figure.forearm_axes @ wrist_turn(unknowns[..., 4:] * self.figure.has_wrist[:, None])
        return Arms(np.broadcast_to(self.shoulder, elbow.shape), elbow, wrist, upper, lower, hand)

    def faults(self, unknowns: Array) -> Array:
        figure, girth, arms = self.figure, self.figure.girth, self.arms(unknowns)
        other_shoulder, other_elbow, other_wrist = (
            p[:, ::-1] * _ACROSS for p in (arms.shoulder, arms.elbow, arms.wrist)
        )
        points = self.probes.points(arms)
        upper_arm = other_elbow - other_shoulder
        held = other_shoulder + upper_arm * _ALONG_UPPER_ARM[:, None]
        # The upper hand lies on the front of the other arm; the lower one is tucked beneath it.
        outward = unit(across(np.array([Y - 0.35 * X, 0.2 * X - Z - 0.5 * Y]), unit(upper_arm)))
        knuckles = arms.wrist + arms.hand[..., 0] * 0.9 * figure.hand_length
        forearms = arms.elbow[:, 0, None] + (arms.wrist - arms.elbow)[:, 0, None] * _SAMPLES
        thickness = girth.forearm + (girth.wrist - girth.forearm) * _SAMPLES[:, 0]
        apart, along = _from_segment(forearms, other_elbow[:, 0], other_wrist[:, 0])
        in_forearm, along_other = _from_segment(points, other_elbow, other_wrist)
        terms = [
            [[1.5], [2.4]] * (knuckles - held - outward * (girth.upper_arm + girth.palm)),
            0.1 * (arms.hand[..., 1] - outward),
            5 * np.maximum(self.obstacles.depth(points)[0][0] + self.probes.radii + _LOOSE_CLOTH * HAND_PROBES, 0),
            5 * np.maximum(thickness + self._forearm_radius(along) - length(apart), 0),
            # The upper forearm stays above the lower, so that they can also part without meeting.
            2 * np.maximum(0.5 * girth.wrist - apart[:, 3:, 2], 0),
            4 * np.maximum(self.probes.radii + self._forearm_radius(along_other) - length(in_forearm), 0)[..., 3:6],
            4
            * np.maximum(
                self.probes.radii + girth.upper_arm - length(_from_segment(points, other_shoulder, other_elbow)[0]), 0
            )[..., :6],
            2 * (arms.wrist - unknowns[..., :3]),
            0.6 * (arms.elbow[:, 0, 2] - arms.elbow[:, 1, 2]),
            1.1 * (arms.elbow[..., 2] - self.shoulder[:, 2] + 0.9 * length(figure.arm.upper)),  # Elbows hang.
            np.maximum(unknowns[..., 4:] - 0.8 * WRIST_HIGH, 0) + np.minimum(unknowns[..., 4:] - 0.8 * WRIST_LOW, 0),
            (unknowns - self.guess) * (0.1, 0.3, 0.4, 0.04, 0.03, 0.03, 0.05),
        ]
        return np.concatenate([term.reshape(len(unknowns), -1) for term in terms], 1)

    def _forearm_radius(self, along: Array) -> Array:
        girth = self.figure.girth
        return girth.forearm + (girth.wrist - girth.forearm) * along


def _from_segment(points: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The way from a segment `[..., 3]` to points `[..., P, 3]`, and the share of the segment where it starts."""
    offset, segment = points - start[..., None, :], (end - start)[..., None, :]
    along = np.clip(dot(offset, segment) / dot(segment, segment), 0, 1)
    return offset - segment * along[..., None], along
