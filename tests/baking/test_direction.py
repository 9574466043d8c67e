import numpy as np
import pytest
from hand_samples import grasping
from posing import add_empty, seen

from delsart_addon import api
from delsart_addon.baking import _direction
from delsart_addon.scene.rig import read_rig


def test_posed_arms_take_their_fingers_from_the_hand_model(mannequin):
    source, skeleton = api.key_pose(mannequin, "neutral", 0, frame=1), read_rig(mannequin).skeleton

    def finger(size):
        model = api.fit_hands([grasping(), grasping(size=size, emotion="happiness")])
        api.perform(mannequin, [api.Beat(1, "happiness", 5)], source=source, frames=(1, 4), full_arms=True, hands=model)
        return seen(mannequin, [2]).bend(skeleton, "leftMiddleIntermediate")

    assert abs(finger(0.4) - finger(1.3)).max() > 0.1


def test_the_feet_follow_a_target_through_a_later_beat_for_one_arm(mannequin):
    target = add_empty((0, -3, 1.5))
    for frame, target.location in ((120, (0, -3, 1.5)), (150, (3, 0.5, 1.5))):
        target.keyframe_insert("location", frame=frame)

    def foot(*later):
        api.perform(mannequin, [api.Beat(1, "neutral", 0), api.Beat(5, "anger", 3, target), *later], frames=(1, 220))
        return seen(mannequin, [100, 220]).rotations["leftFoot"]

    alone = foot()
    assert abs(alone[1] - alone[0]).max() > 0.5
    assert abs(foot(api.Beat(20, "fear", 3, parts={"left_arm"})) - alone).max() < 0.2


@pytest.mark.parametrize("count", [30, 120])
def test_each_target_is_sampled_only_around_its_beat(mannequin, monkeypatch, count):
    sampled, target_points = [], _direction.target_points

    def counted(target, frames, armature):
        sampled.append(len(frames))
        return target_points(target, frames, armature)

    monkeypatch.setattr(_direction, "target_points", counted)
    beats, frames = [api.Beat(24 * n, "anger", 3, (n, -3, 1)) for n in range(count)], np.arange(24.0 * count)
    _direction.direct(mannequin, beats, _direction.PerformOptions(), frames, np.tile(np.eye(4), (len(frames), 1, 1)))
    assert len(sampled) == count and sum(sampled) < 7 * len(frames)
