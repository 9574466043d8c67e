"""Reading bones and writing keys, apart from working out the pose."""

import contextlib
import time
from collections.abc import Callable

import addon_utils
import bpy
import numpy as np
from bpy_extras import anim_utils

from delsart_addon import api
from delsart_addon.scene import _preview
from delsart_addon.scene._actions import new_action, play, write_keys
from delsart_addon.scene._drive import drive
from delsart_addon.scene._layering import layered_action
from delsart_addon.scene._rig import Rig, read_rig
from delsart_addon.scene._sampling import sample, sample_now
from delsart_addon.skeleton._pose import Pose
from delsart_addon.skeleton._rotations import from_vector


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def swaying(rig: Rig, count: int, seed: int) -> Pose:
    """Every joint swinging about its own axis, at its own pace."""
    chance, skeleton = np.random.default_rng(seed), rig.skeleton
    swings = {
        joint: from_vector(
            chance.normal(0, 0.15, 3) * np.sin(np.arange(1, count + 1) * chance.uniform(0.1, 0.3))[:, None]
        )
        for joint in skeleton.joints
    }
    pose = Pose({"hips": np.tile(skeleton.at["hips"], (count, 1))}, {"hips": swings.pop("hips")})
    pose.hang(skeleton, swings)
    return pose


def preview(rig: Rig, name: str) -> None:
    pose = swaying(rig, 1, 0)

    def update() -> None:
        _preview.show(rig.armature, drive(rig, pose, sample_now(rig), rig.skeleton.joints), "benchmark")

    print(f"  {name}: read, drive and show one pose in {seconds(update, 101) * 1000:.2f} ms")
    _preview.restore(rig.armature, "benchmark")


def layer(rig: Rig, name: str, count: int, baseline: bool) -> None:
    armature, joints, frames = rig.armature, rig.skeleton.joints, np.arange(1, count + 1)
    source, pose = new_action(armature, "Source"), swaying(rig, count, 2)
    write_keys(armature, drive(rig, swaying(rig, count, 1), sample_now(rig), joints), frames)

    def work(tolerance: float | None) -> None:
        channels = drive(rig, pose, sample(rig, frames), joints, reset=0.0)
        result = layered_action(armature, "Result", channels, frames, tolerance=tolerance)
        play(armature, source)
        bpy.data.actions.remove(result)

    ours, reduced = (seconds(lambda t=tolerance: work(t), 3 if count < 5000 else 1) for tolerance in (None, 1.0))
    line = f"  {name}, {count:,} frames: read, drive and write in {ours:.2f} s ({ours / count * 1000:.3f} ms a frame)"
    line += f", {reduced:.2f} s with keys reduced to 1°"
    if baseline:
        wanted = ("do_pose", "do_visual_keying", "do_location", "do_rotation")
        options = anim_utils.BakeOptions(**{key: key in wanted for key in anim_utils.BakeOptions.__annotations__})
        baked = seconds(
            lambda: anim_utils.bake_action(armature, action=None, frames=frames.tolist(), bake_options=options), 1
        )
        line += f"; bake_action takes {baked / ours:.1f} times as long"
    print(line, flush=True)
    play(armature, None)
    bpy.data.actions.remove(source)


def generate_rigify() -> bpy.types.Object:
    bpy.ops.wm.read_homefile(use_empty=True)
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    with contextlib.redirect_stdout(None):
        bpy.ops.pose.rigify_generate()
    return bpy.data.objects["rig"]


def run() -> None:
    rig = read_rig(api.add_mannequin())
    for mesh in rig.armature.children:
        mesh.hide_viewport = True  # Skinning would slow only the baseline.
    preview(rig, "mannequin")
    layer(rig, "mannequin", 2_000, baseline=True)
    layer(rig, "mannequin", 20_000, baseline=False)
    rig = read_rig(generate_rigify())
    preview(rig, "Rigify")
    layer(rig, "Rigify", 250, baseline=True)
