"""The shape keys and props that change their own action when their character plays a retimed one."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import bpy

from ..curves import active_action, active_slot, assign

_PAIRS = "delsart_followers"


def animated_followers(armature: bpy.types.Object) -> list[Any]:
    """Its children, the meshes that it deforms, and their shape keys."""
    objects = {*armature.children_recursive, *(each for each in bpy.data.objects if each.find_armature() == armature)}
    keys = {getattr(each.data, "shape_keys", None) for each in objects}
    return sorted((each for each in objects | keys if each and active_action(each)), key=lambda each: each.name)


def note_follower(result: bpy.types.Action, before: bpy.types.Action, after: bpy.types.Action) -> None:
    """While the result plays, followers play `after` in place of `before`. That may be another slot of the result."""
    if result.get(_PAIRS) is None:
        result[_PAIRS] = {}
    pairs = result[_PAIRS]
    pairs[str(len(pairs))] = {"before": before} if after == result else {"before": before, "after": after}


def follower_actions(result: bpy.types.Action | None) -> Iterator[tuple[bpy.types.Action, bpy.types.Action]]:
    """Each one before and after, unless the user has deleted either."""
    for pair in result.get(_PAIRS, {}).values() if result else ():
        before, after = pair.get("before"), pair.get("after", result)
        if before and after:
            yield before, after


def switch_followers(
    armature: bpy.types.Object,
    leaving: bpy.types.Action | None,
    entering: bpy.types.Action | None,
    undo: ExitStack | None = None,
) -> None:
    changes = [*(pair[::-1] for pair in reversed([*follower_actions(leaving)])), *follower_actions(entering)]
    for owner in animated_followers(armature) if changes else ():
        for old, new in changes:
            if active_action(owner) == old and owner.is_editable:
                slot = active_slot(owner)
                if undo is not None:
                    undo.callback(assign, owner, old, slot)
                assign(owner, new, slot and getattr(new, "slots", {}).get(slot.identifier))
