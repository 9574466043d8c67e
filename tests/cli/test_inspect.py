"""`delsart inspect`."""

import json

import pytest
from rig_families import build, on_all_fours, unreal_5

from delsart_addon.cli._main import execute


@pytest.fixture
def saved(blender, tmp_path, capsys):
    def save():
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "character.blend"))
        capsys.readouterr()
        return str(tmp_path / "character.blend")

    return save


def test_json_lists_bones_facing_clips_and_what_cannot_be_driven(blender, saved, capsys):
    sample = build(unreal_5)
    armature = sample.armature(blender)
    for frame in (3, 9):
        armature.pose.bones["pelvis"].keyframe_insert("location", frame=frame)
    armature.pose.bones["head"].driver_add("rotation_quaternion")
    assert execute(["inspect", saved(), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["bones"] == sample.roles
    assert (report["humanoid"], report["facing"], report["up"]) == (True, "-Y", "+Z")
    assert list(report["clips"].values()) == [[3, 9]]
    assert list(report["undrivable"]) == ["head"]


def test_a_saved_preset_can_be_edited_and_given_back(blender, saved, tmp_path, capsys):
    build(unreal_5).armature(blender)
    file, preset = saved(), tmp_path / "rig.json"
    assert execute(["inspect", file, "--save-rig", str(preset)]) == 0
    preset.write_text(preset.read_text().replace('"neck_01"', '"neck_02"'))
    capsys.readouterr()
    assert execute(["inspect", file, "--rig", str(preset)]) == 0
    assert ["neck", "neck_02"] in [line.split() for line in capsys.readouterr().out.splitlines()]


def test_the_input_is_never_overwritten(blender, saved, tmp_path):
    build(unreal_5).armature(blender)
    file = saved()
    before = (tmp_path / "character.blend").read_bytes()
    assert execute(["inspect", file, "--save-rig", file]) == 1
    assert (tmp_path / "character.blend").read_bytes() == before


def test_a_quadruped_gets_its_report_and_a_refusal(blender, saved, capsys):
    on_all_fours().armature(blender)
    assert execute(["inspect", saved(), "--json"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["humanoid"] is False
    assert "upright trunk" in printed.err
