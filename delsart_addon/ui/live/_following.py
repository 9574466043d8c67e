"""When to update whom. It is done from a timer: a property's callback may not bake, and a timer makes no undo step."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...baking import PerformOptions
from ...baking.live import LivePerformance, Recipe, shown_result
from ...body.beats import Beat
from ...body.contacts import Contact
from ...common import DelsartError, collect_warnings
from ...scene.actions import current_result
from ...scene.playback import is_rendering
from ..shared import redraw
from ._undo import note_replaced

SWITCH = "delsart_live"
# Seconds.
_TICK = 0.03
_UNREPORTED = 1.0  # Some changes, such as one to a style's file, are only seen by looking.
_SLOW, _SETTLED = 0.25, 0.3  # After a slow update, the next waits for a slider or a drag to rest.
_HOLDING_KEYS = ("TRANSFORM_", "GRAPH_", "ACTION_", "NLA_", "POSE")  # These operators may point into the result.

Request = Callable[[bpy.types.Scene, bpy.types.Object], tuple[list[Beat], PerformOptions]]
"""What a character's settings ask for."""
Updated = Callable[[bpy.types.Object, list[Contact] | None], None]
"""Told of each update, with the source's contacts if it was read."""


@dataclass
class Follower:
    performance: LivePerformance = field(default_factory=LivePerformance)
    stamp: object = None
    asked: object = None
    """Those of the recipe when it was last seen to change, at the time `since`."""
    since: float = 0.0
    wanted: bool = False
    """Whether it has been switched on or edited since its last update."""
    cost: float = 0.0
    refusal: str = ""
    warnings: list[str] = field(default_factory=list)
    lasting: list[str] = field(default_factory=list)
    """The warnings of the last whole bake."""


@dataclass
class _Watch:
    request: Any = None
    updated: Updated | None = None
    followers: dict[int, Follower] = field(default_factory=dict)
    changes: int = 0
    """Counts whatever Blender reports."""
    looked: tuple[int, float] = (-1, 0.0)


watch = _Watch()


def recipe_of(armature: bpy.types.Object) -> Recipe:
    return Recipe(armature, *watch.request(bpy.context.scene, armature))


def note_performed(armature: bpy.types.Object, result: bpy.types.Action) -> None:
    """After the Perform button, so that the result can later be told to be stale."""
    recipe_of(armature).note_on(result)
    watch.changes += 1
    if follower := watch.followers.get(armature.session_uid):
        follower.wanted, follower.refusal, follower.warnings = False, "", []


def switched(armature: bpy.types.Object, _context: bpy.types.Context) -> None:
    watch.followers[armature.session_uid] = Follower(wanted=True)
    start_following()


@bpy.app.handlers.persistent
def start_following(*_: object) -> None:
    """Also counts a change. Undo, or a copy of a character, can switch Live on without its callback."""
    watch.changes += 1
    if not (is_rendering() or bpy.app.timers.is_registered(_tick)):  # A render calls this from its own thread.
        bpy.app.timers.register(_tick, first_interval=_TICK / 10)


def stop_following() -> None:
    watch.followers.clear()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)


def _tick() -> float | None:
    if watch.looked[0] != watch.changes or time.monotonic() > watch.looked[1] + _UNREPORTED:
        waiting = follow_edits(patient=True)
        watch.looked = -1 if waiting else watch.changes, time.monotonic()
    return _TICK if watch.followers or watch.looked[0] < 0 else None


def follow_edits(*, patient: bool = False) -> bool:
    """Update each character that has Live on. Returns whether any has had to wait."""
    context = bpy.context
    running = [each.bl_idname for window in context.window_manager.windows for each in window.modal_operators]
    if is_rendering() or "DELSART_OT_perform" in running:
        return True
    live = [each for each in context.scene.objects if each.type == "ARMATURE" and getattr(each, SWITCH)]
    watch.followers = {each.session_uid: watch.followers.get(each.session_uid) or Follower() for each in live}
    may_replace, before = not any(name.startswith(_HOLDING_KEYS) for name in running), _stamps()
    # Twice at most: one that watches another has to follow that one's update.
    for _ in range(min(len(live), 2)):
        waiting = [_follow(each, watch.followers[each.session_uid], may_replace, patient) for each in live]
        if any(waiting) or _stamps() == before:
            return any(waiting)
    return False


def _stamps() -> list[object]:
    return [each.stamp for each in watch.followers.values()]


def _follow(armature: bpy.types.Object, follower: Follower, may_replace: bool, patient: bool) -> bool:
    said, waits = (follower.refusal, follower.warnings), False
    try:
        if recipe := _due(armature, follower):
            resting = time.monotonic() > follower.since + _SETTLED
            waits = (patient and follower.cost > _SLOW and not resting) or not _update(
                armature, follower, recipe, may_replace
            )
    except DelsartError as error:
        follower.refusal = str(error)
    if said != (follower.refusal, follower.warnings):
        redraw(bpy.context, "VIEW_3D")
    return waits


def _due(armature: bpy.types.Object, follower: Follower) -> Recipe | None:
    """A result that was removed, flattened or made by a script is left so until the next edit."""
    result = shown_result(armature)
    source_is_shown = not result and current_result(armature) is not None
    if armature.mode == "EDIT" or (source_is_shown and not follower.wanted):
        return None
    recipe = recipe_of(armature)
    follower.wanted |= follower.asked not in (None, recipe.asked)
    if recipe.stamp != follower.stamp:
        follower.stamp, follower.asked, follower.since = recipe.stamp, recipe.asked, time.monotonic()
    elif follower.refusal and follower.cost > _SLOW:
        return None
    made, follower.refusal = result and recipe.made(result), ""
    follower.wanted &= not made
    return recipe if made is False or follower.wanted else None


def _update(armature: bpy.types.Object, follower: Follower, recipe: Recipe, may_replace: bool) -> bool:
    start, performance = time.monotonic(), follower.performance
    actions = _actions()
    try:
        with collect_warnings() as warnings:
            if not performance.update(armature, recipe, may_replace=may_replace):
                return False
    finally:
        follower.cost = time.monotonic() - start
        if _actions() != actions:
            note_replaced()
    follower.lasting = warnings if performance.baked_whole else follower.lasting
    follower.wanted, follower.warnings = False, list(dict.fromkeys([*follower.lasting, *warnings]))
    if watch.updated:
        watch.updated(armature, performance.found_contacts if performance.baked_whole else None)
    watch.changes += 1
    for editor in ("VIEW_3D", "DOPESHEET_EDITOR", "GRAPH_EDITOR", "NLA_EDITOR"):
        redraw(bpy.context, editor)
    return True


def _actions() -> list[int]:
    return [each.session_uid for each in bpy.data.actions]
