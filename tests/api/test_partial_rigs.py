"""Lone hands, arms and busts in Blender. A piece of a body must move as that piece of the whole body does."""

import numpy as np
import pytest
from rig_families import build, mixamo

from delsart_addon import api
from delsart_addon.geometry import frame as axes_of
from delsart_addon.geometry import length
from delsart_addon.scene.curves import curves_of

LEFT = [f"mixamorig:LeftHand{finger}{n}" for finger in ("Thumb", "Index", "Middle", "Ring", "Pinky") for n in "1234"]


def flattened(sample):
    sample.bones = {name: (None, head, head + (0, 0, 0.013), True) for name, (_, head, *_) in sample.bones.items()}
    return sample


PIECES = {
    "hand": lambda: build(mixamo).only("leftHand"),
    "pair": lambda: build(mixamo).only("Hand"),
    "forearm": lambda: build(mixamo).only("leftLowerArm"),
    "arms": lambda: build(mixamo).only("Shoulder"),
    "flat hand": lambda: flattened(build(mixamo).only("leftHand")),
    "flat arms": lambda: flattened(build(mixamo).only("UpperArm")),
}


def heads(blender, armature, names, frame=None):
    if frame is not None:
        blender.context.scene.frame_set(frame)
    blender.context.view_layer.update()
    return np.array([armature.matrix_world @ armature.pose.bones[name].head for name in names])


def in_the_palm(blender, armature, frame=None):
    """The left fingers' joints and tips, whatever the wrist does."""
    wrist, *at = heads(blender, armature, ["mixamorig:LeftHand", *LEFT], frame)
    return (at - wrist) @ axes_of(at[8] - wrist, at[4] - at[16])


@pytest.mark.parametrize("piece", PIECES)
def test_a_piece_is_previewed_baked_and_read_back_as_a_whole_body_is(blender, piece):
    whole, armature, model = build(mixamo).armature(blender), PIECES[piece]().armature(blender), api.starter_hands()
    rest = in_the_palm(blender, armature)
    for each in (whole, armature):
        api.preview_hands(each, model, "pointing", "anger", 4, phase=0.2)
    np.testing.assert_allclose(in_the_palm(blender, armature), in_the_palm(blender, whole), atol=1e-4)
    api.end_hand_preview(armature)
    np.testing.assert_allclose(in_the_palm(blender, armature), rest, atol=1e-6)

    for motion in ("gripping", None):
        for each in (whole, armature):
            with api.collect_warnings() as warnings:
                api.bake_hands(each, model, motion, "sadness", 3, frames=(1, 40), tolerance=0.2)
            assert motion is None or warnings == []
        for frame in (7, 12, 33):
            got, want = (in_the_palm(blender, each, frame) for each in (armature, whole))
            np.testing.assert_allclose(got, want, atol=1.5e-3)
    with api.collect_warnings():
        got, want = (api.takes_from_action(each, side="left")[0] for each in (armature, whole))
    assert abs(got.values - want.values)[:, :21].max() < np.radians(2)


@pytest.mark.parametrize("piece", ["hand", "flat hand"])
def test_with_no_forearm_the_wrist_turns_from_its_rest(blender, piece):
    armature, names = PIECES[piece]().armature(blender), ["mixamorig:LeftHand", "mixamorig:LeftHandMiddle1"]
    rest, with_forearm = heads(blender, armature, names), PIECES["forearm"]().armature(blender)
    for wrist in (False, True):
        for each in (armature, with_forearm):
            api.bake_hands(each, api.starter_hands(), "pat", "anger", 5, frames=(1, 30), wrist=wrist)
        got, want = (
            np.array([heads(blender, each, names, f) for f in range(1, 30, 2)]) for each in (armature, with_forearm)
        )
        assert length(got - want).max() < 0.02  # That hand rests a little out of line with its forearm.
        assert length(got - rest)[:, 0].max() < 1e-6 and (length(got - rest).max() > 0.04) == wrist


def test_arms_on_ik_move_every_finger_when_the_thumb_hangs_from_a_palm_bone(blender):
    sample, name = PIECES["arms"](), "mixamorig:LeftHand"
    sample.side = "left"
    sample.chain(name, "palm", "Index0 Index1")
    sample.chain(None, "hand_ik", "Hand Middle1", deforms=False)
    for finger in ("Thumb1", "Index1"):
        sample.bones[name + finger] = ("palm", *sample.bones[name + finger][1:])
    whole, armature = build(mixamo).armature(blender), sample.armature(blender)
    chain = armature.pose.bones["mixamorig:LeftForeArm"].constraints.new("IK")
    chain.target, chain.subtarget, chain.chain_count = armature, "hand_ik", 2
    for each in (whole, armature):
        api.bake_hands(each, api.starter_hands(), "gripping", "anger", 5, frame=1, wrist=False)
    np.testing.assert_allclose(in_the_palm(blender, armature, 9), in_the_palm(blender, whole, 9), atol=1e-3)


def test_a_mirrored_hand_is_the_side_that_is_seen_and_still_closes_on_its_palm(blender):
    plain, mirrored = (PIECES["hand"]().armature(blender) for _ in range(2))
    mirrored.scale.x = -1
    api.bake_hands(plain, api.starter_hands(), "gripping", "anger", 5, side="left", frame=1)
    api.bake_hands(mirrored, api.starter_hands(), "gripping", "anger", 5, side="right", frame=1)
    np.testing.assert_allclose(heads(blender, mirrored, LEFT, 12) * (-1, 1, 1), heads(blender, plain, LEFT), atol=1e-5)


