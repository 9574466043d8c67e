"""One update of the pose preview, without Blender's redraw."""

from itertools import cycle, product

import bpy

from delsart_addon import api

from ._common import generate_rigify, seconds


def preview(armature: bpy.types.Object, name: str) -> None:
    for emotion in api.EMOTIONS:  # The figure is measured once.
        api.preview_pose(armature, emotion, 5)
    strengths = cycle(step / 4 for step in range(21))
    times = {
        (emotion, style): seconds(
            lambda e=emotion, s=style: api.preview_pose(armature, e, next(strengths), style=s), 42
        )
        for emotion, style in product(api.EMOTIONS, ("delsarte", "natural"))
    }
    slowest, mean = max(times, key=times.__getitem__), sum(times.values()) / len(times)
    print(f"  {name}: {mean * 1000:.1f} ms an update; slowest is {slowest[0]} at {times[slowest] * 1000:.1f} ms")
    api.end_preview(armature)


def run() -> None:
    with api.collect_warnings():
        preview(api.add_mannequin(), "mannequin")
        preview(generate_rigify(), "Rigify")
