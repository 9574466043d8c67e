"""Emotion over time: beats acted on the spot, or layered over a character's own motion."""

from collections.abc import Callable, Iterable

import bpy

from ..baking import Performance, PerformOptions
from ..body.beats import Beat, read_beats, write_beats
from ..common import DelsartError, FilePath
from ..hands import HandModel
from ..scene.actions import discard_result, results_of, source_of
from ..scene.playback import check_editable, play

__all__ = ["Beat", "perform", "read_beats", "remove_result", "show_result", "show_source", "write_beats"]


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
    life: float = 1.0,
    progress: Callable[[float], object] | None = None,
) -> bpy.types.Action:
    """Bake beats into a new action and leave it playing. It replaces an unedited earlier result of the same `name`.

    `source` is an action or its name, "NLA" for all that plays now, or None to act on the spot, where `seed` varies
    the idling and `loop` closes it. Over a source, `full_arms` gives the arms the emotion's attitude. `tolerance`
    reduces keys, in degrees. `progress` is told the share done, and may raise to cancel.

    On the spot, `life` from 0 to 2 scales what a held pose does between beats. 0 is a still hold.
    """
    options = PerformOptions(
        source=source,
        frames=frames,
        parts=parts,
        style=style,
        seed=seed,
        loop=loop,
        full_arms=full_arms,
        hands=hands,
        tolerance=tolerance,
        name=name,
        life=life,
    )
    return Performance(armature, beats, options).bake(progress)


def show_source(armature: bpy.types.Object) -> None:
    """Play what was under the result that is playing."""
    play(armature, source_of(_result(armature)))


def show_result(armature: bpy.types.Object) -> None:
    """Play the newest result again."""
    play(armature, _result(armature))


def remove_result(armature: bpy.types.Object) -> None:
    """Go back to the source and delete the result. One that the user has edited stays in the file."""
    discard_result(armature, _result(armature))


def _result(armature: bpy.types.Object) -> bpy.types.Action:
    check_editable(armature)
    results = results_of(armature)
    if not results:
        raise DelsartError(f"'{armature.name}' has no performance yet. Add beats and click Perform.")
    return results[0]
