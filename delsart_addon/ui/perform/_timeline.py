"""The active character's beats as a coloured band in the Timeline and Dope Sheet. Markers would be the user's data."""

from typing import Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ... import api
from ...body.style import load_style
from ..pose import pose_settings
from ..shared import active_armature
from ._settings import BeatSettings, performance_settings

_COLORS = {
    "neutral": (0.45, 0.45, 0.45),
    "happiness": (0.72, 0.58, 0.08),
    "pride": (0.55, 0.3, 0.7),
    "sadness": (0.2, 0.38, 0.72),
    "fear": (0.15, 0.55, 0.5),
    "anger": (0.78, 0.2, 0.16),
    "contempt": (0.42, 0.55, 0.15),
    "shame": (0.75, 0.35, 0.5),
    "guilt": (0.55, 0.38, 0.22),
}
_ABOVE_SCROLLER, _HEIGHT = 15, 17
_handles: list[Any] = []


def _transition(context: bpy.types.Context, beat: BeatSettings) -> float:
    if beat.use_transition:
        return beat.transition
    try:
        style = load_style(pose_settings(context).chosen_style())
    except api.DelsartError:
        style = load_style("delsarte")
    return style.arrival(beat.emotion) * context.scene.render.fps / context.scene.render.fps_base


def _draw() -> None:
    context = bpy.context
    armature = active_armature(context)
    if armature is None or not (settings := performance_settings(armature)).beats:
        return
    beats, scale = sorted(settings.beats, key=lambda beat: beat.frame), context.preferences.system.ui_scale
    low, high = _ABOVE_SCROLLER * scale, (_ABOVE_SCROLLER + _HEIGHT) * scale

    def across(frame: float) -> float:
        view: Any = context.region.view2d
        return float(view.view_to_region(frame, 0, clip=False)[0])

    starts = [across(beat.frame) for beat in beats]
    ends = [*starts[1:], max(context.region.width, starts[-1])]
    stops = [(min(0.0, starts[0]), beats[0].emotion)]
    for before, beat, start, end in zip(beats, beats[1:], starts[1:], ends[1:], strict=False):
        arrived = min(across(beat.frame + _transition(context, beat)), end)
        stops += [(start, before.emotion), (arrived, beat.emotion)]
    stops.append((ends[-1], beats[-1].emotion))
    _strip([(x, _COLORS[emotion]) for x, emotion in stops], low, high)
    blf.size(0, 11 * scale)
    blf.color(0, 1, 1, 1, 1)
    for beat, start, end in zip(beats, starts, ends, strict=True):
        width = (3 if beat == settings.active_beat() else 1) * scale
        _strip([(start, (1, 1, 1)), (start + width, (1, 1, 1))], low, high + 3 * scale)
        label = f"{beat.emotion.title()} {beat.strength:.2g}"
        if blf.dimensions(0, label)[0] + 8 * scale < end - start:
            blf.position(0, start + 6 * scale, low + 4.5 * scale, 0)
            blf.draw(0, label)


def _strip(stops: list[tuple[float, tuple[float, float, float]]], low: float, high: float) -> None:
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    corners = [(x, y, 0) for x, _ in stops for y in (low, high)]
    colors = [(*color, 1) for _, color in stops for _ in (low, high)]
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners, "color": colors}).draw(shader)


def register() -> None:
    _handles.append(bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
