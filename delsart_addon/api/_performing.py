"""Emotion over time: beats acted on the spot, or layered over a character's own motion."""

from collections.abc import Callable, Iterable

import bpy
import numpy as np

from .._disk import FilePath
from .._emotions import checked_number, checked_whole
from .._errors import DelsartError
from .._limits import LAST_FRAME, MAX_FRAMES, MAX_SEED
from ..body._beats import Beat, checked_beats, read_beats, write_beats
from ..body._style import load_style
from ..hands._archive import starter
from ..hands._model import HandModel
from ..scene import _results
from ..scene._clips import clip_named
from ..scene._curves import active_action, playing_strips
from ..scene._guards import check_editable
from ..scene._hand_store import stored_model
from ..scene._performance import Performance, to_the_end
from ..scene._playing import play, playing_range
from ..skeleton._roles import checked_parts
from ..skeleton._rotations import Array

__all__ = ["Beat", "perform", "read_beats", "remove_result", "show_result", "show_source", "write_beats"]

_WHAT_PLAYS = "NLA"


def perform(
    armature: bpy.types.Object,
    beats: Iterable[Beat],
    *,
    source: bpy.types.Action | str | None = None,
    frames: tuple[float, float] | None = None,
    parts: Iterable[str] | None = None,
    style: FilePath = "delsarte",
    seed: int = 0,
    loop: bool = False,
    full_arms: bool = False,
    hands: HandModel | None = None,
    tolerance: float | None = None,
    name: str | None = None,
    progress: Callable[[float], object] | None = None,
) -> bpy.types.Action:
    """Bake beats into a new action and leave it playing. It replaces an unedited earlier result of the same `name`.

    `source` is an action or its name, "NLA" for all that plays now, or None to act on the spot, where `seed` varies
    the idling and `loop` closes it. Over a source, `full_arms` gives the arms the emotion's attitude. `tolerance`
    reduces keys, in degrees. `progress` is told the share done, and may raise to cancel.
    """
    options = (source, frames, parts, style, seed, loop, full_arms, hands, tolerance, name)
    return to_the_end(plan_performance(armature, beats, *options).stages(progress or (lambda share: None)))


def plan_performance(
    armature: bpy.types.Object,
    beats: Iterable[Beat],
    source: bpy.types.Action | str | None,
    frames: tuple[float, float] | None,
    parts: Iterable[str] | None,
    style: FilePath,
    seed: int,
    loop: bool,
    full_arms: bool,
    hands: HandModel | None,
    tolerance: float | None,
    name: str | None,
) -> Performance:
    """Private: the checked arguments of `perform`, for the sidebar to run a stage at a time."""
    check_editable(armature)
    beats, under = checked_beats(beats), _under(armature, source, name)
    if not isinstance(hands, HandModel | None):
        raise DelsartError(f"The hands must be a hand model, as from fit_hands or load_hands, not {hands!r}.")
    # The starter's emotions are made from the cells of a style, so on the spot those serve directly.
    hands = hands or stored_model(bpy.context.scene) or (None if source is None else starter())
    return Performance(
        armature,
        beats,
        _frames(frames, None if source is None else _range_of(armature, under, source == _WHAT_PLAYS)),
        under,
        on_the_spot=source is None,
        name=name or _usual_name(armature, None if source is None else under),
        style=load_style(style),
        parts=checked_parts(parts),
        hands=hands,
        seed=checked_whole("The seed", seed, 0, MAX_SEED),
        loop=loop,
        full_arms=full_arms,
        tolerance=None if not tolerance else checked_number("The tolerance", tolerance, 0, 45),
    )


def show_source(armature: bpy.types.Object) -> None:
    """Play what was under the result that is playing."""
    play(armature, _results.source_of(_result(armature)))


def show_result(armature: bpy.types.Object) -> None:
    """Play the newest result again."""
    play(armature, _result(armature))


def remove_result(armature: bpy.types.Object) -> None:
    """Go back to the source and delete the result. One that the user has edited stays in the file."""
    _results.remove(armature, _result(armature))


def _result(armature: bpy.types.Object) -> bpy.types.Action:
    check_editable(armature)
    results = _results.results_of(armature)
    if not results:
        raise DelsartError(f"'{armature.name}' has no performance yet. Add beats and click Perform.")
    return results[0]


def _usual_name(armature: bpy.types.Object, source: bpy.types.Action | None) -> str:
    return f"{(source or armature).name[:48]} Performance"


def _under(armature: bpy.types.Object, source: object, name: str | None) -> bpy.types.Action | None:
    if source is None or source == _WHAT_PLAYS:
        return _results.source_of(active_action(armature))
    if isinstance(source, str):
        source = clip_named(armature, source)
    if not isinstance(source, bpy.types.Action):
        raise DelsartError(f'The source must be an action, its name, "{_WHAT_PLAYS}" or None, not {source!r}.')
    # Given its own result, it starts again from the source rather than doubling the emotion.
    original = _results.source_of(source)
    earlier = _results.earlier_result(armature, name or _usual_name(armature, original))
    return original if original is not None and source == earlier else source


def _range_of(armature: bpy.types.Object, under: bpy.types.Action | None, with_nla: bool) -> tuple[float, float]:
    ends = [end for strip in playing_strips(armature) for end in (strip.frame_start, strip.frame_end)] * with_nla
    if under is not None and playing_range(armature, under):
        ends += under.frame_range[:]
    if not ends:
        what = f"Nothing plays on '{armature.name}'" if with_nla or not under else f"'{under.name}' has no keys"
        raise DelsartError(f"{what}, so there is no motion to layer over. Choose another source, or act on the spot.")
    return min(ends), max(ends)


def _frames(asked: object, of_source: tuple[float, float] | None) -> Array:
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
