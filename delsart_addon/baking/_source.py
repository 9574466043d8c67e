"""What a performance is made over: its source, its frames and its name."""

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ..body.beats import Beat
from ..common import LAST_FRAME, MAX_FRAMES, DelsartError, checked_number
from ..geometry import Array
from ..scene.actions import USUAL_ENDING, Origin, has_origin, results_of, source_of
from ..scene.curves import active_action, playing_strips, slot_handle
from ..scene.playback import clip_named, frame_rate, playing_ends, scene_range
from ._options import WHAT_PLAYS, PerformOptions


def origin_of(armature: bpy.types.Object, options: PerformOptions) -> Origin:
    under = _action_under(armature, options.source)
    # Given its own result, it starts again from the source rather than doubling the emotion.
    if under in results_of(armature) and (original := source_of(under)) is not None:
        again = _origin(armature, original, options)
        if under and has_origin(under, again):
            return again
    return _origin(armature, under, options)


def _origin(armature: bpy.types.Object, under: bpy.types.Action | None, options: PerformOptions) -> Origin:
    named_after = armature if options.on_the_spot or under is None else under
    name = options.name or named_after.name[:48] + USUAL_ENDING
    return Origin(name, under, slot_handle(armature, under), not options.on_the_spot, bool(options.name))


def _action_under(armature: bpy.types.Object, source: object) -> bpy.types.Action | None:
    if source is None or source == WHAT_PLAYS:
        return source_of(active_action(armature))
    if isinstance(source, str):
        source = clip_named(armature, source)
    if not isinstance(source, bpy.types.Action):
        raise DelsartError(f'The source must be an action, its name, "{WHAT_PLAYS}" or None, not {source!r}.')
    return source


def source_range(armature: bpy.types.Object, under: bpy.types.Action | None, with_nla: bool) -> tuple[float, float]:
    ends = [end for strip in playing_strips(armature) for end in (strip.frame_start, strip.frame_end)] * with_nla
    if under is not None:
        ends += playing_ends(armature, under) or ()
    if not ends:
        what = f"Nothing plays on '{armature.name}'" if with_nla or not under else f"'{under.name}' has no keys"
        raise DelsartError(f"{what}, so there is no motion to layer over. Choose another source, or act on the spot.")
    return min(ends), max(ends)


def frames_to_bake(asked: object, of_source: tuple[float, float] | None) -> Array:
    """Every whole frame, and the ends themselves: a clip from another frame rate loops between two frames."""
    ends = asked if asked is not None else of_source or scene_range()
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
    hold = _SECONDS_HELD * frame_rate()
    return min(beats[0].frame, 1), math.ceil(beats[-1].frame + (beats[-1].transition or 0) + hold)
