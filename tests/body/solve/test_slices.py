"""A frame's result does not depend on the slice that it is solved in, nor on a stray frame elsewhere."""

import numpy as np
import pytest
from figures import figure

from delsart_addon.body.plan import (
    Cue,
    Direction,
    TargetPath,
    Underlay,
    plan_on_the_spot,
    plan_over_motion,
    plan_still,
    watched_frames,
)
from delsart_addon.body.solve import solve
from delsart_addon.body.style import load_style
from delsart_addon.common import collect_warnings
from delsart_addon.geometry import X, Y, from_vector
from delsart_addon.motion import Clock, Motion
from delsart_addon.skeleton import PARTS, Pose, joined

BODY, STYLE, COUNT = figure(droop=78, waist=0.2), load_style("natural"), 145
CLOCK = Clock(np.arange(COUNT) / 24, 24)
EMOTIONS = ("sadness", "contempt", "fear", "pride")


def swaying(count=COUNT, turns=3.0):
    """Arms that brush the trunk, so that they are pushed out of it."""
    chance, phase = np.random.default_rng(1), np.linspace(0, 2 * np.pi * turns, count)[:, None]
    bends = {joint: from_vector(chance.normal(0, 0.1, 3) * np.sin(phase)) for joint in BODY.skeleton.joints}
    for side, way in (("left", 1), ("right", -1)):
        bends[side + "UpperArm"] = from_vector(0.5 * way * np.sin(phase) * X - 0.1 * way * Y)
    pose = Pose({"hips": np.tile([0, 0, 1.1], (count, 1))}, {"hips": bends.pop("hips")})
    pose.hang(BODY.skeleton, bends)
    return pose


def direction(targets=(None,) * 4, parts=PARTS, **options):
    cues = [Cue(1.1 * n, 0.8, EMOTIONS[n], 4, target) for n, target in enumerate(targets)]
    return Direction(cues, STYLE, set(parts), **options)


def apart(one, other):
    return max(
        max(abs(one.positions[j] - other.positions[j]).max(), abs(one.rotations[j] - other.rotations[j]).max())
        for j in one.positions
    )


@pytest.mark.parametrize(
    ("planner", "options"),
    [
        (plan_on_the_spot, {}),
        (plan_on_the_spot, {"parts": {"torso", "left_arm", "right_arm"}}),
        (plan_over_motion, {}),
        (plan_over_motion, {"full_arms": True}),
    ],
)
def test_any_slices_give_the_same_frames(planner, options):
    plan = planner(BODY, direction(**options), Motion.observed(swaying(turns=3.3), CLOCK))
    cuts = [0, 1, 37, 38, 90, COUNT - 1, COUNT]
    with collect_warnings():
        pieces = [solve(BODY, plan, slice(*ends)) for ends in zip(cuts, cuts[1:], strict=False)]
        assert apart(joined(pieces), solve(BODY, plan)) < 1e-9


def test_a_still_is_the_same_whole_and_as_a_slice():
    plan = plan_still(BODY, STYLE.posture("contempt", 4), STYLE.acting, Underlay(swaying(1), 0.8), None, set(PARTS))
    assert apart(solve(BODY, plan, slice(0, 1024)), solve(BODY, plan)) == 0


@pytest.mark.parametrize("stray", [0, 70, COUNT - 1])
def test_a_calibration_frame_changes_no_other(stray):
    places = np.arange(COUNT)
    places[stray] += -1 if stray else 1
    clean, calibrated = swaying(turns=3.3)[places], swaying(turns=3.3)[places]
    for joint, rest in figure().skeleton.positions.items():
        calibrated.positions[joint][stray], calibrated.rotations[joint][stray] = rest, np.eye(3)
    asked = direction([np.tile([2.0, 2, 1], (COUNT, 1))] * 4)
    one, other = (solve(BODY, plan_over_motion(BODY, asked, Motion.observed(p, CLOCK))) for p in (clean, calibrated))
    others = np.arange(COUNT) != stray
    assert apart(one[others], other[others]) < 2e-3
    assert other.positions["leftHand"][stray, 0] < -0.5


@pytest.mark.parametrize("planner", [plan_on_the_spot, plan_over_motion])
@pytest.mark.parametrize("period", [0, 480])
def test_targets_are_needed_only_on_the_watched_frames(planner, period):
    clock = Clock(np.arange(481) / 24, 24)
    source = Motion(swaying(481, 10), clock, np.broadcast_to(np.eye(4), (481, 4, 4)), period)
    starts, places = [0, 4.5, 9, 9.2, 14], np.random.default_rng(2).normal((0, 3, 1.5), 1, (5, 1, 3))
    paths = places + 0.5 * np.sin(clock.times)[:, None]
    watched = watched_frames(clock.times, starts, [0.8] * 5, 1.0)
    sparse = [TargetPath(frames, path[frames], 481) for frames, path in zip(watched, paths, strict=True)]
    assert max(map(len, watched[1:])) < 220
    plans = [
        planner(
            BODY,
            Direction([Cue(s, 0.8, "anger", 3, t) for s, t in zip(starts, each, strict=True)], STYLE, PARTS),
            source,
        )
        for each in (paths, sparse)
    ]
    assert abs(plans[0].head - plans[1].head).max() < 1e-9
