"""An armature's pose as it stands, to put back later."""

from collections.abc import Container

import bpy
import numpy as np

from ...geometry import AT_REST
from ..curves import Channel, column


class PoseSnapshot:
    """Every bone's channels, with the unkeyed edits that are lost whenever Blender evaluates the animation."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.armature = armature
        self.values = {prop: column(armature.pose.bones, prop, len(rest)) for prop, rest in AT_REST.items()}

    def restore(self, but: Container[Channel] = ()) -> None:
        bones = self.armature.pose.bones
        for prop, values in self.values.items():
            for place in np.flatnonzero((column(bones, prop, values.shape[1]) != values).any(1)).tolist():
                if (bones[place].name, prop) not in but:
                    setattr(bones[place], prop, values[place].tolist())
