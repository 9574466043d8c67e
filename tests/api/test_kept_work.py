"""Ways in which a user's work was lost, or wrong keys were written, ruled out one by one."""

import numpy as np
import pytest
from posing import add_empty, add_root, animate, apart, key, push_down, reopen, seen, swaying, turned
from scene_states import bare_mannequin, content, matrices, stack, without_meshes

from delsart_addon import api
from delsart_addon.scene.curves import curves_of, read_keys
from delsart_addon.scene.rig import read_rig

SAD, PROUD = [api.Beat(1, "sadness", 4)], [api.Beat(1, "pride", 4)]
HEAD = 'pose.bones["head"].rotation_quaternion'


@pytest.fixture
def figure(blender):
    return bare_mannequin()


def cycle(armature, frames=(1, 7, 13, 19, 25), name="Walk", seed=1):
    """A clip that ends as it began."""
    armature.animation_data_create().action = None
    key(armature, swaying(read_rig(armature), 13, seed)[np.array([0, 6, 12, 6, 0])], frames)
    armature.animation_data.action.name, armature.animation_data.action.use_fake_user = name, True
    return armature.animation_data.action


def grip(armature, **options):
    return api.bake_hands(armature, api.starter_hands(), "gripping", "anger", 4, **options)


def count_keys(armature):
    return sum(len(curve.keyframe_points) for curve in curves_of(armature).values())


def test_samples_are_kept_round_new_keys(figure):
    cycle(figure)
    for curve in curves_of(figure).values():
        curve.convert_to_samples(1, 26)
    outside = [*range(1, 9), *range(17, 20), *range(21, 26)]
    before = seen(figure, outside), seen(figure, [12, 20])
    grip(figure, frames=(9, 16))
    api.key_pose(figure, "sadness", 5, frame=20)
    assert turned(seen(figure, outside), before[0]) < 0.05
    assert turned(seen(figure, [12]), before[1][:1], ["leftIndexDistal"]) > 20
    assert turned(seen(figure, [20]), before[1][1:], ["head"]) > 15


def _other_slot(action, curve):
    if not hasattr(action, "slots"):
        pytest.skip("Slots came with Blender 4.4")
    action.layers[0].strips[0].channelbag(action.slots.new("OBJECT", "Cup"), ensure=True).fcurves.new("location")


EDITS = {
    "interpolation": lambda _, curve: setattr(curve.keyframe_points[60], "interpolation", "CONSTANT"),
    "handle": lambda _, curve: setattr(curve.keyframe_points[60].handle_left, "y", 3),
    "handle type": lambda _, curve: setattr(curve.keyframe_points[60], "handle_left_type", "VECTOR"),
    "key type": lambda _, curve: setattr(curve.keyframe_points[60], "type", "EXTREME"),
    "modifier": lambda _, curve: setattr(curve.modifiers[0], "cycles_after", 2),
    "lock": lambda _, curve: setattr(curve, "lock", True),
    "marker": lambda action, _: action.pose_markers.new("Step"),
    "property": lambda action, _: action.__setitem__("take", 3),
    "slot": _other_slot,
}


@pytest.mark.parametrize("edit", EDITS)
def test_any_edit_keeps_a_result(blender, figure, edit):
    source = cycle(figure, (1, 30, 60, 90, 120))
    curves_of(figure)[HEAD, 1].modifiers.new("CYCLES")
    result = api.perform(figure, SAD, source=source, parts={"head"})
    EDITS[edit](result, curves_of(figure)[HEAD, 1])
    with pytest.warns(api.DelsartWarning, match="You have changed"):
        api.perform(figure, PROUD, source=source, parts={"head"})
    assert len(blender.data.actions) == 3 and result.use_fake_user


def test_a_result_belongs_to_its_source_and_not_to_a_name(blender, figure, tmp_path):
    walk, run = (cycle(figure, name="Armature|library|Layer0|Locomotion_Forward_Long_Take_" + end) for end in "AB")
    for source in (walk, run):
        api.perform(figure, SAD, source=source)
    walk.name = "Stroll"
    reopen(tmp_path / "shot.blend")
    assert len(blender.data.actions) == 4
    result = api.perform(blender.data.objects["Mannequin"], PROUD, source="Stroll")
    assert len(blender.data.actions) == 4 and result.name == "Stroll Performance"


