from dataclasses import replace

import numpy as np
import pytest
from hand_samples import arm_skeleton

from delsart_addon.geometry import length
from delsart_addon.hands import HIGH, LOW, PINCH, fitted_angles, starter
from delsart_addon.skeleton import FLEX, hand_points, measure_hand


def hand_with(thumb, joints=3):
    hand = measure_hand(arm_skeleton("left", curl=15, joints=joints), "left")
    return replace(hand, segments=hand.segments * np.array([thumb, 1, 1, 1, 1])[:, None])


@pytest.mark.parametrize(("thumb", "joints"), [(0.9, 3), (1.3, 3), (1.1, 2)])
def test_a_pinch_meets_on_any_proportions(thumb, joints):
    hand, values = hand_with(thumb, joints), np.zeros((2, 27))
    values[:, :5], values[:, FLEX[1]] = np.radians([5, 25, 20, 15, 15]), np.radians([35, 45, 25])
    values[1, PINCH.start] = 1
    angles = fitted_angles(hand, values)
    free, pinched = length(hand_points(hand, angles, 0)[:, 3] - hand_points(hand, angles, 1)[:, 3])
    assert pinched < 0.1 < free
    assert (angles[0] == values[0, :21]).all()
    assert ((LOW[:21] <= angles) & (angles <= HIGH[:21])).all()


@pytest.mark.parametrize("thumb", [1.0, 1.4])
@pytest.mark.parametrize("base", [0, 35, 50])
def test_a_fist_closes_with_the_thumb_on_the_fingers(thumb, base):
    hand, values = hand_with(thumb), starter().blend("gripping", {}, "left").at(np.array([0.32]))
    values[:, FLEX[0, 0]] = np.radians(base)
    angles = fitted_angles(hand, values)
    backs = max(hand_points(hand, angles, f)[0, 1:3, 2].mean() for f in (1, 2))
    assert 0.08 < hand_points(hand, angles, 0)[0, 3, 2] - backs < 0.3


@pytest.mark.parametrize("emotion", ["neutral", "sadness", "pride"])
def test_the_thumb_does_not_jump_as_a_fist_closes(emotion):
    values = starter().blend("gripping", {emotion: 1}, "left").at(np.linspace(0, 1, 1000))
    assert np.degrees(abs(np.diff(fitted_angles(hand_with(1.2), values), axis=0))).max() < 4
