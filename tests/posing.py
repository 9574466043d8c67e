"""Making poses, altering rigs, and measuring the bones that Blender evaluates."""

import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import bpy
import numpy as np

from delsart_addon.geometry import X, Z, about, cross, from_vector, length, to_vector, transform, unit
from delsart_addon.scene.actions import write_keys
from delsart_addon.scene.curves import curves_of
from delsart_addon.scene.drive import drive
from delsart_addon.scene.rig import read_rig
from delsart_addon.scene.sampling import sample
from delsart_addon.skeleton import Pose

MODES = ("XYZ", "ZXY", "AXIS_ANGLE", "YXZ", "QUATERNION")


def swaying(rig, count=1, seed=0):
    """Every joint swinging about an axis of its own, with elbows and knees as hinges."""
    chance, skeleton, bends = np.random.default_rng(seed), rig.skeleton, {}
    at = skeleton.positions
    for joint in skeleton.joints:
        wave = np.cos(np.arange(count) * chance.uniform(0.1, 0.3))
        bends[joint] = from_vector(chance.normal(0, 0.2, 3) * wave[:, None])
        if joint.endswith(("LowerArm", "LowerLeg")):
            end = joint.replace("LowerArm", "Hand").replace("LowerLeg", "Foot")
            normal = cross(at[joint] - at[skeleton.parents[joint]], at[end] - at[joint])
            bends[joint] = about(unit(normal) if length(normal) > 1e-4 else X, 0.6 + 0.3 * wave)
    pose = Pose({"hips": at["hips"] + np.outer(wave, (0.05, 0.03, -0.08))}, {"hips": about(Z, 0.4) @ bends.pop("hips")})
    pose.hang(skeleton, bends)
    return pose


def key(armature, pose, frames=(1,), joints=None, reset=1.0, tolerance=None):
    rig = read_rig(armature)
    channels = drive(rig, pose, sample(rig, frames), joints or rig.skeleton.joints, reset)
    write_keys(armature, channels, frames, tolerance=tolerance)
    return channels


def animate(armature, count=20, seed=1):
    key(armature, swaying(read_rig(armature), count, seed), range(1, count + 1))
    return armature.animation_data.action


def seen(armature, frames=None, space=None):
    """The pose of the deforming bones at some frames, or as they stand, in the character's frame or in `space`."""
    rig, matrices = read_rig(armature), []
    space = rig.to_character if space is None else space
    for frame in [None] if frames is None else frames:
        if frame is not None:
            bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        bpy.context.view_layer.update()
        matrices.append({joint: armature.pose.bones[name].matrix.copy() for joint, name in rig.bones.items()})
    facing, pose = unit(space[:3, :3]), Pose({}, {})
    for joint, name in rig.bones.items():
        rest = facing @ np.array(armature.data.bones[name].matrix_local.to_3x3())
        pose.positions[joint] = transform(space, np.array([each[joint].translation for each in matrices]))
        pose.rotations[joint] = (
            facing @ np.array([each[joint].to_quaternion().to_matrix() for each in matrices]) @ rest.T
        )
    return pose


def apart(a, b, joints=None):
    """In leg lengths."""
    return max(length(a.positions[joint] - b.positions[joint]).max() for joint in joints or a.positions)


def degrees(a, b):
    return np.degrees(length(to_vector(a.swapaxes(-1, -2) @ b))).max()


def turned(a, b, joints=None):
    return max(degrees(a.rotations[joint], b.rotations[joint]) for joint in joints or a.rotations)


def keys_of(armature, action=None):
    return {
        key: [(*p.co, *p.handle_left, *p.handle_right, p.interpolation, p.type) for p in curve.keyframe_points]
        for key, curve in curves_of(armature, action).items()
    }


def keyed_bones(armature):
    return {path.split('"')[1] for path, _ in curves_of(armature) if path.startswith("pose.")}


def channel_values(armature):
    props = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
    return {(bone.name, prop): tuple(getattr(bone, prop)) for bone in armature.pose.bones for prop in props}


def scramble(bones, seed=0):
    chance = np.random.default_rng(seed)
    for bone in bones:
        bone.location, bone.scale = chance.normal(0, 0.02, 3), chance.uniform(0.8, 1.2, 3)
        bone.rotation_quaternion, bone.rotation_euler = (1, *chance.normal(0, 0.2, 3)), chance.normal(0, 0.3, 3)


def mix_modes(armature):
    for place, bone in enumerate(armature.pose.bones):
        bone.rotation_mode = MODES[place % len(MODES)]


@contextmanager
def editing(armature):
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    yield armature.data.edit_bones
    bpy.ops.object.mode_set(mode="OBJECT")


def add_bone(bones, name, head, tail, parent=None, deform=False):
    bone = bones.new(name)
    bone.head, bone.tail, bone.parent, bone.use_deform = head, tail, parent and bones[parent], deform
    return bone


def add_root(armature, connected=False):
    with editing(armature) as bones:
        root = add_bone(bones, "root", (0, 0, 0), bones["hips"].head if connected else (0, 0.3, 0))
        bones["hips"].parent, bones["hips"].use_connect = root, connected
    return armature.pose.bones["root"]


def reroll(armature):
    chance = np.random.default_rng(1)
    with editing(armature) as bones:
        for bone in bones:
            bone.use_connect = False
        for bone in bones:
            bone.tail = np.array(bone.head) + unit(chance.normal(size=3)) * bone.length
            bone.roll = chance.uniform(-3, 3)


def constrain(armature, bone, kind, subtarget="", **settings):
    constraint = armature.pose.bones[bone].constraints.new(kind)
    for name, value in ({"target": armature, "subtarget": subtarget} | settings).items():
        setattr(constraint, name, value)
    return constraint


def add_empty(location=(0, 0, 0)):
    empty = bpy.data.objects.new("Empty", None)
    empty.location = location
    bpy.context.scene.collection.objects.link(empty)
    return empty


def push_down(armature, start=1):
    """Move the active action into a strip."""
    animation = armature.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    animation.action = None
    return strip


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


@cache
def _rigify_file():
    """Made once, in a process of its own: after Rigify is enabled and disabled, Blender 4.2 crashes at random."""
    path = str(Path(os.environ["BLENDER_USER_RESOURCES"]) / "rigify.blend")
    subprocess.run([sys.executable, Path(__file__).with_name("generate_rigify.py"), path], check=True, timeout=300)
    return path


def open_rigify(**switches):
    """A generated Rigify human. A switch such as `IK_FK=1.0` is set on all four limbs."""
    bpy.ops.wm.open_mainfile(filepath=_rigify_file())
    armature = bpy.data.objects["rig"]
    for name, value in switches.items():
        for limb in ("upper_arm_parent.L", "upper_arm_parent.R", "thigh_parent.L", "thigh_parent.R"):
            armature.pose.bones[limb][name] = value
    return armature
