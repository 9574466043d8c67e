from posing import apart, reopen, seen
from table_clip import FRAMES, at_a_table


def rows(armature):
    return [(c.hand, c.kind, c.first, c.last, c.own) for c in armature.delsart_performance.contacts]


def test_contacts_are_shown_shortened_freed_and_saved(blender, mannequin, tmp_path):
    at_a_table(mannequin)
    before, name = seen(mannequin, FRAMES), mannequin.name
    blender.context.scene.delsart_pose.emotion = "sadness"
    blender.ops.delsart.add_beat()
    blender.ops.delsart.perform()
    assert rows(mannequin) == [("right", "world", 1, 25, False)]
    mannequin.delsart_performance.contacts[0].last = 4
    blender.ops.delsart.perform()
    after = seen(mannequin, FRAMES)
    assert rows(mannequin) == [("right", "world", 1, 4, True)]
    assert apart(after[:4], before[:4], ["rightHand"]) < 2e-3 < 0.02 < apart(after, before, ["rightHand"])
    blender.ops.delsart.remove_contact()
    blender.ops.delsart.find_contacts()
    blender.ops.delsart.remove_contact()
    blender.context.scene.frame_set(3)
    blender.ops.delsart.add_contact()
    reopen(tmp_path / "shot.blend")
    assert rows(blender.data.objects[name]) == [("right", "free", 1, 25, True), ("right", "world", 3, 27, True)]
