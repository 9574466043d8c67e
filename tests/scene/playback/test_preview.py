"""A preview shows a pose, writes no keys, and leaves no trace."""

import pytest
from posing import animate, apart, channel_values, key, mix_modes, open_rigify, reopen, scramble, seen, swaying

from delsart_addon.scene.drive import drive
from delsart_addon.scene.playback import end_preview_of, show_preview
from delsart_addon.scene.rig import read_rig
from delsart_addon.scene.sampling import sample, sample_now


def show(armature, seed=0, owner="pose", joints=None):
    rig = read_rig(armature)
    pose = swaying(rig, seed=seed)
    show_preview(armature, drive(rig, pose, sample_now(rig), joints or rig.skeleton.joints), owner)
    return pose


@pytest.fixture
def posed(mannequin):
    mix_modes(mannequin)
    scramble(mannequin.pose.bones)
    return mannequin


def test_it_shows_without_keys_and_restores_exactly(posed):
    before, under = channel_values(posed), seen(posed)
    for seed in range(3):
        assert apart(show(posed, seed), seen(posed)) < 1e-4
        assert apart(sample_now(read_rig(posed)).pose, under) < 1e-4
    assert apart(sample(read_rig(posed), [1]).pose, under) < 1e-4
    end_preview_of(posed, "pose")
    assert channel_values(posed) == before
    assert posed.animation_data is None
    assert not any(bone.keys() for bone in posed.pose.bones)


@pytest.mark.parametrize("order", [("pose", "hands"), ("hands", "pose")])
def test_two_previews_end_in_either_order(posed, order):
    before = channel_values(posed)
    show(posed)
    show(posed, 1, "hands", ["leftHand", "leftIndexProximal"])
    for owner in order:
        assert channel_values(posed) != before
        end_preview_of(posed, owner)
    assert channel_values(posed) == before


def test_after_a_change_of_frame_the_animation_comes_back(blender, mannequin):
    rig = read_rig(mannequin)
    key(mannequin, swaying(rig, 9, seed=3), range(1, 10), joints=rig.skeleton.joints_of(["legs", "torso"]))
    expected = seen(mannequin, [7, 1])[:1]
    show(mannequin)
    blender.context.scene.frame_set(7)
    assert apart(sample_now(rig).pose, expected) < 1e-4
    assert apart(show(mannequin, 2), seen(mannequin)) < 1e-4
    end_preview_of(mannequin, "pose")
    assert apart(seen(mannequin), expected) < 1e-4


def test_keys_made_under_a_preview_outlast_it(mannequin):
    animate(mannequin, 3)
    pose = show(mannequin, 5)
    key(mannequin, pose)
    end_preview_of(mannequin, "pose")
    assert apart(seen(mannequin), pose) < 1e-4


def test_a_saved_file_holds_the_users_own_pose(blender, posed, tmp_path):
    before, path = channel_values(posed), tmp_path / "saved.blend"
    pose = show(posed)
    blender.ops.wm.save_as_mainfile(filepath=str(path))
    assert apart(seen(posed), pose) < 1e-4
    with blender.data.libraries.load(str(path.rename(tmp_path / "copy.blend"))) as (_, loaded):
        loaded.objects = ["Mannequin"]  # Appending runs none of our handlers.
    assert channel_values(loaded.objects[0]) == before
    reopen(path)
    assert channel_values(blender.data.objects["Mannequin"]) == before


def test_it_can_be_ended_after_an_undo(blender, posed):
    before = channel_values(posed)
    blender.ops.ed.undo_push(message="Start")
    for seed in (1, 2):
        show(posed, seed)
        blender.ops.ed.undo_push(message="Preview")
    blender.ops.ed.undo()
    armature = blender.data.objects["Mannequin"]
    assert channel_values(armature) != before
    end_preview_of(armature, "pose")
    assert channel_values(armature) == before


def test_it_notices_the_root_and_switches_changing_under_it(blender):
    armature = open_rigify()
    show(armature)
    armature.pose.bones["root"].location.x = 1
    armature.pose.bones["upper_arm_parent.L"]["IK_FK"] = 1.0
    armature.update_tag()
    blender.context.view_layer.update()
    assert apart(show(armature, 1), seen(armature), ["leftHand", "rightHand", "leftFoot"]) < 1e-3


@pytest.mark.parametrize("animation", [False, True])
def test_a_render_shows_the_animation_and_then_the_preview_is_back(blender, mannequin, tmp_path, animation):
    rig, scene, rendered = read_rig(mannequin), blender.context.scene, []
    key(mannequin, swaying(rig, 2, seed=3), [1, 2], joints=rig.skeleton.joints_of(["torso"]))
    blender.ops.object.camera_add()
    scene.camera, scene.frame_end = blender.context.object, 2
    scene.render.engine, scene.render.filepath = "CYCLES", str(tmp_path / "frame")
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.cycles.samples, scene.cycles.use_denoising = 1, False

    def look(_scene, depsgraph):
        if depsgraph.mode == "RENDER":
            rendered.append([bone.head[:] for bone in mannequin.evaluated_get(depsgraph).pose.bones])

    def render():
        rendered.clear()
        blender.app.handlers.frame_change_post.append(look)
        blender.ops.render.render(animation=animation)
        blender.app.handlers.frame_change_post.remove(look)
        return rendered.copy()

    expected = render()
    pose = show(mannequin, 5)
    assert expected and render() == expected
    limbs = rig.skeleton.joints_of(["left_arm"])[1:]
    assert all(abs(seen(mannequin).bend(rig.skeleton, j) - pose.bend(rig.skeleton, j)).max() < 1e-4 for j in limbs)
