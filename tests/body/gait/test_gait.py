from dataclasses import replace

import numpy as np
import pytest
from figures import figure

from delsart_addon.body.cues import Cue
from delsart_addon.body.figure import both
from delsart_addon.body.gait import gait_of, movement_over, warp_stride
from delsart_addon.body.gait._gait import soles
from delsart_addon.body.plan import Direction, plan_over_motion
from delsart_addon.body.solve import solve
from delsart_addon.body.style import load_style
from delsart_addon.geometry import X, about, length
from delsart_addon.motion import Clock, Motion
from delsart_addon.skeleton import PARTS, Pose
from scripts._walk import Walk

BODY, STYLE, RATE = figure(droop=40), load_style("natural"), 24
WALKS = {
    "walk": Walk(3),
    "back": Walk(3, stride=(0, -1)),
    "run": Walk(4, 18, (0, 2.4), stance=0.35),
    "sidestep": Walk(3, stride=(0.55, 0)),
    "turn": Walk(3, stride=(0, 1.1), turn=0.9),
}


def observed(pose):
    return Motion.observed(pose, Clock(np.arange(len(pose.positions["hips"])) / RATE, RATE))


def layered(pose, *beats, stride=0.0):
    motion, cues = observed(pose), [Cue(start, 0.8, emotion, 5) for start, emotion in beats]
    gait = gait_of(BODY, motion)
    warp = warp_stride(gait, movement_over(motion.clock.times, cues, STYLE), stride) if stride else None
    result = solve(BODY, plan_over_motion(BODY, Direction(cues, STYLE, PARTS), motion, gait, warp))
    return Pose({joint: at + (warp.travel if warp else 0) for joint, at in result.positions.items()}, result.rotations)


def slip(pose, source):
    """The furthest in a frame that a sole slides while the source has it planted."""
    before, after = (np.diff(soles(BODY, each), axis=0) for each in (source, pose))
    return length(after[..., :2]).min(2)[length(before).min(2) < 1e-6].max()


def knees(pose):
    return np.degrees(BODY.leg.bend_for(length(both(pose.positions, "UpperLeg") - both(pose.positions, "Foot"))))


def distance(pose):
    return length(np.diff(pose.positions["hips"][::26, :2], axis=0)).sum()


@pytest.mark.parametrize("name", WALKS)
def test_ground_speed_is_the_same_on_the_spot(name):
    walk = WALKS[name]
    for pose in (walk.travelling(BODY), walk.on_the_spot(BODY)):
        found = gait_of(BODY, observed(pose)).distance()
        assert found == pytest.approx(walk.cycles * np.hypot(*walk.stride), rel=0.05)


@pytest.mark.parametrize("emotion", ["sadness", "happiness", "anger", "fear"])
@pytest.mark.parametrize("name", WALKS)
def test_stride_scales_the_travel_with_planted_feet_and_easy_knees(name, emotion):
    source = WALKS[name].travelling(BODY)
    pose = layered(source, (0, emotion), stride=1)
    assert distance(pose) / distance(source) == pytest.approx(STYLE.emotions[emotion].movement.stride, abs=0.03)
    assert slip(pose, source) < 0.003
    assert length(both(pose.positions, "LowerLeg") - both(pose.positions, "Foot")) == pytest.approx(0.5, abs=1e-3)
    assert abs(np.diff(knees(pose), 2, axis=0)).max() < 1.3 * abs(np.diff(knees(source), 2, axis=0)).max() + 3
    assert soles(BODY, pose)[..., 2].min() > soles(BODY, source)[..., 2].min() - 0.005


def test_feet_stay_planted_while_the_stride_changes():
    source = Walk(6).travelling(BODY)
    pose = layered(source, (0, "neutral"), (2.5, "sadness"), (4.5, "anger"), stride=1)
    assert slip(pose, source) < 0.003
    assert length(pose.positions["leftFoot"] - source.positions["leftFoot"])[:30].max() < 1e-3


def test_a_loop_on_the_spot_stays_there_and_closed():
    pose = layered(Walk().on_the_spot(BODY), (0, "fear"), stride=1)
    assert max(length(at[0] - at[-1]) for at in pose.positions.values()) < 1e-3
    assert gait_of(BODY, observed(pose)).distance() == pytest.approx(0.68 * 1.36, rel=0.05)


def test_bounce_and_sway_differ_by_emotion_on_the_same_footprints():
    source = Walk(3).on_the_spot(BODY)
    poses = {emotion: layered(source, (0, emotion)) for emotion in ("sadness", "happiness", "pride", "fear")}
    bounce = {e: pose.positions["hips"][:, 2].std() / source.positions["hips"][:, 2].std() for e, pose in poses.items()}
    sway = {emotion: pose.positions["neck"][:, 0].std() for emotion, pose in poses.items()}
    assert bounce["happiness"] > 2.3 and max(bounce["pride"], bounce["fear"]) < 0.8
    assert sway["sadness"] > 2 * sway["fear"]
    for pose in poses.values():
        assert length(both(pose.positions, "Foot") - both(source.positions, "Foot")).max() < 1e-6


def talking():
    pose, beat = Walk(4, stride=(0, 0)).on_the_spot(BODY)[np.zeros(105, int)], np.sin(np.arange(105) * 0.4)
    bends = {joint: pose.bend(BODY.skeleton, joint) for joint in BODY.skeleton.joints[1:]}
    bends["rightLowerArm"] = about(BODY.arm.hinge[1], 1.3 + 0.3 * beat) @ bends["rightLowerArm"]
    pose.hang(BODY.skeleton, bends)
    return pose


def test_with_no_steps_the_feet_stay_and_gestures_take_their_size():
    source = talking()
    large, small = (layered(source, (0, emotion), stride=1) for emotion in ("happiness", "sadness"))
    size = [length(pose.positions["rightHand"].std(0)) for pose in (small, source, large)]
    assert 0.4 < size[0] / size[1] < 0.8 and 1.15 < size[2] / size[1] < 1.6
    assert length(both(large.positions, "Foot") - both(source.positions, "Foot")).max() < 1e-6
    assert np.ptp(large.positions["hips"], axis=0).max() < 1e-6


def test_a_slope_keeps_its_own_steps():
    source = Walk(4).travelling(BODY)
    tilt = np.eye(4)[None].copy()
    tilt[0, :3, :3] = about(X, 0.2)
    motion = observed(source.moved(tilt))
    movement = movement_over(motion.clock.times, [Cue(0, 1, "sadness", 5)], STYLE)
    assert warp_stride(gait_of(BODY, replace(motion, period=0)), movement, 1).factor[30:-30] == pytest.approx(
        1, abs=0.02
    )


def test_a_loop_that_creeps_along_unevenly_stays_on_the_spot():
    source = Walk(1, 60, (0, 0.4)).on_the_spot(BODY)
    uneven = np.linspace(0, 1, 61) + 0.12 * np.sin(2 * np.pi * np.linspace(0, 1, 61))
    pose = layered(observed(source)._at(uneven, observed(source).clock).pose, (0, "sadness"), stride=1)
    assert length(pose.positions["hips"][0] - pose.positions["hips"][-1]) < 1e-6
