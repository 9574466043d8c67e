"""What is read into arrays is what Blender plays, and reading changes nothing."""

import numpy as np
import pytest
from posing import add_empty, animate, apart, channel_values, constrain, mix_modes, push_down, seen, turned

from delsart_addon.common import DelsartError
from delsart_addon.geometry import transform
from delsart_addon.scene.actions import new_action
from delsart_addon.scene.curves import curves_of
from delsart_addon.scene.playback import playing_range
from delsart_addon.scene.rig import read_rig
from delsart_addon.scene.sampling import sample, sample_now
from delsart_addon.scene.sampling._sampler import sample_points

FRAMES = np.arange(0, 24, 1.5)


def sparse(armature):
    for number, curve in enumerate(curves_of(armature).values()):
        for point in list(curve.keyframe_points)[-2:0:-2]:
            curve.keyframe_points.remove(point)
        for point in curve.keyframe_points:
            point.interpolation = ("BEZIER", "LINEAR", "CONSTANT", "SINE")[number % 4]
        curve.mute = number % 11 == 0


def cyclic(armature):
    for curve in curves_of(armature).values():
        curve.modifiers.new("CYCLES")
    armature.animation_data.action.update_tag()


def in_the_nla(armature):
    push_down(armature, 3).scale = 0.7


def driven(armature):
    armature.pose.bones["head"].driver_add("location", 0).driver.expression = "frame / 100"
    armature.pose.bones["spine"].driver_add("scale", 0).driver.expression = "1 + frame / 100"


def tracking(armature):
    constrain(armature, "upper_arm.L", "DAMPED_TRACK", target=add_empty((1, -1, 2)))


def travelling(armature):
    armature.parent = add_empty()
    for frame in (1, 20):
        for item in (armature, armature.parent):
            item.location, item.rotation_euler.z = (frame / 10, 0, 0), frame / 15
            item.keyframe_insert("location", frame=frame)
            item.keyframe_insert("rotation_euler", frame=frame)


def on_a_leash(armature):
    travelling(armature)
    armature.constraints.new("COPY_LOCATION").target = armature.parent


@pytest.mark.parametrize("change", [mix_modes, sparse, cyclic, in_the_nla, driven, tracking, travelling, on_a_leash])
def test_a_sample_is_what_blender_plays(blender, mannequin, change):
    animate(mannequin, 12)
    change(mannequin)
    rig = read_rig(mannequin)
    found, played = sample(rig, FRAMES), seen(mannequin, FRAMES)
    assert apart(found.pose, played) < 1e-4
    assert change is driven or turned(found.pose, played) < 0.05
    hand = mannequin.matrix_world @ mannequin.pose.bones["hand.L"].head
    assert np.allclose(transform(found.to_world, found.pose.positions["leftHand"])[-1], hand, atol=1e-4)
    assert apart(sample_now(rig).pose, played[-1:]) < 1e-4


@pytest.mark.parametrize("nla", [False, True])
def test_sampling_another_action_and_cancelling_leave_the_scene_alone(blender, mannequin, nla):
    other = animate(mannequin, 5, seed=2)
    expected = seen(mannequin, [1, 2, 3])
    playing = new_action(mannequin, "Playing")
    animate(mannequin, 5)
    if nla:
        in_the_nla(mannequin)
        playing = None
    blender.context.scene.frame_set(4)
    mannequin.pose.bones["hips"].location.x = 0.5  # Not keyed.
    before, rig = channel_values(mannequin), read_rig(mannequin)

    def cancel(done, total):
        raise KeyboardInterrupt

    assert apart(sample(rig, [1, 2, 3], other).pose, expected) < 1e-4
    with pytest.raises(KeyboardInterrupt):
        sample(rig, [1, 2, 3], other, progress=cancel)
    blender.context.view_layer.update()
    assert channel_values(mannequin) == before
    assert (mannequin.animation_data.action, blender.context.scene.frame_current) == (playing, 4)
    assert len(blender.data.scenes) == 1


def test_a_hidden_rig_is_read_all_the_same(mannequin):
    animate(mannequin, 5)
    tracking(mannequin)
    expected = seen(mannequin, [4, 1])
    mannequin.hide_viewport = True
    assert apart(sample(read_rig(mannequin), [4, 1]).pose, expected) < 1e-4
    assert apart(sample_now(read_rig(mannequin)).pose, expected[1:]) < 1e-4
    assert mannequin.hide_viewport


def test_points_follow_parents_constraints_and_bones(blender, mannequin):
    animate(mannequin, 12)
    travelling(mannequin)
    child, held = add_empty((1, 2, 3)), add_empty()
    child.parent = mannequin
    held.parent, held.parent_type, held.parent_bone = mannequin, "BONE", "hand.L"
    found = [sample_points(child, FRAMES), sample_points(held, FRAMES), sample_points(mannequin, FRAMES, "head")]
    assert blender.context.scene.frame_current == 1
    blender.context.scene.frame_set(9)
    head = mannequin.matrix_world @ mannequin.pose.bones["head"].head
    expected = [child.matrix_world.translation, held.matrix_world.translation, head]
    assert np.allclose(np.array(found)[:, 6], expected, atol=1e-4)
    with pytest.raises(DelsartError, match="no bone named 'tail'"):
        sample_points(mannequin, FRAMES, "tail")


def test_points_follow_a_falling_body(blender):
    blender.ops.mesh.primitive_cube_add()
    blender.ops.rigidbody.object_add()
    heights = sample_points(blender.context.object, range(1, 25))[:, 2]
    assert heights[-1] == pytest.approx(-0.5 * 9.81 * (23 / 24) ** 2, rel=0.05)
    assert blender.context.scene.frame_current == 1


def test_the_playing_range(mannequin):
    assert playing_range(mannequin) is None
    action = animate(mannequin, 12)
    assert playing_range(mannequin) == (1, 12)
    push_down(mannequin, 30)
    assert (playing_range(mannequin), playing_range(mannequin, action)) == ((30, 41), (1, 12))


@pytest.mark.parametrize("frames", [[], range(10**9), [float("nan")], [2e6]])
def test_impossible_frames_are_refused(mannequin, frames):
    with pytest.raises(DelsartError, match="frame"):
        sample(read_rig(mannequin), frames)
