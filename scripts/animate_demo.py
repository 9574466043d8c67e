"""Perform a scene between two mannequins and render it as a GIF, with a Python that has bpy and Pillow.

python scripts/animate_demo.py docs/pictures/performance.gif
"""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import bpy
import numpy as np
from PIL import Image

from delsart_addon import api
from delsart_addon.pictures import ShadedMesh, photograph, snapshot

SIZE, PIXELS_A_METRE = (560, 392), 160
FRAMES = range(1, 433, 2)
TINTS = ((1.0, 0.62, 0.5), (0.55, 0.85, 1.25))


def performed() -> list[bpy.types.Object]:
    """One owns up to something. The other is shocked, blames, sulks, and lets it go."""
    bpy.ops.wm.read_homefile(use_empty=True)
    wronged, sorry = api.add_mannequin(), api.add_mannequin()
    for armature, side in ((wronged, -1), (sorry, 1)):
        armature.location, armature.rotation_euler.z = (0.8 * side, 0, 0), -0.75 * side
    bpy.context.view_layer.update()
    # Like actors, they stand open to the audience and turn only their heads.
    at_sorry, at_wronged = (other.pose.bones["head"] for other in (sorry, wronged))
    scripts = {
        wronged: [
            api.Beat(1, "happiness", 1.5, gesture="hand-on-hip", look=at_sorry),
            api.Beat(14, "happiness", 1.5, gesture="nod", look=at_sorry),
            api.Beat(62, "fear", 3, gesture="hand-at-mouth", transition=13, look=at_sorry),
            api.Beat(104, "anger", 4.5, gesture="pointing", mirror=True, look=at_sorry),
            api.Beat(160, "contempt", 4, gesture="arms-crossed", look=(-2, -3, 2.2)),
            api.Beat(250, "contempt", 2, gesture="sigh", look=at_sorry),
            api.Beat(306, "happiness", 1, gesture="shrug", look=at_sorry),
            api.Beat(332, "happiness", 2, gesture="hand-on-hip", look=at_sorry),
            api.Beat(366, "happiness", 2, gesture="laugh", look=at_sorry),
        ],
        sorry: [
            api.Beat(1, "guilt", 2, gesture="hands-wrung"),
            api.Beat(34, "guilt", 2, gesture="open-palms", look=at_wronged),
            api.Beat(70, "shame", 3, gesture="holding-an-elbow"),
            api.Beat(116, "fear", 4, gesture="warding-off", transition=14, look=at_wronged),
            api.Beat(172, "sadness", 4),
            api.Beat(216, "guilt", 3, gesture="hand-on-heart", mirror=True, look=at_wronged),
            api.Beat(268, "guilt", 3, gesture="hands-together", look=at_wronged),
            api.Beat(334, "happiness", 5, gesture="both-up"),
            api.Beat(374, "happiness", 2, gesture="buoyant", look=at_wronged),
        ],
    }
    for armature, beats in scripts.items():
        api.perform(armature, beats, frames=(FRAMES.start, FRAMES.stop), style="natural", loop=True)
    return list(scripts)


def picture(cast: list[bpy.types.Object], frame: int) -> np.ndarray:
    bpy.context.scene.frame_set(frame)
    meshes = [snapshot(armature) for armature in cast]
    both = ShadedMesh(
        np.concatenate([mesh.corners for mesh in meshes]).astype("f4"),
        np.concatenate([mesh.normals for mesh in meshes]).astype("f4"),
        np.concatenate([mesh.colors * tint for mesh, tint in zip(meshes, TINTS, strict=True)]),
    )
    pixels = photograph(both, SIZE, np.array(SIZE) * (0.5, 0.92), PIXELS_A_METRE, 7, None)
    return (pixels * 255).round().astype("uint8")


def animate(output: Path) -> None:
    cast = performed()
    strip = Image.fromarray(np.vstack([picture(cast, frame) for frame in FRAMES]))
    strip = strip.quantize(64, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    cells = [strip.crop((0, n * SIZE[1], SIZE[0], (n + 1) * SIZE[1])) for n in range(len(FRAMES))]
    duration = 1000 * FRAMES.step / bpy.context.scene.render.fps
    cells[0].save(output, save_all=True, append_images=cells[1:], loop=0, duration=duration)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Render a scene between two mannequins as a GIF.")
    parser.add_argument("output", type=Path)
    animate(**vars(parser.parse_args()))
    os._exit(0)  # The bpy module can hang while Python shuts down.
