"""How much a head moves in a hold, beside the real idles in the folder that DELSART_IDLES names."""

import os
from pathlib import Path

import bpy
import numpy as np

from delsart_addon import api
from delsart_addon.geometry import inverse, length, to_vector
from delsart_addon.scene.playback import frame_rate
from delsart_addon.scene.rig import read_rig
from delsart_addon.scene.sampling import sample

SECONDS = 20


def report(name: str, armature: bpy.types.Object) -> None:
    first, last = armature.animation_data.action.frame_range
    frames = np.arange(first, min(last, first + SECONDS * frame_rate()))
    head = sample(read_rig(armature), frames).pose.rotations["head"]
    speeds = np.degrees(length(to_vector(inverse(head[:-1]) @ head[1:]))) * frame_rate()
    bursts = np.percentile(speeds, 95) / np.median(speeds)
    print(f"{name:40} {speeds.mean():5.1f}° a second, 95th percentile {bursts:4.1f} times the median")


def run() -> None:
    armature = api.add_mannequin()
    for emotion in api.EMOTIONS:
        api.perform(armature, [api.Beat(1, emotion, 3.5)], frames=(1, SECONDS * frame_rate()), style="natural")
        report(emotion, armature)
    for path in sorted(Path(folder).glob("*.fbx")) if (folder := os.environ.get("DELSART_IDLES")) else ():
        bpy.ops.wm.read_homefile(use_empty=True)
        report(path.name, api.open_character(path))
