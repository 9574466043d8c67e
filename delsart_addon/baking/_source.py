"""What a performance is made over: its source, its frames and its name."""

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ..body.beats import Beat
from ..common import LAST_FRAME, MAX_FRAMES, DelsartError, checked_number
from ..geometry import Array
from ..scene.actions import earlier_result, source_of
from ..scene.curves import active_action, playing_strips
from ..scene.playback import clip_named, playing_range
from ._options import WHAT_PLAYS


def usual_name(armature: bpy.types.Object, source: bpy.types.Action | None) -> str:
    return f"{(source or armature).name[:48]} Performance"


def action_under(armature: bpy.types.Object, source: object, name: str | None) -> bpy.types.Action | None:
    if source is None or source == WHAT_PLAYS:
        return source_of(active_action(armature))
    if isinstance(source, str):
        source = clip_named(armature, source)
    if not isinstance(source, bpy.types.Action):
        raise DelsartError(f'The source must be an action, its name, "{WHAT_PLAYS}" or None, not {source!r}.')
    # Given its own result, it starts again from the source rather than doubling the emotion.
    original = source_of(source)
    earlier = earlier_result(armature, name or usual_name(armature, original))
    return original if original is not None and source == earlier else source


def source_range(armature: bpy.types.Object, under: bpy.types.Action | None, with_nla: bool) -> tuple[float, float]:
    ends = [end for strip in playing_strips(armature) for end in (strip.frame_start, strip.frame_end)] * with_nla
    if under is not None and playing_range(armature, under):
        ends += under.frame_range[:]
    if not ends:
        what = f"Nothing plays on '{armature.name}'" if with_nla or not under else f"'{under.name}' has no keys"
        raise DelsartError(f"{what}, so there is no motion to layer over. Choose another source, or act on the spot.")
    return min(ends), max(ends)


def frames_to_bake(asked: object, of_source: tuple[float, float] | None) -> Array:
    """Every whole frame, and the ends themselves: a clip from another frame rate loops between two frames."""
    scene = bpy.context.scene
    ends = asked if asked is not None else of_source or (scene.frame_start, scene.frame_end)
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise DelsartError(f"The frames must be a first and a last one, such as (1, 100), not {asked!r}.")
    first, last = (checked_number("A frame", end, -LAST_FRAME, LAST_FRAME) for end in ends)
    if last < first:
        raise DelsartError(f"The last frame, {last:g}, comes before the first, {first:g}. Swap them.")
    if last - first >= MAX_FRAMES:
        raise DelsartError(f"That is more than the limit of {MAX_FRAMES:,} frames. Perform a shorter range.")
    return np.unique([first, *np.arange(np.ceil(first + 0.01), last - 0.01), last])


_SECONDS_HELD = 3


def acting_frames(beats: Sequence[Beat]) -> tuple[float, float]:
    """A range for acting beats on the spot, in which the last is held for a while."""
    render = bpy.context.scene.render
    hold = _SECONDS_HELD * render.fps / render.fps_base
    return min(beats[0].frame, 1), math.ceil(beats[-1].frame + (beats[-1].transition or 0) + hold)
