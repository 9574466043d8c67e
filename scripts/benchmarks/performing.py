"""The whole of `perform` over densely keyed motion, beside Blender's own bake and beside bare curve traffic."""

import bpy
import numpy as np

from delsart_addon import api
from delsart_addon.scene._actions import new_action, play, write_keys
from delsart_addon.scene._curves import assign, curves_of, read_points
from delsart_addon.scene._drive import drive
from delsart_addon.scene._rig import read_rig
from delsart_addon.scene._sampling import sample_now

from ._common import blenders_bake, seconds, swaying


def copy_curves(armature: bpy.types.Object, source: bpy.types.Action) -> None:
    """The least that any such tool must do: read every curve, and write it into a new action."""
    copy = new_action(armature, "Copy", source)
    for curve in curves_of(armature).values():
        curve.keyframe_points.foreach_set("co", read_points(curve).ravel())
        curve.update()
    assign(armature, source)
    bpy.data.actions.remove(copy)


def measure(armature: bpy.types.Object, count: int, baseline: bool) -> None:
    rig, source = read_rig(armature), new_action(armature, "Source")
    write_keys(armature, drive(rig, swaying(rig, count, 1), sample_now(rig), rig.skeleton.joints), np.arange(count) + 1)
    beats = [api.Beat(frame, api.EMOTIONS[1 + n % 8], 4) for n, frame in enumerate(range(1, count, 200))]
    layered = seconds(lambda: api.perform(armature, beats, source=source), 5)
    api.remove_result(armature)
    bare = seconds(lambda: copy_curves(armature, source), 5)
    on_the_spot = seconds(lambda: api.perform(armature, beats, frames=(1, count)), 5)
    api.remove_result(armature)
    print(f"  {count:,} frames over a source: {layered:.2f} s ({layered / count * 1000:.3f} ms a frame)")
    print(f"    {layered / bare:.1f} times the cost of reading and writing the curves alone")
    print(f"    on the spot: {on_the_spot:.2f} s", flush=True)
    if baseline:
        baked = seconds(lambda: blenders_bake(armature, count), 5, lambda: play(armature, source))
        print(f"    bake_action takes {baked / layered:.1f} times as long")


def run() -> None:
    armature = api.add_mannequin()
    for mesh in armature.children:
        mesh.hide_viewport = True  # Skinning would slow only the baseline.
    with api.collect_warnings():
        measure(armature, 2_000, baseline=True)
        measure(armature, 20_000, baseline=False)
