"""`delsart demo`: the mannequin in the nine emotions, as a file to open and a picture."""

import argparse
from pathlib import Path

import bpy

from .. import api
from .._emotions import FULL_STRENGTH
from ..scene._actions import new_action
from ..scene._import import start_empty
from ..scene._picture import ContactSheet
from ..scene._stage import mark, set_stage

HELP = "Write a .blend and a picture of the mannequin in the nine emotions."

_FRAMES_EACH = 36
_FRAMES_HELD = 22
_VIEW_ANGLE = 25


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, default=Path("demo"), help="default: ./demo")


def run(arguments: argparse.Namespace) -> int:
    # Each part of the demo starts from an empty file and returns the files that it wrote.
    for part in (_nine_emotions,):
        start_empty()
        for path in part(arguments.output):
            print(f"Wrote {path}")
    return 0


def _nine_emotions(folder: Path) -> list[Path]:
    armature = api.add_mannequin()
    new_action(armature, "Nine emotions")
    starts = {emotion: 1 + number * _FRAMES_EACH for number, emotion in enumerate(api.EMOTIONS)}
    scene, sheet = bpy.context.scene, ContactSheet(columns=5, cell=(300, 470))
    for emotion, start in starts.items():
        for frame in (start, start + _FRAMES_HELD):
            api.key_pose(armature, emotion, FULL_STRENGTH, frame=frame)
        mark(emotion.title(), start)
        scene.frame_set(start)
        sheet.add(armature, emotion.title(), _VIEW_ANGLE)
    set_stage(_VIEW_ANGLE, last_frame=len(starts) * _FRAMES_EACH)
    blend, picture = folder / "emotions.blend", folder / "emotions.png"
    api.save_character(armature, blend)
    sheet.save(picture)
    return [blend, picture]
