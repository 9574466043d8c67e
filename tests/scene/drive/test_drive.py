"""Plain rigs, however they are built, do what a pose says."""

import numpy as np
import pytest
from posing import (
    add_bone,
    add_root,
    animate,
    apart,
    degrees,
    editing,
    key,
    keyed_bones,
    mix_modes,
    reroll,
    scramble,
    seen,
    swaying,
    turned,
)

from delsart_addon.geometry import IDENTITY, X, about, inverse, rotate, unit
from delsart_addon.scene.actions import write_keys
from delsart_addon.scene.drive import bend_channels, drive
from delsart_addon.scene.rig import read_rig
from delsart_addon.scene.sampling import sample, sample_now
from delsart_addon.skeleton import Pose


def rehang(armature, **parents):
    with editing(armature) as bones:
        for name, parent in parents.items():
            for side in ".L", ".R":
                bones[name + side].use_connect = False
                bones[name + side].parent = bones[parent]


def biped(armature):
    rehang(armature, thigh="spine", shoulder="neck")


def feet_from_root(armature):
    add_root(armature)
    rehang(armature, foot="root")


def odd_inheritance(armature):
    scales = ("FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY")
    for place, bone in enumerate(armature.data.bones):
        bone.inherit_scale, bone.use_inherit_rotation, bone.use_local_location = (
            scales[place % 6],
            place % 5 > 0,
            place % 2,
        )


def split_forearms(armature):
    with editing(armature) as bones:
        for side in ".L", ".R":
            forearm, hand = bones["forearm" + side], bones["hand" + side]
            middle = (forearm.head + forearm.tail) / 2
            hand.use_connect = False
            hand.parent = add_bone(bones, "forearm_twist" + side, middle, forearm.tail, forearm.name, deform=True)


BUILDS = [
    lambda armature: None,
    mix_modes,
    reroll,
    biped,
    feet_from_root,
    lambda armature: add_root(armature, connected=True),
    odd_inheritance,
    split_forearms,
]
NAMES = ["plain", "modes", "rolls", "biped", "loose feet", "connected hips", "inheritance", "split forearms"]


@pytest.fixture(params=BUILDS, ids=NAMES)
def built(request, mannequin):
    request.param(mannequin)
    return mannequin


def test_the_bones_take_the_pose_whatever_pose_they_were_in(built):
    scramble(bone for bone in built.pose.bones if bone.name != "root")
    pose = swaying(read_rig(built), 3)
    key(built, pose, [1, 2, 3])
    result = seen(built, [1, 2, 3])
    assert apart(result, pose) < 1e-4
    assert turned(result, pose) < 0.05


def test_driving_a_rig_to_its_own_motion_changes_nothing(built):
    animate(built, 4)
    rig = read_rig(built)
    built.pose.bones["chest"].scale = (1.2, 1, 0.9)
    under = sample(rig, [1, 2, 3, 4])
    assert apart(under.pose, seen(built, [1, 2, 3, 4])) < 1e-4
    channels = drive(rig, under.pose, under, rig.skeleton.joints, reset=0.0)
    assert len(channels) > 50
    assert not channels.changed()


def test_layering_reaches_a_new_pose(built):
    animate(built, 300)  # More than one block of frames.
    pose = swaying(read_rig(built), 300, seed=5)
    key(built, pose, range(1, 301), reset=0.0)
    assert apart(seen(built, range(1, 301, 23)), pose[::23]) < 1e-4


def test_a_shin_under_a_stretched_thigh_keeps_its_length(mannequin):
    animate(mannequin, 1)
    mannequin.pose.bones["thigh.L"].scale.y = 1.2
    rig = read_rig(mannequin)
    pose = sample(rig, [1]).pose
    flex = about(X, [-0.7])
    pose.rotations["leftLowerLeg"] = flex @ pose.rotations["leftLowerLeg"]
    pose.positions["leftFoot"] = pose.positions["leftLowerLeg"] + rotate(
        flex, pose.positions["leftFoot"] - pose.positions["leftLowerLeg"]
    )
    key(mannequin, pose, reset=0.0)
    assert apart(seen(mannequin, [1]), pose, ["leftFoot"]) < 1e-4


@pytest.mark.parametrize(("part", "still"), [("torso", "leftFoot"), ("head", "leftHand"), ("left_arm", "head")])
def test_other_parts_keep_their_place_on_a_biped(mannequin, part, still):
    biped(mannequin)
    animate(mannequin, 1)
    rig, before = read_rig(mannequin), seen(mannequin, [1])
    pose, joints = swaying(rig, seed=7), rig.skeleton.joints_of([part])
    key(mannequin, pose, joints=joints)
    after = seen(mannequin, [1])
    assert apart(after, before, [still]) < 1e-4
    assert max(degrees(after.bend(rig.skeleton, j), pose.bend(rig.skeleton, j)) for j in joints) < 0.05


