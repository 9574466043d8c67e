"""What a rig's bones do over T frames: worked out from the curves where numpy can, and else asked of Blender."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import bpy
import numpy as np

from ...geometry import Array, empty_planes
from ..curves import animated_paths, curves_of, data_path, evaluate, is_mixed, plays
from ..playback import Progress, stepping, world_matrices
from ..rig import COLUMNS, Rigging, weights_of

_BLOCK = 256  # Frames at a time: few enough for the processor's cache, and memory stays that of the result.


def blocks(count: int) -> Iterator[slice]:
    """Of even length, since a few frames left over would cost half as much as a block."""
    size = ceil(count / max(round(count / _BLOCK), 1)) or 1
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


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

    frames: Array
    switches: dict[str, Array] = field(default_factory=dict)
    """`[T, n]` for all else that is animated on a rig that is not plain, by data path."""

    def during(self, span: slice | Array) -> "Evaluation":
        weights = {key: each[span] for key, each in self.weights.items()}
        switches = {path: each[span] for path, each in self.switches.items()}
        values = self.values[:, span]
        return Evaluation(values, self.posed[:, span], self.world[span], weights, self.frames[span], switches)


def record(armature: bpy.types.Object, rigging: Rigging, frames: Array, progress: Progress | None = None) -> Evaluation:
    world = None if rigging.constrained or is_mixed(armature) else world_matrices(armature, frames)
    if world is None:
        goals = [bpy.data.objects[name] for name in rigging.layout.objects.values()]
        with stepping([armature, *goals], frames, progress) as steps:
            return observe(armature, steps, rigging, frames)
    layout, curves = rigging.layout, curves_of(armature)
    values = np.repeat(layout.read(armature).astype(np.float32)[..., None], len(frames), 2)
    for channel, bone in layout.rows.items():
        path = data_path(channel)
        for index, row in enumerate(values[bone, COLUMNS[channel[1]]]):
            if (curve := curves.get((path, index))) and plays(curve):
                row[:] = evaluate(curve, frames)
    return work_out(rigging, values.swapaxes(1, 2), world, frames, progress)


def work_out(
    rigging: Rigging, values: Array, world: Array, frames: Array, progress: Progress | None = None
) -> Evaluation:
    count = values.shape[1]
    posed = empty_planes((len(values) + 1, count, 4, 4), np.float32)
    for span in blocks(count):
        if progress:
            progress(span.start, count)
        local = rigging.layout.matrices(values[:, span], rigging.tree.connected)
        posed[:, span] = rigging.hierarchy.place_all(local)
    return Evaluation(values, posed, np.broadcast_to(world, (count, 4, 4)), {}, frames)


def observe(
    original: bpy.types.Object, steps: Iterable[bpy.types.Depsgraph], rigging: Rigging, frames: Array
) -> Evaluation:
    """From the graph as it is evaluated at each of the frames."""
    layout, count = rigging.layout, len(frames)
    switches: dict[str, list[Array]] = {} if rigging.plain else {path: [] for path in _switches(original)}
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
    for frame, depsgraph in enumerate(steps):
        armature = original.evaluated_get(depsgraph)
        goals = {row: bpy.data.objects[name].evaluated_get(depsgraph) for row, name in layout.objects.items()}
        bones = armature.pose.bones
        values[:, frame], world[frame] = layout.read(armature, goals), np.array(armature.matrix_world)
        posed[:-1, frame] = layout.posed(armature, goals)
        for path, states in switches.items():
            states.append(_numbers(armature, path))
        for (bone, name), rows in weights.items():
            rows.append(weights_of(bones[layout.names[bone]].constraints[name]))
    held = {key: np.array(rows) for key, rows in weights.items()}
    return Evaluation(values, posed, world, held, frames, {path: np.array(each) for path, each in switches.items()})


def _switches(armature: bpy.types.Object) -> Iterator[str]:
    for path in animated_paths(armature):
        if not (path.startswith("pose.") and path.endswith(tuple(COLUMNS))):
            with suppress(ValueError, TypeError):  # A curve may outlive its property.
                _numbers(armature, path)
                yield path


def _numbers(armature: bpy.types.Object, path: str) -> Array:
    value = armature.path_resolve(path)
    if isinstance(value, str) and path.endswith('"]'):  # A custom property that is a menu is keyed by number.
        holder, _, name = path[:-2].rpartition('["')
        owner: Any = armature.path_resolve(holder) if holder else armature
        value = owner[bpy.utils.unescape_identifier(name)]
    return np.array(value, float, ndmin=1)
