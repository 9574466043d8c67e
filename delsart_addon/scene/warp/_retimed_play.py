"""Playing a character, and what follows it, on another clock."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy

from ...motion import Retiming
from ..actions import disown, flattened, new_action, stamp
from ..curves import active_action, active_slot, all_curves, assign, fill_action, is_mixed, whole_frames_between
from ..playback import animated_followers, change, note_follower, playing_ends, switch_followers
from ._retimed_curves import retime_action


@contextmanager
def retimed(armature: bpy.types.Object, retiming: Retiming) -> Iterator[None]:
    """For a while, a retimed copy takes the place of all that plays. If the block starts another, that one stays."""
    source, slot = active_action(armature), active_slot(armature)
    span = whole_frames_between(*playing_ends(armature) or retiming.before[[0, -1]])
    flat = flattened(armature, span) if is_mixed(armature) else None
    with ExitStack() as undo:
        if source and source.is_editable:
            undo.callback(setattr, source, "use_fake_user", source.use_fake_user)
        copy = new_action(armature, f"{(source or armature).name[:52]} Retimed", None if flat else source)
        undo.callback(bpy.data.actions.remove, copy)
        undo.callback(lambda: assign(armature, source, slot) if active_action(armature) == copy else None)
        if flat:
            fill_action(armature, copy, flat.curve_keys(armature, span))
            change(undo, armature.animation_data, "use_nla", False)
        disown(copy)
        copy.asset_clear()
        retime_action(copy, retiming, armature)
        armature.update_tag(refresh={"TIME"})
        yield


def retime_followers(armature: bpy.types.Object, source: bpy.types.Action | None, retiming: Retiming) -> None:
    """Keep its shape keys and props in step with the result that is playing."""
    result = active_action(armature)
    assert result
    for action in dict.fromkeys(filter(None, map(active_action, animated_followers(armature)))):
        if action == source and len(all_curves(result)) == len(all_curves(action)) > 1:
            note_follower(result, action, result)
            continue
        copy = action.copy()
        assert copy
        copy.name = f"{action.name[:52]} Retimed"
        copy.asset_clear()
        retime_action(copy, retiming)
        note_follower(result, action, stamp(copy))
    switch_followers(armature, None, result)
