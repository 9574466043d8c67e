"""Clips as files hold them: each node's location, rotation and scale under its parent, by seconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...common import warn
from ...geometry import IDENTITY, Array, affine, invert, invert_axes, length, rotation_of, sizes
from ...scene.playback import scene_rate
from ._cast import Cast
from ._losses import listed
from ._recording import Clip, Shapes, record

Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_SKEW = 1e-3
_VISIBLE = 0.15  # The share by which a limb's thickness may be off without a warning.


@dataclass(frozen=True)
class Axes:
    """A format's conventions: a node's world matrix there is `before @ its matrix here @ after[its kind]`."""

    before: Array
    after: Mapping[str, Array]


@dataclass(frozen=True)
class Tracks:
    action: bpy.types.Action
    seconds: Array
    """`[T]`, from 0."""
    places: list[int]
    """The nodes that are keyed."""
    locations: Array
    """`[places, T, 3]`"""
    rotations: Array
    """`[places, T, 3, 3]`"""
    scales: Array
    shapes: Shapes


def tracks_of(cast: Cast, rest: Array, clips: Sequence[Clip], axes: Axes) -> list[Tracks]:
    """Every clip keys the same nodes, so that none inherits a pose from the one that an engine played before."""
    still = _local(cast, rest[:, None], axes)
    keyed, played = np.array([node.kind == "BONE" for node in cast.nodes]), []
    for clip in clips:
        recording = record(cast, clip)
        local = _local(cast, _without_shear(cast, recording.world), axes)
        for values, at_rest in zip(local, still, strict=True):
            keyed |= ~np.isclose(values, at_rest, 1e-5, 1e-5).reshape(len(keyed), -1).all(1)
        played.append((clip.action, local, recording.shapes))
    # A skinned mesh follows its joints alone.
    places = [place for place in np.flatnonzero(keyed).tolist() if cast.nodes[place].kind != "SKIN"]
    return [
        Tracks(action, np.arange(at.shape[1]) / scene_rate(), places, at[places], turn[places], size[places], shapes)
        for action, (at, turn, size), shapes in played
    ]


def is_constant(values: Array) -> Array:
    """Of tracks `[..., T, n]`."""
    return np.ptp(values, axis=-2).max(-1) <= 1e-6 * np.maximum(1, abs(values).max((-2, -1)))


def rigid_axes(matrices: Array) -> Array:
    """Their rotations. One that is scaled to nothing, as game clips do to hide a bone, is not turned."""
    axes = rotation_of(matrices[..., :3, :3])
    return np.where(length(axes[..., 2])[..., None, None] > 0.5, axes, IDENTITY)


def _without_shear(cast: Cast, world: Array) -> Array:
    """In a file a child takes its parent's stretch, which would skew all that is below a bent joint. So a bone that
    stretches alone is scaled evenly instead. That changes `world`."""
    parents = np.array([node.parent for node in cast.nodes])
    armature = world[[node.kind for node in cast.nodes].index("ARMATURE"), :, :3, :3]
    into_armature = invert_axes(armature)
    uneven = np.ptp(scales := sizes(into_armature @ world[..., :3, :3]), axis=-1).max(-1) > _SKEW
    changed = []
    for place in (each for each in np.flatnonzero(uneven)[::-1] if cast.nodes[each].kind == "BONE"):
        own = world[place, :, :3, :3]
        below = invert_axes(own) @ world[parents == place, :, :3, :3]
        below = below / sizes(below)[..., None, :]
        if abs((below * np.roll(below, 1, -1)).sum(-2)).max(initial=0) > _SKEW:
            own[:] = armature @ rigid_axes(into_armature @ own) * scales[place, :, 1, None, None]
            if (np.ptp(scales[place], axis=-1) > _VISIBLE * scales[place, :, 1]).any():
                changed.append(cast.nodes[place].name)
    if changed and any(node.kind == "SKIN" for node in cast.nodes):
        warn(f"The file cannot stretch {listed(changed)} alone, so the skin there swells or shrinks evenly instead.")
    return world


def _local(cast: Cast, world: Array, axes: Axes) -> tuple[Array, Array, Array]:
    """Files cannot hold shear. Each node is taken against its parent as a player will rebuild it, with its origin and
    Y axis exact, so that the joints under a stretched bone stay in place."""
    parents = np.array([node.parent for node in cast.nodes])
    depths = np.zeros(len(parents) + 1, int)
    for place, parent in enumerate(parents):
        depths[place] = depths[parent] + 1
    after = np.array([axes.after.get(node.kind, np.eye(4)) for node in cast.nodes])
    shape = world.shape[:2]
    locations, rotations, scales = np.empty((*shape, 3)), np.empty((*shape, 3, 3)), np.empty((*shape, 3))
    placed = np.tile(np.eye(4), (shape[0] + 1, shape[1], 1, 1))
    for depth in range(1, depths.max() + 1):
        nodes = np.flatnonzero(depths == depth)
        above = placed[parents[nodes]]
        local = invert(above) @ axes.before @ world[nodes] @ after[nodes, None]
        locations[nodes], rotations[nodes] = local[..., :3, 3], rigid_axes(local)
        scales[nodes] = (rotations[nodes] * local[..., :3, :3]).sum(-2)
        placed[nodes] = above @ affine(rotations[nodes] * scales[nodes, :, None], locations[nodes])
    return locations, rotations, scales
