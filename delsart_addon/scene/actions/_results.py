"""Telling the actions that `perform` made from the user's own, including those that the user has since edited.

The record is kept on the action itself, which is local even when the character is an override.
"""

import json
import zlib
from typing import Any

import bpy

from ...common import check_format, warn
from ..curves import active_action, curves_of, read_keys, read_points
from ..playback import play

_RECORD, _SOURCE, _FORMAT = "delsart_result", "delsart_source", 1
_FEW_KEYS = 100


def _record(action: bpy.types.Action | None) -> dict[str, Any]:
    try:
        record = json.loads(action.get(_RECORD, "{}")) if action is not None else {}
        known = {key: record[key] for key in ("format", "asked", "named", "owner", "number", "digest")}
    except (KeyError, TypeError, ValueError):
        return {}
    check_format(known["format"], _FORMAT, f"The performance '{known['named']}'")
    return known


def source_of(action: bpy.types.Action | None) -> bpy.types.Action | None:
    """What played under a result. Any other action is its own source."""
    return action.get(_SOURCE) if action is not None and _record(action) else action


def results_of(armature: bpy.types.Object) -> list[bpy.types.Action]:
    """The one that plays first, and then the newest."""
    playing = active_action(armature)

    def belongs(action: bpy.types.Action) -> bool:
        owner = _record(action).get("owner")
        renamed = owner is not None and owner not in bpy.data.objects and source_of(action) == playing
        return owner is not None and (action == playing or owner == armature.name or renamed)

    found = [action for action in bpy.data.actions if action.is_editable and belongs(action)]
    return sorted(found, key=lambda action: (action != playing, -_record(action)["number"]))


def earlier_result(armature: bpy.types.Object, name: str) -> bpy.types.Action | None:
    return next((action for action in results_of(armature) if _record(action)["asked"] == name), None)


def adopt_result(
    armature: bpy.types.Object, result: bpy.types.Action, name: str, source: bpy.types.Action | None
) -> None:
    """Record a new result that is playing, in place of the earlier one that was asked for under the same name."""
    _disown(result)  # It began as a copy of its source, which may be a result too.
    number = 1 + max((_record(action)["number"] for action in results_of(armature)), default=0)
    if (earlier := earlier_result(armature, name)) and earlier != source:
        _retire(armature, earlier)
    result.name, result.use_fake_user = _free_name(name, result), True
    if source is not None:
        result[_SOURCE] = source
    record = {"asked": name, "named": result.name, "owner": armature.name, "number": number}
    result[_RECORD] = json.dumps({"format": _FORMAT, **record, "digest": _digest(armature, result)})


def discard_result(armature: bpy.types.Object, result: bpy.types.Action) -> None:
    if active_action(armature) == result:
        play(armature, source_of(result))
    _retire(armature, result)


def _retire(armature: bpy.types.Object, result: bpy.types.Action) -> None:
    record = _record(result)
    if result.name != record["named"] or result.asset_data or _digest(armature, result) != record["digest"]:
        warn(f"You have changed '{result.name}' since it was made, so it stays in the file.")
    elif result.users > result.use_fake_user:
        warn(f"'{result.name}' is in use elsewhere, so it stays in the file.")
    else:
        bpy.data.actions.remove(result)
        return
    _disown(result)
    result.use_fake_user = True


def _disown(action: bpy.types.Action) -> None:
    for key in (_RECORD, _SOURCE):
        action.pop(key, None)


def _free_name(name: str, result: bpy.types.Action) -> str:
    """Some versions of Blender would take a name from the action that has it."""
    return name if bpy.data.actions.get(name) in (None, result) else result.name


def _digest(armature: bpy.types.Object, action: bpy.types.Action) -> int:
    layout = [
        max(1, len(getattr(action, "slots", ()))),  # An action from before Blender 4.4 gains a slot when it is opened.
        len(action.pose_markers),
        action.use_frame_range,
        action.frame_range[:],
    ]
    digest = zlib.crc32(repr(layout).encode())
    for curve in curves_of(armature, action).values():
        digest = zlib.crc32(repr((curve.mute, curve.extrapolation, len(curve.modifiers))).encode(), digest)
        points = read_points(curve)
        # With a key on every frame, handles and easing change nothing, and reading them would double a bake's time.
        dense = len(points) > _FEW_KEYS and (points[1:, 0] - points[:-1, 0]).max() <= 1
        for values in [points] if dense else read_keys(curve).values():
            digest = zlib.crc32(values.data, digest)
    return digest