@pytest.mark.parametrize("output", ["action", "layer"])
def test_a_renamed_character_goes_back_to_its_own_slot(figure, output):
    action, second = cycle(figure), without_meshes(api.add_mannequin())
    if not hasattr(action, "slots"):
        pytest.skip("Slots came with Blender 4.4")
    second.animation_data_create().action = action
    second.animation_data.action_slot = action.slots.new("OBJECT", second.name)
    animate(second, 25, seed=5)
    before = seen(second, range(1, 25, 4))
    api.perform(second, SAD, frames=(1, 20), output=output)
    second.name, figure.name = "Villain", second.name
    api.remove_result(second)
    assert apart(seen(second, range(1, 25, 4)), before) < 1e-5


def test_a_bone_renamed_under_a_result_is_reported_and_leaves_the_emotion(figure):
    key(figure, swaying(read_rig(figure), 2), [1, 20], joints=["hips", "head"])
    api.perform(figure, SAD, source=figure.animation_data.action)
    figure.data.bones["head"].name, figure.data.bones["neck"].name = "skull", "nape"
    with pytest.warns(api.DelsartWarning, match="no bones named 'head'"):
        api.show_source(figure)
    assert [figure.pose.bones[name].rotation_quaternion[:] for name in ("skull", "nape")] == [(1, 0, 0, 0)] * 2


@pytest.mark.parametrize(
    ("kind", "frames"), [("NOISE", (9, 16)), ("STEPPED", (10, 15)), ("CYCLES", (9, 16)), ("CYCLES", (1, 60))]
)
@pytest.mark.parametrize("output", ["action", "layer"])
def test_modifiers_play_on_outside_the_range(figure, kind, frames, output):
    source = cycle(figure)
    for curve in curves_of(figure).values():
        if kind != "NOISE" or curve.array_index == 1:
            curve.modifiers.new(kind)
    outside = [frame for frame in (*range(-3, 30), *range(58, 66)) if not frames[0] <= frame <= frames[1]]
    before, inside = matrices(figure, outside), seen(figure, [12])
    api.perform(figure, SAD, source=source, frames=frames, output=output, parts={"head", "torso"})
    assert abs(matrices(figure, outside) - before).max() < 1e-3
    assert turned(seen(figure, [12]), inside, ["head"]) > 15


@pytest.mark.parametrize("output", ["action", "layer"])
def test_a_whole_cycle_stays_a_cycle(figure, output):
    source = cycle(figure)
    for curve in curves_of(figure).values():
        curve.modifiers.new("CYCLES")
    api.perform(figure, SAD, source=source, output=output)
    assert abs(matrices(figure, [5, 10]) - matrices(figure, [53, 106])).max() < 1e-4


def test_reduced_keys_over_the_nla_are_finite(figure):
    cycle(figure)
    figure.pose.bones["head"].keyframe_insert("location", frame=1)
    push_down(figure).repeat = 3
    api.perform(figure, SAD, source="NLA", tolerance=1)
    assert all(np.isfinite(each).all() for curve in curves_of(figure).values() for each in read_keys(curve).values())


def test_a_refused_copy_is_not_left_behind(blender, figure):
    source = cycle(figure)
    figure.animation_data.nla_tracks.new().is_solo = True
    before = stack(figure), content(source)
    with pytest.raises(api.DelsartError, match="soloed"):
        grip(figure, copy=True)
    assert (stack(figure), content(source)) == before and list(blender.data.actions) == [source]


def test_beats_past_the_range_and_a_range_past_the_clip_are_reported(figure):
    source = cycle(figure)
    with pytest.warns(api.DelsartWarning, match="ends at frame 25, so beats from 40 on are not acted"):
        api.perform(figure, [*SAD, api.Beat(40, "pride", 3)], source=source)
    with pytest.warns(api.DelsartWarning, match="moves only from frame 1 to 25"):
        api.perform(figure, SAD, source=source, frames=(1, 60))


@pytest.mark.parametrize(
    ("output", "carrier", "in_nla"),
    [("action", "root", False), ("layer", "object", False), ("layer", "root", True)],
)
def test_a_repeated_clip_walks_on(blender, figure, output, carrier, in_nla):
    mover = add_root(figure) if carrier == "root" else figure
    source = cycle(figure)
    for frame in (1, 25):
        mover.location.y = (1 - frame) / 24
        mover.keyframe_insert("location", frame=frame)
    if in_nla:
        push_down(figure)
    before = stack(figure), content(source)
    with api.collect_warnings() as warnings:
        for _ in range(2):
            result = api.perform(figure, [*SAD, api.Beat(30, "sadness", 4)], source="NLA", repeat=True, output=output)
    assert not warnings and result.frame_range[:] == (1, 121)
    places = []
    for frame in (10, 58, 106):
        blender.context.scene.frame_set(frame)
        places.append(np.array([figure.matrix_world @ bone.head for bone in figure.pose.bones]))
    assert abs(np.diff(places, axis=0) - (0, -2, 0)).max() < 0.005
    api.remove_result(figure)
    assert (stack(figure), content(source)) == before and list(blender.data.actions) == [source]


