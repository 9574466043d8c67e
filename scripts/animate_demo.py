"""Render a character's playing action as a GIF, with a Python that has bpy and Pillow.

python scripts/animate_demo.py demo/performance.blend docs/pictures/performance.gif
"""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import bpy
from PIL import Image

from delsart_addon import api
from delsart_addon.pictures import ContactSheet

CELL = (260, 340)
EVERY = 2  # Frames.


def animate(file: Path, output: Path) -> None:
    armature, scene = api.open_character(file), bpy.context.scene
    frames, markers = range(scene.frame_start, scene.frame_end + 1, EVERY), scene.timeline_markers
    sheet = ContactSheet(columns=1, cell=CELL)
    for frame in frames:
        scene.frame_set(frame)
        passed = max(((marker.frame, marker.name) for marker in markers if marker.frame <= frame), default=(0, ""))
        sheet.add(armature, passed[1], angle=25)
    strip = Image.fromarray((sheet.pixels() * 255).round().astype("uint8")).quantize(48, dither=Image.Dither.NONE)
    cells = [strip.crop((0, n * CELL[1], CELL[0], (n + 1) * CELL[1])) for n in range(len(frames))]
    cells[0].save(output, save_all=True, append_images=cells[1:], loop=0, duration=1000 * EVERY / scene.render.fps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Render a character's playing action as a GIF.")
    parser.add_argument("file", type=Path)
    parser.add_argument("output", type=Path)
    animate(**vars(parser.parse_args()))
    os._exit(0)  # The bpy module can hang while Python shuts down.
