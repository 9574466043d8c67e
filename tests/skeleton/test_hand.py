import numpy as np
import pytest
from hand_samples import arm_skeleton

from delsart_addon.geometry import unit
from delsart_addon.skeleton import ANGLES, FLEX, Pose, finger_angles, finger_bends, measure_hand


def posed(skeleton, side, angles):
    root = side + "Hand"
    pose = Pose({root: skeleton.positions[root][None]}, {root: np.eye(3)[None]})
    pose.hang(skeleton, finger_bends(measure_hand(skeleton, side), angles))
    return pose


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("curl", [0, 35])
def test_zero_is_flat_whatever_the_rest_pose(side, curl):
    skeleton = arm_skeleton(side, curl)
    hand, at = measure_hand(skeleton, side), posed(skeleton, side, np.zeros((1, 21))).positions
    assert hand.palm == pytest.approx([0, 0, -1])
    for chain in hand.chains[1:]:
        for a, b in zip(chain, chain[1:], strict=False):
            assert unit(at[b] - at[a])[0] == pytest.approx(hand.along)


def test_both_hands_mirror_and_flex_toward_the_palm():
    angles = np.random.default_rng(0).uniform(0.1, 0.7, (4, 21))
    left, right = (posed(arm_skeleton(side), side, angles).positions for side in ("left", "right"))
    for joint, at in left.items():
        assert right[joint.replace("left", "right")] == pytest.approx(at * [-1, 1, 1])
    assert (left["leftIndexDistal"][:, 2] < left["leftIndexProximal"][:, 2]).all()


@pytest.mark.parametrize("side", ["left", "right"])
def test_angles_come_back_from_bends(side):
    hand = measure_hand(arm_skeleton(side, curl=20), side)
    angles = np.random.default_rng(1).uniform(-0.3, 0.9, (50, len(ANGLES)))
    angles[:, FLEX[1:]] *= 2
    assert finger_angles(hand, finger_bends(hand, angles)) == pytest.approx(angles)


@pytest.mark.parametrize("joints", [1, 2])
def test_short_fingers_get_the_same_bends_back(joints):
    hand = measure_hand(arm_skeleton("left", joints=joints), "left")
    bends = finger_bends(hand, np.random.default_rng(2).uniform(0, 0.8, (9, 21)))
    for joint, bend in finger_bends(hand, finger_angles(hand, bends)).items():
        assert bend == pytest.approx(bends[joint])


def test_a_hand_without_fingers_is_estimated():
    hand = measure_hand(arm_skeleton("right", joints=0), "right")
    assert pytest.approx(np.array([[1, 0, 0], [0, 1, 0], [0, 0, -1]])) == hand.axes.T
    assert finger_bends(hand, np.zeros((1, 21))) == {}
