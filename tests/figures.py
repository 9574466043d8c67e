"""Synthetic figures for the body solver, with no Blender."""

import numpy as np

from delsart_addon.body.figure import Figure, Skin, measure_girth
from delsart_addon.body.plan._stance import stance
from delsart_addon.body.plan._standing import plan_standing
from delsart_addon.body.solve import solve
from delsart_addon.body.style import Acting
from delsart_addon.geometry import length
from delsart_addon.skeleton import Skeleton


def figure(arms=1.0, droop=0.0, waist=None, trunk=1.0, without=()):
    """`droop` is degrees below a T-pose. With `waist`, the trunk has a skin: an ellipse of that half width."""

    def up(rise):
        return 1.08 + rise * trunk

    at = {"hips": (0, 0, 1.1), "spine": (0, 0, up(0.14)), "chest": (0, 0, up(0.33))}
    at |= {"neck": (0, -0.01, up(0.64)), "head": (0, 0, up(0.74))}
    way = np.array([np.cos(np.radians(droop)), 0, -np.sin(np.radians(droop))]) * arms
    shoulder = np.array([max(0.2, (waist or 0) + 0.02), -0.01, up(0.57)])
    right = {"UpperLeg": (0.1, 0, 1.08), "LowerLeg": (0.1, 0.01, 0.58), "Foot": (0.1, 0, 0.08)}
    right |= {"Toes": (0.1, 0.16, 0.02), "Shoulder": (0.03, 0, up(0.56)), "UpperArm": shoulder}
    right |= {"LowerArm": shoulder + 0.33 * way, "Hand": shoulder + 0.63 * way}
    for part, point in right.items():
        at["right" + part], at["left" + part] = point, np.multiply(point, (-1, 1, 1))
    skeleton = Skeleton({j: np.array(p, float) for j, p in at.items() if not j.endswith(tuple(without))}, {})
    return Figure(skeleton, measure_girth(skeleton, waist and _barrel(waist, up(0.55))))


def _barrel(waist, top):
    bearing, height = (each.ravel() for each in np.meshgrid(np.linspace(0, 6.2, 40), np.arange(0.95, top, 0.02)))
    points = np.stack([waist * np.sin(bearing), 0.75 * waist * np.cos(bearing), height], -1)
    return Skin(points, np.zeros(len(points), int))


def standing(body, posture):
    return solve(body, plan_standing(body, posture, stance(body, posture, np.zeros(len(posture))), Acting()))


def roughness(pose):
    """The largest change of any joint's velocity from one frame to the next."""
    return length(np.diff(list(pose.positions.values()), 2, axis=1)).max()


def elevation(turn):
    return np.degrees(np.arcsin(turn[..., 2, 1]))


def heading(turn):
    """Degrees to the left."""
    return np.degrees(np.arctan2(-turn[..., 0, 1], turn[..., 1, 1]))
