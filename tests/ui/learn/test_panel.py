import pytest

from delsart_addon import api
from delsart_addon.body.style import load_style
from scripts._walk import Walk, key_walk


def test_actions_are_labelled_learned_and_used(blender, mannequin, tmp_path):
    delsart, scene = blender.ops.delsart, blender.context.scene
    source = key_walk(mannequin, Walk(2), "Walk")
    delsart.add_style_actions()
    api.perform(mannequin, [api.Beat(1, "pride", 5)], source=source, pace=1, name="Walk Happy")
    delsart.add_style_actions()
    with pytest.raises(RuntimeError, match="None of the takes is neutral"):
        delsart.learn_style(filepath=str(tmp_path / "actor.toml"))
    scene.delsart_learn.takes["Walk"].emotion = "neutral"
    delsart.learn_style(filepath=str(tmp_path / "actor.toml"))
    assert [row.name for row in scene.delsart_learn.learned] == ["Happiness"]
    assert load_style(scene.delsart_pose.chosen_style()).emotions["happiness"].movement.pace == pytest.approx(
        0.72, abs=0.02
    )


def test_files_are_listed_once_and_can_be_removed(blender, tmp_path):
    for name in ("walk_neutral.bvh", "walk_sad.fbx", "notes.txt"):
        (tmp_path / name).touch()
    delsart, takes = blender.ops.delsart, blender.context.scene.delsart_learn.takes
    delsart.add_style_takes(directory=str(tmp_path))
    with pytest.raises(RuntimeError, match="in the list already"):
        delsart.add_style_takes(directory=str(tmp_path))
    assert [(take.motion, take.emotion) for take in takes] == [("walk", "neutral"), ("walk", "sadness")]
    delsart.remove_style_take()
    assert [take.name for take in takes] == ["walk_neutral.bvh"]