def test_a_loop_that_ends_a_frame_short_repeats_without_a_hitch(figure):
    steps = np.rint(12 + 12 * np.sin(np.arange(24) * np.pi / 12)).astype(int)
    key(figure, swaying(read_rig(figure), 25)[steps], range(1, 25))
    before = matrices(figure, range(1, 25))
    result = api.perform(figure, [api.Beat(1, "neutral", 0)], source="NLA", frames=(-5, 60), repeat=True)
    assert result.frame_range[:] == (-5, 60)
    assert abs(matrices(figure, range(-5, 61)) - before[np.arange(-6, 60) % 24]).max() < 1e-4


def test_a_clip_that_does_not_loop_is_repeated_with_a_warning(figure):
    with pytest.warns(api.DelsartWarning, match="jumps at each repeat"):
        api.perform(figure, SAD, source=animate(figure, 12), frames=(1, 40), repeat=True)
    assert turned(seen(figure, [5]), seen(figure, [17]), ["leftFoot"]) < 0.1


@pytest.mark.parametrize(("bone", "output"), [(None, "action"), ("root", "layer"), ("upper_arm.L", "action")])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_scale_keyed_from_nothing_is_refused_or_gives_finite_keys(blender, figure, bone, output):
    add_root(figure)
    cycle(figure)
    owner = figure.pose.bones[bone] if bone else figure
    for frame, size in ((1, 0), (10, 1)):
        owner.scale = (size,) * 3
        owner.keyframe_insert("scale", frame=frame)
    target = add_empty((1, -2, 1))
    for work in (
        lambda: api.perform(figure, [api.Beat(1, "fear", 4, target)], source="NLA", output=output),
        lambda: api.perform(figure, [api.Beat(1, "fear", 4, target)], frames=(1, 20), output=output),
        lambda: api.key_pose(figure, "fear", 4, target=target, frame=1),
        lambda: grip(figure, frames=(1, 12)),
    ):
        try:
            work()
        except api.DelsartError as error:
            assert "no size" in str(error)
        assert np.isfinite(matrices(figure, [1, 5, 12])).all()


def test_whatever_has_been_deleted_is_named(blender, figure):
    source, target, other = cycle(figure), add_empty(), api.add_mannequin()
    bone = other.pose.bones["head"]
    blender.data.batch_remove([source, target, other])
    for message, work in [
        ("source has been deleted", lambda: api.perform(figure, SAD, source=source)),
        ("target has been deleted", lambda: api.perform(figure, [api.Beat(1, "fear", 3, target)])),
        ("target has been deleted", lambda: api.key_pose(figure, "fear", 3, target=bone)),
        ("armature has been deleted", lambda: api.perform(other, SAD)),
        ("armature has been deleted", lambda: api.key_pose(other, "fear", 3)),
        ("armature has been deleted", lambda: api.end_preview(other)),
        ("armature has been deleted", lambda: api.detect_bones(other)),
        ("armature has been deleted", lambda: api.save_character(other, "gone.glb")),
        ("armature has been deleted", lambda: grip(other)),
    ]:
        with pytest.raises(api.DelsartError, match=message):
            work()


@pytest.mark.parametrize("function", [api.preview_pose, api.save_pose_asset])
def test_an_unknown_keyword_is_named(figure, function):
    with pytest.raises(api.DelsartError, match="Unknown option 'colour'"):
        function(figure, "pride", 3, colour="red")


@pytest.mark.parametrize("output", ["action", "layer", "hands"])
@pytest.mark.parametrize("long", ["stray key", "strip"])
def test_a_short_range_of_a_long_source_takes_few_keys(blender, figure, output, long):
    cycle(figure)
    if long == "strip":
        strip = push_down(figure)
        strip.repeat, strip.scale = 1000, 30
    else:
        for curve in curves_of(figure).values():
            curve.keyframe_points.insert(900_000, curve.evaluate(7))
    outside = [26, 27, 200, 1000] + [400_000] * (output != "hands" or long != "strip")
    before = matrices(figure, outside)
    with api.collect_warnings() as warnings:
        if output == "hands":
            result = grip(figure, frames=(1, 25))
        else:
            result = api.perform(figure, SAD, source="NLA", frames=(1, 25), output=output)
    assert max(len(curve.keyframe_points) for curve in curves_of(figure, result).values()) < (
        1300 if (output, long) == ("hands", "strip") else 40
    )
    assert abs(matrices(figure, outside) - before).max() < 2e-3, warnings
