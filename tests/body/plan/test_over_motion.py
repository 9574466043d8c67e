import numpy as np
import pytest
from figures import elevation, figure, heading, roughness

from delsart_addon.body.figure import both
from delsart_addon.body.plan import Cue, Direction, plan_over_motion
from delsart_addon.body.solve import solve
from delsart_addon.body.style import load_style
from delsart_addon.common import EMOTIONS
from delsart_addon.geometry import X, Z, about, length, unrotate
from delsart_addon.motion import Clock, Motion
from delsart_addon.skeleton import PARTS, Pose

BODY, COUNT = figure(droop=78), 97


def walk(turning=0.0, seated=False):
    """Three synthetic strides on the spot, ending as they began."""
    phase = np.linspace(0, 6 * np.pi, COUNT)
    flex = dict.fromkeys(BODY.skeleton.joints[1:], 0 * phase)
    for side, way in (("left", 1), ("right", -1)):
        swing = way * np.sin(phase)
        flex[side + "UpperLeg"] = 1.5 + 0 * phase if seated else 0.15 + 0.35 * swing
        flex[side + "LowerLeg"] = -1.5 + 0 * phase if seated else -0.35 - 0.3 * way * np.cos(phase)
        flex[side + "UpperArm"], flex[side + "LowerArm"] = -0.3 * swing, 0.4 - 0.15 * swing
    hips = np.tile([0, 0, 0.6 if seated else 1.07], (COUNT, 1))
    pose = Pose({"hips": hips}, {"hips": about(Z, np.linspace(0, turning, COUNT))})
    pose.hang(BODY.skeleton, {joint: about(X, angle) for joint, angle in flex.items()})
    return pose


def layer(source, emotion, strength=5, target=None, parts=PARTS, **options):
    cues = [Cue(0, 1, emotion, strength, target)]
    direction = Direction(cues, load_style("natural"), set(parts), **options)
    return solve(BODY, plan_over_motion(BODY, direction, Motion.observed(source, Clock(np.arange(COUNT) / 24, 24))))


def moved(one, other, joints=None):
    return max(length(one.positions[joint] - other.positions[joint]).max() for joint in joints or one.positions)


@pytest.mark.parametrize("emotion", EMOTIONS[1:])
def test_feet_and_loop_are_kept(emotion):
    source = walk()
    pose = layer(source, emotion)
    assert moved(pose, source, ["leftFoot", "rightFoot", "leftToes"]) < 1e-6
    assert moved(pose, source) > 0.04
    assert moved(pose[:1], pose[-1:]) < 1e-6
    assert roughness(pose) < 1.5 * roughness(source) + 0.01


@pytest.mark.parametrize(("emotion", "strength"), [("neutral", 5), ("anger", 0)])
def test_neutral_and_strength_0_change_nothing(emotion, strength):
    source = walk(turning=3)
    pose = layer(source, emotion, strength, np.tile([3.0, 1, 2], (COUNT, 1)), full_arms=True)
    assert max(abs(pose.rotations[joint] - source.rotations[joint]).max() for joint in source.rotations) < 1e-6


def test_the_swing_shrinks_in_sadness_and_grows_in_happiness():
    sad, plain, happy = (
        np.ptp(layer(walk(), e).positions["leftHand"][:, 1]) for e in ("sadness", "neutral", "happiness")
    )
    assert sad < 0.5 * plain and happy > 1.4 * plain


def test_a_turning_walk_gets_the_same_carriage():
    straight, turning = layer(walk(), "shame"), layer(walk(turning=7), "shame")
    for joint in ("head", "leftHand"):
        seen = unrotate(turning.rotations["hips"], turning.positions[joint] - turning.positions["hips"])
        assert length(seen - (straight.positions[joint] - straight.positions["hips"]))[24:-24].max() < 0.02


def test_a_seated_pelvis_stays_on_its_chair():
    source = walk(seated=True)
    pose = layer(source, "fear")
    assert moved(pose, source, ["hips", "leftLowerLeg"]) < 1e-9
    assert moved(layer(walk(), "fear"), walk(), ["hips"]) > 0.03


def test_an_arm_that_is_left_out_keeps_its_bends():
    source = walk()
    pose = layer(source, "anger", parts=set(PARTS) - {"left_arm"}, full_arms=True)
    for joint in ("leftShoulder", "leftUpperArm", "leftLowerArm", "leftHand"):
        assert np.allclose(pose.bend(BODY.skeleton, joint), source.bend(BODY.skeleton, joint), atol=1e-6)


def test_full_arms_are_crossed_while_walking():
    pose = layer(walk(), "contempt", full_arms=True)
    left, right = unrotate(
        pose.rotations["chest"][:, None], both(pose.positions, "Hand") - pose.positions["chest"][:, None]
    ).T[0]
    assert left.min() > 0 > right.max()


def test_the_head_lets_go_of_a_target_that_passes_behind():
    bearing = np.linspace(0, 2 * np.pi, COUNT)
    target = np.stack([-4 * np.sin(bearing), 4 * np.cos(bearing), np.full(COUNT, 1.8)], -1)
    pose = layer(walk(), "sadness", 1, target)
    turn = heading(pose.rotations["head"])
    assert turn[12] == pytest.approx(45, abs=5) and turn[-13] == pytest.approx(-45, abs=5)
    assert abs(np.diff(turn)).max() < 9 and abs(turn - heading(pose.rotations["chest"])).max() < 71
    assert abs(elevation(pose.rotations["head"]) + 6).max() < 3
