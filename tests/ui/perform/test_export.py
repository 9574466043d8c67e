import pytest
from exported import MILLIMETRE, clips_in, played
from posing import animate

from delsart_addon import api


@pytest.fixture
def source(mannequin):
    return animate(mannequin)


@pytest.mark.parametrize(("clips", "with_source"), [("results", False), ("all", True)])
def test_a_set_of_performances_goes_into_one_file(blender, mannequin, source, tmp_path, clips, with_source):
    for name, emotion in (("Sad", "sadness"), ("Angry", "anger")):
        api.perform(mannequin, [api.Beat(1, emotion, 4)], source=source, name=name)
    wanted, angry = {"Sad", "Angry", *[source.name] * with_source}, played(mannequin)["hand.L"]
    blender.ops.delsart.export_character(filepath=str(tmp_path / "hero.v2"), clips=clips)
    found = clips_in(tmp_path / "hero.v2.glb")
    assert found.keys() == wanted and abs(found["Angry"]["hand.L"][0] - angry[0]).max() < MILLIMETRE


def test_a_layer_goes_as_one_clip_with_the_keys_on_it(blender, mannequin, source, tmp_path):
    api.perform(mannequin, [api.Beat(1, "sadness", 4)], source=source, output="layer")
    arm = mannequin.pose.bones["upper_arm.L"]
    arm.rotation_quaternion.x += 0.4
    arm.keyframe_insert("rotation_quaternion", frame=1)
    polished = played(mannequin)["hand.L"][0]
    blender.ops.delsart.export_character(filepath=str(tmp_path / "hero.fbx"))
    (clip,) = clips_in(tmp_path / "hero.fbx").values()
    assert len(clip["hand.L"]) > 1 and abs(clip["hand.L"][0] - polished).max() < MILLIMETRE


def test_refusals_write_nothing(blender, source, tmp_path):
    with pytest.raises(RuntimeError, match="has no performance"):
        blender.ops.delsart.export_character(filepath=str(tmp_path / "hero.glb"))
    with pytest.raises(RuntimeError, match="has no name"):
        blender.ops.delsart.export_character(filepath=f"{tmp_path}/", clips="all")
    assert not any(tmp_path.iterdir())
