"""The Rig panel's operators."""

import pytest
from rig_families import build, mmd, on_all_fours

from delsart_addon import api


@pytest.fixture
def armature(blender):
    return build(mmd).armature(blender)


def test_choosing_turning_and_resetting(blender, armature):
    operators, found = blender.ops.delsart, api.detect_bones(armature)
    operators.choose_bone(role="head", bone="首")
    operators.choose_bone(role="leftToes", bone="(none)")
    assert api.detect_bones(armature)["head"] == "首"
    assert "leftToes" not in api.detect_bones(armature)
    operators.reset_rig(role="head")
    operators.turn_around()
    assert api.detect_bones(armature)["head"] == "頭"
    assert api.detect_bones(armature)["leftHand"] == found["rightHand"]
    operators.reset_rig()
    assert api.detect_bones(armature) == found


def test_a_preset_is_saved_and_loaded(blender, armature, tmp_path):
    operators, path = blender.ops.delsart, str(tmp_path / "rig.json")
    operators.choose_bone(role="head", bone="首")
    operators.save_rig_preset(filepath=path)
    operators.reset_rig()
    operators.load_rig_preset(filepath=path)
    assert api.detect_bones(armature)["head"] == "首"
    with pytest.raises(RuntimeError, match="Cannot read"):
        operators.load_rig_preset(filepath=str(tmp_path / "missing.json"))


def test_a_refused_rig_can_be_accepted(blender):
    armature = on_all_fours().armature(blender)
    blender.ops.delsart.accept_bones()
    with pytest.warns(api.DelsartWarning, match="does not stand upright"):
        assert api.detect_bones(armature)["leftHand"] == "mixamorig:LeftHand"
