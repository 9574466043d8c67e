import numpy as np
import pytest
from acting import BODY, STYLE, act
from arm_paths import through
from figures import heading

from delsart_addon.body.cues import Cue, unhurried
from delsart_addon.body.figure import both
from delsart_addon.geometry import length


def held(start, gesture, **options):
    return Cue(start, 1, "neutral", 0, gesture=gesture, **options)


@pytest.mark.parametrize("mirror", [False, True])
def test_one_arm_leads_a_change_and_mirror_swaps_them(mirror):
    pose = act([held(0, "hanging"), held(0.5, "hands-on-hips", mirror=mirror)], 2, life=0)
    heights = both(pose.positions, "Hand")[..., 2]
    left, right = ((heights - heights[0]) / (heights[-1] - heights[0]) > 0.5).argmax(0)
    assert (right - left if mirror else left - right) >= 2


def test_a_hand_leaves_the_nape_by_its_own_shoulder_and_not_across_the_face():
    at = through(BODY, STYLE, ["hand-behind-neck", "arms-crossed"]).positions
    hand = at["rightHand"] - at["head"]
    by_the_face = (hand[:, 2] > -0.15) & (hand[:, 1] > 0.05)
    assert by_the_face.any() and hand[by_the_face, 0].min() > 0.12


def test_folded_arms_open_before_they_fold_the_other_way():
    pose = act([held(0, "arms-crossed"), held(0.5, "arms-crossed", mirror=True)], 2, life=0)
    across = np.diff(both(pose.positions, "Hand")[..., 0])[:, 0]
    assert across[0] < 0 and across[-1] < 0 and across.max() > 0.2


def test_going_behind_the_back_takes_longer_unless_the_time_is_set():
    def seconds(gesture, timed):
        return unhurried([held(0, "hanging"), held(1, gesture, timed=timed)], STYLE)[1].duration

    assert seconds("behind-the-back", False) > 1.3
    assert seconds("behind-the-back", True) == seconds("arms-crossed", False) == 1


@pytest.mark.parametrize("gesture", ["hand-to-brow", "hand-at-chin", "hand-at-mouth", "hiding-the-face"])
@pytest.mark.parametrize("point", [(0, 0.5, -1), (1, 0.3, -1), (-1, 0.3, -1), (-2, 0, 4)])
def test_a_hand_stays_on_a_head_that_looks_far_round_with_its_elbow_down(gesture, point):
    target = np.tile(point, (24 * 3 + 1, 1))
    cues = [Cue(0, 1, "sadness", 4, gesture=gesture), Cue(0.5, 1, "sadness", 4, target, gesture=gesture)]
    at = act(cues, 3, life=0, parts={"head", "torso", "left_arm", "right_arm"}).positions
    assert np.ptp(length(at["rightHand"] - at["head"])) < 0.06
    assert (at["rightLowerArm"] - at["rightUpperArm"])[:, 2].max() < 0.02
    assert length(np.diff(at["rightLowerArm"], 2, axis=0)).max() < 0.02


def test_the_trunk_turns_with_a_head_that_has_a_hand_on_it():
    aside = np.tile([-3, 1, BODY.eyes[2]], (25, 1))
    free, resting = (act([held(0, name, look=aside)], 1, life=0).rotations for name in ("hanging", "hand-to-brow"))
    assert heading(resting["head"][0]) == pytest.approx(heading(free["head"][0]), abs=1)
    assert heading(resting["chest"][0]) > heading(free["chest"][0]) + 10
