"""Running Blender's importers and exporters without their chatter or their tracebacks."""

import ctypes
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import addon_utils
import bpy

from ..common import DelsartError
from ..scene.playback import in_a_window

_ADD_ONS = {"gltf": "io_scene_gltf2", "fbx": "io_scene_fbx", "bvh": "io_anim_bvh"}


def run_quietly(operator: str, failure: str, **settings: Any) -> None:
    """Call an operator such as "import_scene.fbx". If it fails, refuse with its reason put in `failure` for "{}"."""
    group, name = operator.split(".")
    try:
        with _silence(), in_a_window() if name in _ADD_ONS else nullcontext():
            if name in _ADD_ONS and not addon_utils.check(_ADD_ONS[name])[1]:
                addon_utils.enable(_ADD_ONS[name], default_set=True)
            result = getattr(getattr(bpy.ops, group), name)(**settings)
    except RuntimeError as error:
        raise DelsartError(_with_reason(failure, str(error))) from error
    if "FINISHED" not in result:
        raise DelsartError(_with_reason(failure, "Blender gave no reason"))


def run_exporter(operator: str, path: Path, **settings: Any) -> None:
    run_quietly(operator, f"Blender could not write the {path.suffix} file: {{}}.", filepath=str(path), **settings)


def _with_reason(failure: str, report: str) -> str:
    # An add-on's exception arrives as a whole traceback, followed by its location.
    lines = [line for line in report.splitlines() if line.strip() and not line.startswith("Location:")]
    before, _, after = failure.rpartition("{}")  # Not `format`: a file's name may hold braces.
    return before + (lines or ["no reason"])[-1].removeprefix("Error: ").strip(" .") + after


@contextmanager
def _silence() -> Iterator[None]:
    """Blender's C code writes to the process's own streams, past `sys.stdout`."""
    _flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    try:
        with open(os.devnull, "w") as nowhere, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            for stream in kept:
                os.dup2(nowhere.fileno(), stream)
            yield
    finally:
        _flush()
        for stream, original in kept.items():
            os.dup2(original, stream)
            os.close(original)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
