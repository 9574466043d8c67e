"""What a rig's bones do over T frames: worked out from the curves where numpy can, and else asked of Blender."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ...geometry import Array, empty_planes
from ..curves import column, curves_of, data_path, evaluate, is_mixed, plays
from ..playback import Progress, played, world_matrices
from ..rig import COLUMNS, Rigging, weights_of

_BLOCK = 256  # Frames at a time: few enough for the processor's cache, and memory stays that of the result.


def blocks(count: int) -> Iterator[slice]:
    return (slice(start, min(start + _BLOCK, count)) for start in range(0, count, _BLOCK))


@dataclass(frozen=True, eq=False)
class Evaluation:
    values: Array
    """`[N, T, 10]`; see `ChannelLayout`."""

    posed: Array
    """`[N + 1, T, 4, 4]` in armature space. The last is the identity: the parent, -1, of the bones that have none."""

    world: Array
    """The object's matrix, `[T, 4, 4]`."""

    weights: dict[tuple[int, str], Array]
    """`[T, targets]` for each animated constraint, by bone and name."""

    def during(self, span: slice | Array) -> "Evaluation":
        weights = {key: each[span] for key, each in self.weights.items()}
        return Evaluation(self.values[:, span].astype(float), self.posed[:, span], self.world[span], weights)


def record(armature: bpy.types.Object, rigging: Rigging, frames: Array, progress: Progress | None = None) -> Evaluation:
    world = None if rigging.constrained or is_mixed(armature) else world_matrices(armature, frames)
    if world is None:
        with played(armature, frames, progress) as steps:
            return observe(steps, rigging, len(frames))
    layout, curves = rigging.layout, curves_of(armature)
    values = np.repeat(layout.read(armature).astype(np.float32)[..., None], len(frames), 2)
    for channel, bone in layout.rows.items():
        path = data_path(channel)
        for index, row in enumerate(values[bone, COLUMNS[channel[1]]]):
            if (curve := curves.get((path, index))) and plays(curve):
                row[:] = evaluate(curve, frames)
    return work_out(rigging, values.swapaxes(1, 2), world, progress)


def work_out(rigging: Rigging, values: Array, world: Array, progress: Progress | None = None) -> Evaluation:
    count = values.shape[1]
    posed = empty_planes((len(values) + 1, count, 4, 4), np.float32)
    for span in blocks(count):
        if progress:
            progress(span.start, count)
        local = rigging.layout.matrices(values[:, span].astype(float), rigging.tree.connected)
        posed[:, span] = rigging.hierarchy.place_all(local)
    return Evaluation(values, posed, np.broadcast_to(world, (count, 4, 4)), {})


def observe(steps: Iterable[bpy.types.Object], rigging: Rigging, count: int) -> Evaluation:
    """From the evaluated armature at each of `count` frames."""
    layout = rigging.layout
    animated = [
        (bone, constraint.name)
        for bone, setup in enumerate(rigging.setups)
        for constraint in setup.constraints
        if not constraint.weights
    ]
    values = np.empty((len(rigging.setups), count, 10), np.float32)
    posed = np.empty((len(rigging.setups) + 1, count, 4, 4), np.float32)
    posed[-1], world = np.eye(4), np.empty((count, 4, 4))
    weights: dict[tuple[int, str], list[tuple[float, ...]]] = {key: [] for key in animated}
    for frame, armature in enumerate(steps):
        bones = armature.pose.bones
        values[:, frame], world[frame] = layout.read(armature), np.array(armature.matrix_world)
        posed[:-1, frame] = column(bones, "matrix", 16)[layout.places].reshape(-1, 4, 4).swapaxes(1, 2)
        for (bone, name), rows in weights.items():
            rows.append(weights_of(bones[layout.names[bone]].constraints[name]))
    return Evaluation(values, posed, world, {key: np.array(rows) for key, rows in weights.items()})
