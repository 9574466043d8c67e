from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from figures import figure

from delsart_addon.body.cues import Cue
from delsart_addon.body.gait import gait_of, movement_over, warp_stride
from delsart_addon.body.learn import BodyTake, learn
from delsart_addon.body.learn._take import frames_of
from delsart_addon.body.plan import Direction, plan_over_motion
from delsart_addon.body.solve import solve
from delsart_addon.body.style import load_style
from delsart_addon.body.style._reader import parse_style
from delsart_addon.common import DelsartError, DelsartWarning
from delsart_addon.geometry import about
from delsart_addon.motion import Clock, Motion
from delsart_addon.skeleton import PARTS, Pose
from scripts._walk import Walk

BODY, BASE = figure(droop=40), load_style("natural")
ACTOR = parse_style(
    """extends = "natural"
    [emotions.fear]
    carriage = { pitch = 20, neck = 0, elbows_out = 15, elbow_bend = 10, swing = 1.6, sink = 0.04, shoulder_lift = 0 }
    movement = { pace = 0.8, stride = 0.8, bounce = 1.7, sway = 5, swagger = 6 }""",
    "actor",
)


def take(emotion, pose, activity="walk", rate=24.0):
    clock = Clock(np.arange(len(pose.positions["hips"])) / rate, rate)
    return BodyTake(f"{activity}_{emotion}", activity, emotion, BODY, Motion.observed(pose, clock))


@cache
def plain():
    return take("neutral", Walk(3).travelling(BODY))


@cache
def acted(strength=5):
    """Longer than the neutral take, on the spot, round a bend, and starting on the other foot."""
    motion, cues = take("", Walk(5, turn=0.2).on_the_spot(BODY)[13:120]).motion, [Cue(0, 1, "fear", strength)]
    gait, movement = gait_of(BODY, motion), movement_over(motion.clock.times, cues, ACTOR)
    plan = plan_over_motion(BODY, Direction(cues, ACTOR, PARTS), motion, gait, warp_stride(gait, movement, 1))
    return take("fear", solve(BODY, plan), rate=24 * movement["pace"][0])


def test_it_finds_the_style_that_made_a_take():
    style, fits = learn([acted(), plain()], BASE)
    found, own = style.emotions["fear"], ACTOR.emotions["fear"]
    assert list(fits) == ["fear"] and fits["fear"].closed > 0.85 and not fits["fear"].fingers
    for name, within in (("pace", 0.02), ("stride", 0.03), ("bounce", 0.2), ("sway", 1), ("swagger", 1.5)):
        assert getattr(found.movement, name) == pytest.approx(getattr(own.movement, name), abs=within)
    for name, within in (("pitch", 2), ("elbows_out", 3), ("elbow_bend", 3), ("swing", 0.15), ("sink", 0.01)):
        assert found.carriage[name, 0] == pytest.approx(own.carriage[name, 0], abs=within)
    assert style.posture("fear", 5)["pitch"] == pytest.approx(np.radians(20), abs=0.05)
    assert style.emotions["pride"] == BASE.emotions["pride"] and found.movement.size == own.movement.size


def test_takes_under_one_label_are_combined_and_standing_about_is_ignored():
    waiting = frames_of(plain().motion.pose, np.clip(np.arange(-70, 150), 0, 78))
    style, fits = learn([take("neutral", waiting), acted(), acted(1)], BASE)
    assert len(fits["fear"].takes) == 2
    assert style.emotions["fear"].carriage["pitch", 0][0] == pytest.approx(12, abs=2)
    assert style.emotions["fear"].movement.pace == pytest.approx(0.8**0.6, abs=0.03)


def wave(size, speed, count):
    pose = frames_of(Walk(stride=(0, 0)).on_the_spot(BODY), np.zeros(count, int))
    bends = {joint: pose.bend(BODY.skeleton, joint) for joint in BODY.skeleton.joints[1:]}
    angle = 1.2 + size * np.sin(speed * np.arange(count))
    pose.hang(BODY.skeleton, bends | {"rightLowerArm": about(BODY.arm.hinge[1], angle)})
    return Pose(pose.positions, pose.rotations)


def test_a_take_with_no_steps_gives_pace_and_size_and_leaves_the_gait():
    style, _ = learn([take("neutral", wave(0.3, 0.4, 90), "wave"), take("anger", wave(0.42, 0.55, 70), "wave")], BASE)
    found, before = style.emotions["anger"].movement, BASE.emotions["anger"].movement
    assert (found.pace, found.size) == pytest.approx((0.55 / 0.4, 1.4), rel=0.12)
    assert replace(found, pace=before.pace, size=before.size, attack=before.attack) == before


def test_a_take_that_hardly_differs_is_told():
    with pytest.warns(DelsartWarning, match="walk_pride hardly differs"):
        style, _ = learn([plain(), take("pride", Walk(4).travelling(BODY))], BASE)
    assert abs(style.carriage("pride", 5, False).values).max() < 0.06


def test_a_take_is_never_compared_with_another_motion():
    other = replace(acted(), name="run_fear", activity="run")
    with pytest.raises(DelsartError, match="run_fear has no neutral take of the same motion"):
        learn([plain(), other], BASE)
    with pytest.warns(DelsartWarning, match="Skipped: run_fear"):
        assert learn([plain(), other, acted()], BASE)[1]["fear"].takes == ("walk_fear",)


def test_it_needs_both_kinds_of_take():
    with pytest.raises(DelsartError, match="None of the takes is neutral"):
        learn([acted()], BASE)
    with pytest.raises(DelsartError, match="All of the takes are neutral"):
        learn([plain()], BASE)


def test_a_head_that_hangs_past_its_reach_spoils_nothing_else():
    pose = plain().motion.pose
    hung = Pose(pose.positions, pose.rotations | {"head": about(np.eye(3)[0], -2.1) @ pose.rotations["head"]})
    carriage = learn([plain(), take("sadness", hung)], BASE)[0].emotions["sadness"].carriage
    assert carriage["pitch", 0] == (-70,) and carriage["neck", 0][0] > -30 and abs(carriage["turn", 0][0]) < 5
