"""Playing a character, and what follows it, on another clock."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ...motion import Retiming
from ..actions import stamp, working_copy
from ..curves import active_action, all_curves, whole_frames_between
from ..playback import animated_followers, note_follower, playing_ends, switch_followers
from ._retimed_curves import retime_action


@contextmanager
def retimed(armature: bpy.types.Object, retiming: Retiming) -> Iterator[None]:
    """For a while, a retimed copy takes the place of all that plays. If the block starts another, that one stays."""
    span = whole_frames_between(*playing_ends(armature) or retiming.before[[0, -1]])
    with working_copy(armature, "Retimed", span) as copy:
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
