"""Synthetic clips in which the trunk sways while the wrists go where they are told."""

import numpy as np
from figures import figure

from delsart_addon.body.figure import MIRROR, Arms, both, reach, swivelled_hinge
from delsart_addon.geometry import X, Z, about, rotate, smoothstep, unit
from delsart_addon.motion import Clock, Motion
from delsart_addon.skeleton import Pose

BODY = figure(droop=78)
TIMES = np.arange(145) / 24
WAVE = np.sin(TIMES * np.pi)[:, None]


def riding(joint, point):
    """A point that goes with a joint, from where it is at rest."""
    offset = np.subtract(point, BODY.skeleton.positions[joint])
    return lambda pose: pose.positions[joint] + rotate(pose.rotations[joint], offset)


def hanging(side):
    way = 1 if side == "right" else -1
    return lambda pose: pose.positions[side + "UpperArm"] + (0.1 * way, 0, -0.6) + WAVE * (0, 0.1 * way, 0)


def visiting(side, point, start, end):
    """It hangs, but is at a point from `start` to `end` seconds."""
    there = (smoothstep(TIMES, start - 0.6, start) * smoothstep(TIMES, end + 0.6, end))[:, None]
    return lambda pose: hanging(side)(pose) * (1 - there) + there * np.array(point)


def clip(left=None, right=None, body=BODY, travel=0.0, noise=0.0):
    """Each wrist is a place, or a function of the trunk's pose; with None it hangs and swings."""
    bends = dict.fromkeys(body.skeleton.joints[1:], about(X, 0 * TIMES))
    bends["spine"] = about(X, 0.06 * WAVE[:, 0]) @ about(Z, 0.1 * np.cos(TIMES * np.pi))
    hips = (0, 0, 1.1) + WAVE * (0.03, 0, 0) + np.outer(TIMES, (0, travel, 0))
    pose = Pose({"hips": hips}, {"hips": about(Z, 0 * TIMES)})
    pose.hang(body.skeleton, bends)
    wrists = [hanging(side) if each is None else each for side, each in (("left", left), ("right", right))]
    wrists = [each(pose) if callable(each) else each + 0 * WAVE for each in wrists]
    goal = np.stack(wrists, 1) * MIRROR + np.random.default_rng(0).normal(0, noise, (len(TIMES), 2, 3))
    shoulder = both(pose.positions, "UpperArm") * MIRROR
    hinge = swivelled_hinge(unit(goal - shoulder), np.full(goal.shape[:2], 0.4))
    elbow, wrist, upper, lower = reach(body.arm, shoulder, goal, hinge)
    Arms(shoulder, elbow, wrist, upper, lower, lower @ body.hand_axes).put(body, pose)
    return Motion.observed(pose, Clock(TIMES, 24))
