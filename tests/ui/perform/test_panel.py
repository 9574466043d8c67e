from pathlib import Path

import pytest
from figures import elevation
from posing import add_empty, animate, apart, reopen, seen

import delsart_addon

RELEASED = Path(__file__).parents[2] / "fixtures/format-1"


def add_beats(blender, *beats):
    for frame, emotion in beats:
        blender.context.scene.frame_set(frame)
        blender.context.scene.delsart_pose.emotion = emotion
        blender.ops.delsart.add_beat()


def listed(armature):
    return [(beat.frame, beat.emotion) for beat in armature.delsart_performance.beats]


def test_beats_are_added_moved_visited_and_removed(blender, mannequin):
    add_beats(blender, (50, "fear"), (10, "pride"), (30, "shame"))
    with pytest.raises(RuntimeError, match="already has a beat"):
        blender.ops.delsart.add_beat()
    blender.ops.delsart.jump_to_beat(next=False)
    assert blender.context.scene.frame_current == 10
    blender.context.scene.frame_set(15)
    blender.ops.delsart.move_beat()
    blender.ops.delsart.jump_to_beat(next=True)
    blender.ops.delsart.remove_beat()
    assert listed(mannequin) == [(50, "fear"), (15, "pride")]


def test_an_animated_character_keeps_its_motion_by_default(blender, mannequin):
    source = animate(mannequin)
    before = seen(mannequin, [5])
    add_beats(blender, (1, "sadness"))
    blender.context.scene.delsart_pose.preview = True
    blender.ops.delsart.perform()
    after = seen(mannequin, [5])
    assert (
        apart(after, before, ["leftFoot"]) < 1e-3
        and elevation(after.rotations["head"]) < elevation(before.rotations["head"]) - 15
    )
    blender.ops.delsart.toggle_result()
    assert mannequin.animation_data.action == source
    blender.ops.delsart.toggle_result()
    assert apart(seen(mannequin, [5]), after) < 1e-5
    blender.ops.delsart.remove_result()
    assert list(blender.data.actions) == [source] and listed(mannequin) == [(1, "sadness")]


def test_beats_past_the_end_are_reported(blender, mannequin, capfd):
    animate(mannequin, 20)
    add_beats(blender, (1, "sadness"), (40, "fear"))
    blender.ops.delsart.perform()
    assert "beats from 40 on are not acted" in capfd.readouterr().out


def test_the_result_plays_with_the_add_on_disabled(blender, mannequin, tmp_path):
    add_beats(blender, (1, "neutral"), (5, "anger"))
    blender.ops.delsart.perform()
    expected = seen(mannequin, [1, 40])
    delsart_addon.unregister()
    try:
        reopen(tmp_path / "shot.blend")
        assert apart(seen(blender.data.objects["Mannequin"], [1, 40]), expected) < 1e-6
    finally:
        delsart_addon.register()


def test_beat_files_go_out_and_come_back(blender, mannequin, tmp_path):
    blender.context.scene.delsart_pose.target = add_empty()
    add_beats(blender, (1, "pride"), (9, "fear"))
    second = mannequin.delsart_performance.beats[1]
    second.use_position, second.position, second.use_transition = True, (-1, 2, 3), True
    expected = [beat.beat() for beat in mannequin.delsart_performance.beats]
    for name in ("beats.csv", "beats.json"):
        blender.ops.delsart.write_beats(filepath=str(tmp_path / name))
        blender.ops.delsart.read_beats(filepath=str(tmp_path / name))
        assert [beat.beat() for beat in mannequin.delsart_performance.beats] == expected
    with pytest.raises(RuntimeError, match="'Door' is missing"):
        blender.ops.delsart.read_beats(filepath=str(RELEASED / "beats.csv"))
    assert listed(mannequin) == [(1, "pride"), (9, "fear")]


def test_beats_on_an_override_are_saved_and_stay_editable(blender, mannequin, tmp_path):
    blender.data.libraries.write(str(tmp_path / "library.blend"), {mannequin})
    blender.ops.wm.read_homefile(use_empty=True)
    with blender.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Mannequin"]
    context = blender.context
    context.scene.collection.objects.link(linked.objects[0])
    armature = linked.objects[0].override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
    context.view_layer.objects.active = armature
    context.scene.delsart_pose.target = add_empty((3, -3, 1))
    add_beats(blender, (1, "pride"), (30, "shame"), (60, "fear"))
    armature.delsart_performance.left_arm = False
    reopen(tmp_path / "shot.blend")
    settings = blender.context.object.delsart_performance
    assert listed(blender.context.object) == [(1, "pride"), (30, "shame"), (60, "fear")]
    assert settings.beats[2].target.name == "Empty" and not settings.left_arm
    settings.beats[2].emotion, settings.active = "anger", 1
    blender.ops.delsart.remove_beat()
    add_beats(blender, (90, "guilt"))
    blender.ops.delsart.perform()
    for _ in range(2):
        blender.data.libraries[0].reload()
        blender.context.view_layer.update()
    reopen(tmp_path / "shot.blend")
    reopen(tmp_path / "shot.blend")
    assert blender.context.object.override_library
    assert listed(blender.context.object) == [(1, "pride"), (60, "anger"), (90, "guilt")]
    assert elevation(seen(blender.context.object, [130]).rotations["head"]) < -15


def test_a_layer_is_performed_muted_flattened_and_removed(blender, mannequin):
    source, settings = animate(mannequin), mannequin.delsart_performance
    before = seen(mannequin, [5])
    add_beats(blender, (1, "sadness"), (25, "pride"))
    settings.output, settings.keyed, settings.repeat = "layer", "poses", True
    blender.ops.delsart.perform()
    after = seen(mannequin, [5])
    assert mannequin.animation_data.action is None and apart(after, before, ["head"]) > 0.03
    assert elevation(seen(mannequin, [70]).rotations["head"]) > elevation(after.rotations["head"]) + 15
    for expected in (before, after):
        blender.ops.delsart.toggle_result()
        assert apart(seen(mannequin, [5]), expected) < 1e-4
    blender.ops.delsart.flatten()
    assert mannequin.animation_data.action and apart(seen(mannequin, [5]), after) < 1e-4
    blender.ops.delsart.remove_result()
    blender.ops.delsart.remove_result()
    assert mannequin.animation_data.action == source and list(blender.data.actions) == [source]
