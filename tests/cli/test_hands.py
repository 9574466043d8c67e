import pytest
from hand_samples import bvh_text, grasping

from delsart_addon import api
from delsart_addon.cli._main import execute
from delsart_addon.scene.curves import curves_of, read_points


@pytest.fixture
def character(mannequin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    api.bake_hands(mannequin, api.starter_hands(), "pat", "neutral", 0).name = "theirs"
    api.save_character(mannequin, "in.blend")
    return keys(mannequin)


def keys(armature, action=None):
    return {place: read_points(curve).tolist() for place, curve in curves_of(armature, action).items()}


@pytest.mark.parametrize("what", ["--motion grasp --takes grasp_neutral.bvh --save-model a.hands", "--own-motion"])
def test_it_writes_a_new_clip_and_keeps_the_inputs(blender, character, tmp_path, capsys, what):
    (tmp_path / "grasp_neutral.bvh").write_text(bvh_text(grasping()))
    assert execute(f"hands in.blend -o out.blend --emotion sad --strength 4 --clip ours {what}".split()) == 0
    assert "carried over" in capsys.readouterr().err
    armature = api.open_character("out.blend")
    assert armature.animation_data.action.name == "ours" and keys(armature) != character
    assert keys(armature, blender.data.actions["theirs"]) == character
    assert (tmp_path / "a.hands").exists() == ("save" in what)


def test_a_refusal_writes_nothing(character, tmp_path, capsys):
    assert execute(["hands", "in.blend", "-o", "out.glb", "--motion=juggle", "--emotion=sad", "--strength=4"]) == 1
    assert "Choose one of: gripping" in capsys.readouterr().err and not (tmp_path / "out.glb").exists()
