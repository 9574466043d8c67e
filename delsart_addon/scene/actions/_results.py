"""Telling the actions that `perform` made from the user's own, including those that the user has since edited.

The record is kept on the action itself, which is local even when the character is an override.
"""

import json
from typing import Any, NamedTuple

import bpy

from ...common import check_format, warn
from ..curves import SOURCE, active_action, forget_slots, remember_slots
from ..playback import follower_actions, goals_of, lent_tracks, play
from ._digest import digest, first_digest

_RECORD, _FORMAT = "delsart_result", 2
_STAMP = "delsart_stamp"
USUAL_ENDING = " Performance"
HELD_POSE, PUSHED, DISPLACED = "delsart_held_pose", "delsart_pushed", "delsart_displaced"
"""A result's pointers: to the unkeyed pose under it, the action in its source's strip, and the one that was active."""


class Origin(NamedTuple):
    """What a result is made from. It replaces an earlier one of the same origin."""

    name: str
    source: bpy.types.Action | None = None
    """What it is layered over; or on the spot, what to go back to."""

    slot: int | None = None
    """The handle of the source's slot."""

    layered: bool = False
    chosen_name: bool = True
    """A result that the user has named is known by that name, and any other by its source."""


def record_of(action: bpy.types.Action | None) -> dict[str, Any]:
    try:
        record = json.loads(action.get(_RECORD, "{}")) if action is not None else {}
        known = {key: record[key] for key in ("format", "asked", "named", "owner", "number", "digest")}
    except (KeyError, TypeError, ValueError):
        return {}
    check_format(known["format"], _FORMAT, f"The performance '{known['named']}'")
    # Format 1 said these by its name alone.
    usual, on_the_spot = (
        str(known["asked"]).endswith(USUAL_ENDING),
        known["asked"] == known["owner"][:48] + USUAL_ENDING,
    )
    result: dict[str, Any] = {"chosen_name": not usual, "layered": not on_the_spot} | record
    return result


def source_of(action: bpy.types.Action | None) -> bpy.types.Action | None:
    """What played under a result. Any other action is its own source."""
    return action.get(SOURCE) if action is not None and record_of(action) else action


def results_of(armature: bpy.types.Object) -> list[bpy.types.Action]:
    """The one that plays first, and then the newest."""
    playing = active_action(armature)

    def belongs(action: bpy.types.Action) -> bool:
        if not (record := record_of(action)) or "layer" in record:
            return False
        same_rig = record.get("rig", armature.data.name) == armature.data.name
        renamed = same_rig and record["owner"] not in bpy.data.objects and source_of(action) == playing
        # Where a name has passed to another character, the rig that it had is still in the file.
        named = record["owner"] == armature.name and (same_rig or record["rig"] not in bpy.data.armatures)
        return action == playing or named or renamed

    found = [action for action in bpy.data.actions if action.is_editable and belongs(action)]
    return sorted(found, key=lambda action: (action != playing, -record_of(action)["number"]))


def has_origin(result: bpy.types.Action, origin: Origin) -> bool:
    record = record_of(result)
    if origin.chosen_name or record["chosen_name"]:
        return bool(origin.chosen_name and record["asked"] == origin.name)
    if not (origin.layered and record["layered"]):
        return bool(origin.layered == record["layered"])
    same_slot = None in (origin.slot, record.get("slot")) or origin.slot == record["slot"]
    return source_of(result) == origin.source and same_slot


def adopt_result(armature: bpy.types.Object, result: bpy.types.Action, origin: Origin, **notes: object) -> None:
    """Record a new result that is playing, in place of the earlier ones of the same origin."""
    disown(result)  # It began as a copy of its source, which may be a result too.
    earlier = results_of(armature)
    number = 1 + max((record_of(action)["number"] for action in earlier), default=0)
    for action in earlier:
        if action != origin.source and has_origin(action, origin):
            retire(armature, action)
    result.name, result.use_fake_user = _free_name(origin.name, result), True
    remember_slots(armature, result, origin.source, origin.slot)
    record = {"asked": origin.name, "named": result.name, "owner": armature.name, "rig": armature.data.name}
    known_by = {"chosen_name": origin.chosen_name, "layered": origin.layered, "slot": origin.slot, "number": number}
    result[_RECORD] = json.dumps({"format": _FORMAT, **record, **known_by, **notes, "digest": digest(result)})


def discard_result(armature: bpy.types.Object, result: bpy.types.Action) -> None:
    if active_action(armature) == result:
        play(armature, source_of(result))
    retire(armature, result)


def is_edited(armature: bpy.types.Object, result: bpy.types.Action) -> bool | None:
    """None if its record is too old to tell."""
    record = record_of(result)
    if result.name != record["named"] or result.asset_data:
        return True
    now = digest(result) if record["format"] > 1 else first_digest(armature, result)
    return None if now is None else bool(now != record["digest"])


def amend_record(result: bpy.types.Action, **notes: object) -> None:
    result[_RECORD] = json.dumps(record_of(result) | notes)


def retire(armature: bpy.types.Object, result: bpy.types.Action) -> None:
    """Delete a result that has stopped playing, unless there is any doubt that it is as it was made."""
    record = record_of(result)
    if (edited := is_edited(armature, result)) is None:
        warn(f"You may have changed '{result.name}' since it was made, so it stays in the file.")
    elif edited:
        warn(f"You have changed '{result.name}' since it was made, so it stays in the file.")
    elif result.users > result.use_fake_user:
        warn(f"'{result.name}' is in use elsewhere, so it stays in the file.")
        if "layer" in record:
            return  # It is still the layer of the character that shares it.
    else:
        held, pushed = result.get(HELD_POSE), result.get(PUSHED)
        for track in lent_tracks(armature, result):
            if len(track.strips) == 1 and track.strips[0].action in (held, source_of(result)):
                armature.animation_data.nla_tracks.remove(track)
        users = {each for each in (source_of(result), result.get(DISPLACED), held, pushed) if each}
        users |= set(goals_of(result).values())
        users |= {each for pair in follower_actions(result) for each in pair} - {result}
        bpy.data.actions.remove(result)
        for action in users:
            _let_go(action)
        return
    for action in filter(None, [result.pop(key, None) for key in (PUSHED, DISPLACED)]):
        _let_go(action)
    if (source := source_of(result)) and source.is_editable and source.users < 2:
        source.use_fake_user = True
    disown(result)
    result.use_fake_user = True


def stamp(action: bpy.types.Action) -> bpy.types.Action:
    """Mark an action that was made to serve a result, so that it goes with that unless it has been edited."""
    action.use_fake_user, action[_STAMP] = False, str(digest(action))
    return action


def _let_go(action: bpy.types.Action) -> None:
    if not action.users and action.is_editable:
        if action.get(_STAMP) and action[_STAMP] == str(digest(action)):
            bpy.data.actions.remove(action)
        else:
            action.use_fake_user = True


def disown(action: bpy.types.Action) -> None:
    for key in (_RECORD, _STAMP):
        action.pop(key, None)
    forget_slots(action)


def _free_name(name: str, result: bpy.types.Action) -> str:
    """Some versions of Blender would take a name from the action that has it."""
    return name if bpy.data.actions.get(name) in (None, result) else result.name