def test_the_side_is_corrected_with_the_chosen_fingers_and_kept_in_a_preset(blender, tmp_path):
    armature = PIECES["hand"]().armature(blender)
    with pytest.raises(api.DelsartError, match="has only a left hand"):
        api.bake_hands(armature, api.starter_hands(), "pat", "fear", 3, side="right")
    api.correct_rig(armature, {"leftIndexProximal": "mixamorig:LeftHandRing1"})
    api.correct_rig(armature, side="Right")
    bones = api.detect_bones(armature)
    assert bones["rightIndexDistal"] == "mixamorig:LeftHandRing3" and all(role.startswith("right") for role in bones)
    api.save_rig_preset(armature, tmp_path / "hand.json")
    blender.ops.delsart.swap_sides()
    assert api.detect_bones(armature)["leftIndexDistal"] == "mixamorig:LeftHandRing3"
    api.load_rig_preset(armature, tmp_path / "hand.json")
    assert api.detect_bones(armature) == bones
    with pytest.raises(api.DelsartError, match="not a single hand"):
        api.correct_rig(PIECES["pair"]().armature(blender), side="left")


BODIES = {
    "legs": lambda: build(mixamo).cut("UpperLeg"),
    "legs, so": lambda: build(mixamo).only("chest"),
    "legs or arms": lambda: build(mixamo).cut("UpperArm").only("upperChest"),
    "head, torso or legs": PIECES["arms"],
}


@pytest.mark.parametrize("lacks", BODIES)
def test_what_there_is_of_a_body_is_posed_performed_and_layered(blender, lacks):
    sample = BODIES[lacks]()
    armature, first = sample.armature(blender), next(iter(sample.bones))
    watched = [name for name in ("mixamorig:HeadTop_End", "mixamorig:LeftHand") if name in sample.bones]
    base, rest = heads(blender, armature, [first]), heads(blender, armature, watched)
    with pytest.warns(api.DelsartWarning, match=f"has no {lacks}"):
        for frame in (1, 9):
            blender.context.scene.frame_set(frame)
            source = api.key_pose(armature, "sadness", 5, style="natural")
    posed = heads(blender, armature, watched, 1)
    assert length(posed - rest).min() > 0.05
    np.testing.assert_allclose(heads(blender, armature, watched, 9), posed, atol=1e-4)
    for options in ({"source": source}, {"frames": (1, 40)}):
        with pytest.warns(api.DelsartWarning, match=f"has no {lacks}"):
            api.perform(armature, [api.Beat(1, "pride", 5)], style="natural", **options)
        assert length(heads(blender, armature, watched, 9) - posed).min() > 0.01
        np.testing.assert_allclose(heads(blender, armature, [first]), base, atol=1e-6)
    with pytest.raises(api.DelsartError, match="has no legs. Choose a part"):
        api.key_pose(armature, "pride", 5, parts=["legs"])


def test_a_pose_on_a_lone_hand_says_only_what_it_left_out(blender):
    armature = PIECES["hand"]().armature(blender)
    with api.collect_warnings() as warnings:
        api.key_pose(armature, "shame", 5, style="natural")
    assert warnings == ["'Sample' has no head, torso, legs or arms, so only fingers are posed."]
    assert {path.split('"')[1] for path, _ in curves_of(armature)} == {name for name in LEFT if name[-1] != "4"}


def test_a_body_whose_legs_are_set_to_none_is_a_bust(blender):
    armature = build(mixamo).armature(blender)
    api.correct_rig(armature, {"leftUpperLeg": None})
    with pytest.warns(api.DelsartWarning, match="has no legs"):
        api.key_pose(armature, "fear", 5)
    assert not [path for path, _ in curves_of(armature) if "Leg" in path or "Hips" in path]


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_added_hand_is_one_and_its_skin_closes_with_it(blender, side):
    blender.ops.delsart.add_hand(side=side)
    armature, reaches = blender.context.object, []
    assert len(api.detect_bones(armature)) == 17 and side + "LowerArm" in api.detect_bones(armature)
    blender.ops.delsart.bake_hands()
    for frame in range(1, 30, 4):
        blender.context.scene.frame_set(frame)
        skin = armature.children[0].evaluated_get(blender.context.evaluated_depsgraph_get())
        reaches.append(-min(corner[1] for corner in skin.bound_box))
    assert min(reaches) < 0.14 and max(reaches) > 0.17


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".bvh"])
def test_a_flat_hand_goes_through_a_command_and_an_export(blender, delsart, suffix):
    blender.ops.wm.read_homefile(use_empty=True)
    armature = PIECES["flat hand"]().armature(blender)
    api.save_character(armature, "hand.blend")
    api.bake_hands(armature, api.starter_hands(), "gripping", "anger", 5, frame=1)
    want, bones = in_the_palm(blender, armature, 12), api.detect_bones(armature)
    status, _, messages = delsart(f"hands hand.blend -o out{suffix} --motion gripping --emotion anger --strength 5")
    assert (status, messages) == (0, "")
    again = api.open_character(f"out{suffix}")
    assert api.detect_bones(again) == bones
    first = round(again.animation_data.action.frame_range[0])
    assert min(abs(in_the_palm(blender, again, first + step) - want).max() for step in (11, 12)) < 1e-3


def test_a_batch_animates_a_lone_hand(blender, delsart, workspace):
    blender.ops.wm.read_homefile(use_empty=True)
    api.save_character(api.add_hand(), "hand.blend")
    (workspace / "jobs.csv").write_text("input,output,emotion,strength,motion\nhand.blend,out.glb,fear,4,pointing\n")
    assert delsart("batch jobs.csv -o made")[0] == 0
    armature = api.open_character("made/out.glb")
    tips = [heads(blender, armature, ["little.03.R"], frame) for frame in (0, 14)]
    assert length(tips[1] - tips[0]) > 0.02
