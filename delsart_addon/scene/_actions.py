"""Actions: which one plays, and writing keys into it."""

from typing import Any

import bpy
import numpy as np

from ._channels import Channels, continued
from ._curves import active_action, assign, assign_copy, curves_of, data_path, holder_for_keys
from ._guards import check_editable
from ._preview import keys_changed


def play(armature: Any, action: Any) -> None:
    if active_action(armature):
        active_action(armature).use_fake_user = True
    assign(armature, action)


def new_action(armature: Any, name: str, copy_of: Any = None) -> Any:
    if active_action(armature):
        active_action(armature).use_fake_user = True
    if copy_of:
        assign_copy(armature, copy_of).name = name
    else:
        assign(armature, bpy.data.actions.new(name))
    return active_action(armature)


def write_keys(armature: Any, channels: Channels, frames: Any, *, tolerance: float | None = None) -> Any:
    check_editable(armature)
    frames = np.asarray(frames, float)
    action = active_action(armature) or new_action(armature, armature.name + "Action")
    holder, curves = holder_for_keys(armature), curves_of(armature)
    for channel, values in channels.values.items():
        path = data_path(channel)
        if channel[1].startswith("rotation") and all((path, i) in curves for i in range(values.shape[1])):
            near = np.array([curves[path, i].evaluate(frames[0]) for i in range(values.shape[1])])
            values = continued(values, armature.pose.bones[channel[0]].rotation_mode, near)
        for index, column in enumerate(values.T):
            curve = curves.get((path, index)) or holder.fcurves.new(path, index=index)
            curve.group = holder.groups.get(channel[0]) or holder.groups.new(channel[0])
            for frame, value in zip(frames, column, strict=True):
                curve.keyframe_points.insert(frame, value, options={"FAST"})
            curve.update()
    action.update_tag()
    keys_changed(armature)
    return action
