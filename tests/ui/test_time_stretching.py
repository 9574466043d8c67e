"""With Time Stretching, the sidebar counts in the keys' frames and not the playhead's."""

import numpy as np
import pytest


@pytest.fixture
def scene(blender, mannequin):
    """At half speed, with the playhead on frame 10 of the keys."""
    scene = blender.context.scene
    scene.render.frame_map_new = 200
    scene.frame_set(20)
    return scene


def test_beats_are_added_and_found_at_the_frame_that_plays(blender, mannequin, scene):
    blender.ops.delsart.add_beat()
    scene.frame_set(60)
    blender.ops.delsart.add_beat()
    assert [beat.frame for beat in mannequin.delsart_performance.beats] == [10, 30]
    blender.ops.delsart.jump_to_beat(next=False)
    assert scene.frame_current == 20
    blender.ops.delsart.jump_to_beat(next=True)
    assert scene.frame_current == 60


def test_a_new_contact_covers_a_second_or_the_preview_range(blender, mannequin, scene):
    blender.ops.delsart.add_contact()
    scene.use_preview_range, scene.frame_preview_end, scene.frame_preview_start = True, 80, 40
    blender.ops.delsart.add_contact()
    assert [(each.first, each.last) for each in mannequin.delsart_performance.contacts] == [(10, 22), (20, 40)]


def test_the_hand_preview_plays_in_real_time(blender, mannequin, scene):
    def after_six_pictures():
        scene.frame_set(20)
        scene.delsart_hands.preview = True
        scene.frame_set(26)
        blender.context.view_layer.update()
        tails = np.array([bone.tail for bone in mannequin.pose.bones])
        scene.delsart_hands.preview = False
        return tails

    stretched, rest = after_six_pictures(), np.array([bone.tail_local for bone in mannequin.data.bones])
    scene.render.frame_map_new = 100
    assert abs(stretched - after_six_pictures()).max() < 1e-5 < abs(stretched - rest).max()
