"""Mocap whose rest pose does not stand. It must be posed as its twin is, which rests standing."""

import numpy as np
import pytest
from rig_families import build, smpl_x

from delsart_addon import api
from delsart_addon.geometry import X, Z, about, between, length
from delsart_addon.scene.rig import examine

JOINTS = ["head", *(side + part for side in ("left_", "right_") for part in ("shoulder", "wrist", "knee", "ankle"))]


def along_one_axis():
    sample = build(smpl_x)
    for side in sample.sides("left", "right"):
        for part, child in (("Shoulder", "UpperArm"), ("UpperArm", "LowerArm"), ("UpperLeg", "LowerLeg")):
            start, end = (sample.bones[sample.roles[side + each]][1] for each in (part, child))
            yield side + part, between(end - start, Z + 1e-3 * X)
            sample.moved(side + part, between(end - start, Z + 1e-3 * X))
    yield sample


def mocap(blender, lying=False):
    """Its limbs rest pointing up, and its clip turns them back: into a stand, or to lie on its back."""
    from mathutils import Matrix

    *turns, sample = along_one_axis()
    armature, half_turn, done = sample.armature(blender), about(Z, np.pi), np.eye(3)
    changes = {sample.roles[role]: half_turn @ turn.T @ half_turn for role, turn in turns}
    for name, turn in [*reversed(changes.items()), ("root", about(X, -np.pi / 2) if lying else done)]:
        bone = armature.pose.bones[name]
        axes = np.array(bone.bone.matrix_local)[:3, :3]
        bone.rotation_quaternion = Matrix((axes.T @ turn @ axes).tolist()).to_quaternion()
        for frame in (1, 20):
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    blender.context.scene.frame_set(1)
    return armature


def joints(blender, armature):
    blender.context.scene.frame_set(1)
    return np.array([armature.pose.bones[name].head for name in JOINTS])


def assert_posed_like_its_twin(blender, armature):
    rest, twin = [bone.matrix_local.copy() for bone in armature.data.bones], build(smpl_x).armature(blender)
    for each in (armature, twin):
        api.key_pose(each, "happiness", 5, frame=1, style="natural")
    assert length(joints(blender, armature) - joints(blender, twin)).max() < 0.07
    assert rest == [bone.matrix_local for bone in armature.data.bones]


def test_a_reference_is_found_in_the_motion_and_outlives_it(blender):
    armature = mocap(blender)
    before = joints(blender, armature)
    api.perform(armature, [api.Beat(0, "sadness", 5)], source=armature.animation_data.action, style="natural")
    moved = length(joints(blender, armature) - before)
    assert moved[0] > 0.03 and moved[[4, 8]].max() < 1e-3
    blender.data.batch_remove(list(blender.data.actions))
    assert_posed_like_its_twin(blender, armature)


@pytest.mark.parametrize("options", [{"source": "pose"}, {"source": "frame", "frame": 5}])
def test_with_no_upright_frame_the_user_is_told_to_choose_one_and_can(blender, options):
    armature = mocap(blender, lying=True)
    with pytest.raises(api.DelsartError, match="no frame of its motion is upright. Choose a reference pose"):
        api.key_pose(armature, "pride", 3)
    blender.ops.delsart.set_reference_pose(**options)
    assert examine(armature).reference.source in ("the chosen pose", "frame 5")
    armature.animation_data.action = None
    armature.pose.bones["root"].matrix_basis.identity()
    assert_posed_like_its_twin(blender, armature)
    blender.context.view_layer.objects.active = armature
    blender.ops.delsart.reset_reference_pose()
    assert "reference" not in armature.delsart_rig


def test_commands_presets_and_job_files_take_a_reference(blender, delsart, workspace):
    blender.ops.wm.read_homefile(use_empty=True)
    api.save_character(mocap(blender, lying=True), "lying.blend")
    pose = "pose lying.blend -o out.blend --emotion pride --strength 3"
    status, _, messages = delsart(pose)
    assert status == 1 and "--reference FRAME" in messages
    status, report, _ = delsart("inspect lying.blend --reference 5 --save-rig bones.json")
    assert status == 0 and "From frame 5" in report
    assert delsart(f"{pose} --reference 5")[0] == delsart(f"{pose} --rig bones.json")[0] == 0
    rows = "input,output,emotion,strength,reference,format\nlying.blend,a.blend,pride,3,5,2\n"
    rows += "lying.blend,b.blend,pride,3,\n"
    (workspace / "jobs.csv").write_text(rows)
    assert delsart("batch jobs.csv -o made")[0] == 1
    assert [path.name for path in (workspace / "made").glob("*.blend")] == ["a.blend"]
