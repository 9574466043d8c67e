"""Reading what an NLA stack plays as plain values for its channels."""

from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

import bpy
import numpy as np

from ...geometry import AT_REST, Array, same_side
from ..curves import (
    Channel,
    Channels,
    CurveKeys,
    column,
    curve_keys_of,
    curves_of,
    data_path,
    playing_strips,
    plays,
    strip_curves,
    thinned,
)
from ..playback import Progress, played


class Flattened(NamedTuple):
    bones: dict[Channel, Array]
    others: list[CurveKeys]
    """For the object's own transform, custom properties and the rest."""

    def curve_keys(self, armature: bpy.types.Object, frames: Array) -> list[CurveKeys]:
        return [*self.others, *curve_keys_of(armature, Channels(self.bones), frames, {}, None)]


def flattened(
    armature: bpy.types.Object, frames: Array, progress: Progress | None = None, only: Container[str] | None = None
) -> Flattened:
    """Everything that is animated, or `only` those of these data paths that are."""
    curves = [c for c in (*curves_of(armature).values(), *strip_curves(playing_strips(armature))) if plays(c)]
    paths, bones = {c.data_path for c in curves if only is None or c.data_path in only}, armature.pose.bones
    places = {prop: [i for i, bone in enumerate(bones) if data_path((bone.name, prop)) in paths] for prop in AT_REST}
    paths -= {data_path((bones[i].name, prop)) for prop, each in places.items() for i in each}
    groups = {curve.data_path: curve.group.name for curve in curves if curve.group}
    others: dict[str, list[Array]] = {}
    for path in sorted(paths):
        with suppress(ValueError):  # A curve for a bone or a property that this rig lacks.
            if np.array(armature.path_resolve(path)).dtype.kind in "fib":
                others[path] = []
    places = {prop: each for prop, each in places.items() if each}
    rows = {prop: np.empty((len(each), len(frames), len(AT_REST[prop])), np.float32) for prop, each in places.items()}
    with played(armature, frames if places or others else frames[:0], progress) as steps:
        for frame, evaluated in enumerate(steps):
            for prop, each in places.items():
                rows[prop][:, frame] = column(evaluated.pose.bones, prop, len(AT_REST[prop]))[each]
            for path, values in others.items():
                values.append(np.array(evaluated.path_resolve(path), ndmin=1))
    found = {(bones[i].name, p): row for p, each in places.items() for i, row in zip(each, rows[p], strict=True)}
    found |= {c: same_side(row, row[0]) for c, row in found.items() if c[1] == "rotation_quaternion"}
    keyed = [
        CurveKeys(path, index, groups.get(path, ""), frames, each.astype(float), stepped=each.dtype.kind != "f")
        for path, values in others.items()
        for index, each in enumerate(np.array(values).T)
    ]
    return Flattened(found, list(map(thinned, keyed)))
