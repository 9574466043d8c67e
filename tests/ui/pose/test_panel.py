import pytest
from figures import elevation
from posing import apart, channel_values, reopen, seen

from delsart_addon import api
from delsart_addon.scene.curves import curves_of
from delsart_addon.ui.pose import _preview
from delsart_addon.ui.shared import watch_previews


def test_preview_follows_the_sliders_and_writes_no_keys(blender, mannequin):
    settings, before = blender.context.scene.delsart_pose, channel_values(mannequin)
    settings.emotion, settings.strength, settings.preview = "sadness", 5, True
    assert elevation(seen(mannequin).rotations["head"]) < -30
    settings.strength = 2
    assert -20 < elevation(seen(mannequin).rotations["head"]) < -10
    settings.legs = False
    assert tuple(mannequin.pose.bones["thigh.L"].rotation_quaternion) == (1, 0, 0, 0)
    settings.preview = False
    assert channel_values(mannequin) == before and not blender.data.actions


def test_preview_moves_to_the_selected_character(blender, mannequin):
    before = channel_values(mannequin)
    blender.context.scene.delsart_pose.preview = True
    blender.ops.delsart.add_mannequin()
    assert channel_values(mannequin) == before != channel_values(blender.context.object)


def test_a_refused_preview_says_why_and_shows_nothing(blender, mannequin):
    settings, before = blender.context.scene.delsart_pose, channel_values(mannequin)
    settings.preview, settings.style = True, "file"
    assert "needs a file" in _preview.preview.messages[0] and channel_values(mannequin) == before


def test_a_file_saved_during_a_preview_opens_without_it(blender, mannequin, tmp_path):
    before = channel_values(mannequin)
    blender.context.scene.delsart_pose.preview = True
    reopen(tmp_path / "shot.blend")
    assert not blender.context.scene.delsart_pose.preview
    assert channel_values(blender.data.objects["Mannequin"]) == before


def test_key_pose_keys_what_the_preview_shows(blender, mannequin):
    settings = blender.context.scene.delsart_pose
    settings.emotion, settings.style, settings.mirror, settings.seed = "fear", "natural", True, 3
    settings.influence, settings.blend_share, settings.arms_cell, settings.preview = 0.7, 0.2, "nor-ex", True
    shown = seen(mannequin)
    assert blender.ops.delsart.key_pose() == {"FINISHED"}
    settings.preview = False
    assert apart(seen(mannequin, [1]), shown) < 1e-4
    assert all(f'"{curve.group.name}"' in curve.data_path for curve in curves_of(mannequin).values())


def test_a_copied_style_is_put_to_use(blender, mannequin, tmp_path):
    blender.ops.delsart.copy_style(filepath=str(tmp_path / "mine.toml"))
    style = blender.context.scene.delsart_pose.chosen_style()
    assert (
        style == str(tmp_path / "mine.toml")
        and api.delsarte_map("pride", 5, False, style=style)["arms"].end == "nor-ex"
    )


def test_with_no_armature_it_says_what_to_do(blender):
    with pytest.raises(RuntimeError, match="Add Mannequin"):
        blender.ops.delsart.key_pose()


def test_a_new_mannequin_steps_out_of_the_cube_but_not_off_the_floor(blender):
    blender.ops.mesh.primitive_plane_add(size=20)
    blender.ops.delsart.add_mannequin()
    assert blender.context.object.location.x == 0
    blender.ops.mesh.primitive_cube_add()
    blender.ops.delsart.add_mannequin()
    assert 1.5 <= blender.context.object.location.x <= 2


def test_picking_a_skin_as_the_target_picks_its_character(blender, mannequin):
    settings = blender.context.scene.delsart_pose
    settings.target = mannequin.children[0]
    assert settings.target == mannequin


def test_the_preview_follows_its_target_while_that_is_selected_and_moved(blender, mannequin):
    other, settings = api.add_mannequin(), blender.context.scene.delsart_pose
    other.location.y, rest = -2, channel_values(other)
    blender.context.view_layer.objects.active = mannequin
    blender.context.view_layer.update()
    settings.emotion, settings.target, settings.preview = "neutral", other, True
    level = elevation(seen(mannequin).rotations["head"])
    blender.context.view_layer.objects.active = other
    other.location.z = 1
    blender.context.view_layer.update()
    watch_previews()  # Timers do not run without a window.
    assert elevation(seen(mannequin).rotations["head"]) > level + 15 and channel_values(other) == rest


@pytest.mark.parametrize("panel", ["delsart_pose", "delsart_hands"])
def test_whatever_steps_through_frames_sees_the_animation_alone(blender, mannequin, panel):
    scene = blender.context.scene
    api.key_pose(mannequin, "pride", 3, frame=1, parts={"head"})
    scene.frame_set(2)
    animated = channel_values(mannequin)
    getattr(scene, panel).preview = True
    shown = channel_values(mannequin)
    scene.frame_set(2)
    assert channel_values(mannequin) == animated != shown
    watch_previews()
    assert channel_values(mannequin) == shown