def test_only_the_chosen_joints_get_keys(mannequin):
    rig = read_rig(mannequin)
    key(mannequin, swaying(rig), joints=rig.skeleton.joints_of(["head"]))
    assert keyed_bones(mannequin) == {"neck", "head"}


@pytest.mark.parametrize(("reset", "scale"), [(0.0, 1.4), (0.5, 1.2), (1.0, 1.0)])
def test_reset_fades_a_stray_scale(blender, mannequin, reset, scale):
    mannequin.pose.bones["hand.L"].scale = (1.4, 1.4, 1.4)
    key(mannequin, swaying(read_rig(mannequin)), reset=reset)
    blender.context.scene.frame_set(2)
    assert mannequin.pose.bones["hand.L"].matrix.to_scale().x == pytest.approx(scale, abs=1e-4)


def test_a_twist_bone_takes_its_share_of_the_wrist(blender, mannequin):
    with editing(mannequin) as bones:
        forearm = bones["forearm.L"]
        add_bone(bones, "forearm_twist.L", forearm.head.lerp(forearm.tail, 0.5), forearm.tail, "forearm.L", deform=True)
        add_bone(bones, "hat", bones["head"].tail, (0, 0, 2), "head", deform=True)
    scramble([mannequin.pose.bones["forearm_twist.L"], mannequin.pose.bones["hat"]])
    rig = read_rig(mannequin)
    at = rig.skeleton.positions
    axis = unit(at["leftHand"] - at["leftLowerArm"])
    pose = Pose({"hips": at["hips"][None]}, {"hips": IDENTITY[None]})
    pose.hang(rig.skeleton, {j: about(axis, [1.0 * (j == "leftHand")]) for j in rig.skeleton.joints[1:]})
    key(mannequin, pose)
    blender.context.scene.frame_set(1)
    bone = mannequin.pose.bones["forearm_twist.L"]
    turn = (bone.matrix @ bone.bone.matrix_local.inverted()).to_quaternion()
    assert turn.angle == pytest.approx(0.5, abs=1e-3)
    assert np.array(turn.axis) @ inverse(unit(rig.to_character[:3, :3])) @ axis == pytest.approx(1, abs=1e-3)
    assert "hat" not in keyed_bones(mannequin)


@pytest.mark.parametrize("connected", [False, True])
def test_the_stage_is_where_the_root_stands(mannequin, connected):
    root = add_root(mannequin, connected)
    root.matrix = type(root.matrix).Translation((3, 1, 0)) @ type(root.matrix).Rotation(1.0, 4, "Z") @ root.matrix
    rig = read_rig(mannequin)
    under = sample_now(rig)
    rest = Pose({j: at[None] for j, at in rig.skeleton.positions.items()}, dict.fromkeys(rig.bones, IDENTITY[None]))
    assert apart(rest.moved(under.root_path), seen(mannequin)) < 1e-4
    pose = swaying(rig).moved(under.root_path)
    key(mannequin, pose)
    assert apart(seen(mannequin, [1]), pose) < 1e-4


def test_neither_the_hips_nor_a_fallen_root_is_a_stage(mannequin):
    mannequin.pose.bones["hips"].location = (2, 0, 1)
    assert np.allclose(sample_now(read_rig(mannequin)).root_path, np.eye(4))
    add_root(mannequin).rotation_quaternion = (1, 1, 0, 0)
    assert np.allclose(sample_now(read_rig(mannequin)).root_path, np.eye(4))


def test_a_scaled_root_keeps_its_size(mannequin):
    add_root(mannequin).scale = (2, 2, 2)
    rig = read_rig(mannequin)
    pose = swaying(rig)
    key(mannequin, pose)
    assert apart(seen(mannequin, [1], np.diag([0.5, 0.5, 0.5, 1]) @ rig.to_character), pose) < 1e-4


def test_bends_key_just_their_own_bones(mannequin):
    mix_modes(mannequin)
    rig = read_rig(mannequin)
    pose, joints = swaying(rig, 2), ("leftHand", *rig.skeleton.joints_of(["left_hand"]))
    write_keys(mannequin, bend_channels(rig, {joint: pose.bend(rig.skeleton, joint) for joint in joints}), [1, 2])
    result = seen(mannequin, [1, 2])
    assert max(degrees(result.bend(rig.skeleton, j), pose.bend(rig.skeleton, j)) for j in joints) < 0.05
    assert keyed_bones(mannequin) == {rig.bones[joint] for joint in joints}
