"""What Blender plays, frame by frame, for writing to a file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import bpy
import numpy as np

from ..geometry import IDENTITY, Array, affine, invert, length, rotation_of
from ..scene.curves import column
from ..scene.playback import change
from ..scene.rig import attached_meshes

Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True)
class WorldTransforms:
    bones: Array
    """`[T, B, 4, 4]` in the world, in the order of the pose's bones."""
    objects: Array
    """`[T, O, 4, 4]` in the world."""
    values: Array
    """`[T, n]`, whatever else was asked for."""


def record(
    armature: bpy.types.Object,
    frames: range,
    objects: Sequence[bpy.types.Object],
    read: Callable[[], Sequence[float]] = tuple,
) -> WorldTransforms:
    """It leaves the scene on the last frame."""
    bones, places, values = [], [], []
    with ExitStack() as undo:
        for mesh in attached_meshes(armature):  # Deforming them would take most of the time.
            for modifier in mesh.modifiers:
                change(undo, modifier, "show_viewport", False)
        for frame in frames:
            bpy.context.scene.frame_set(frame)
            posed = column(armature.pose.bones, "matrix", 16).reshape(-1, 4, 4).swapaxes(1, 2)
            bones.append(np.array(armature.matrix_world) @ posed)
            places.append([np.array(each.matrix_world) for each in objects])
            values.append(read())
    return WorldTransforms(np.array(bones), np.array(places), np.array(values))


def depth_first(bones: bpy.types.ArmatureBones) -> Iterator[bpy.types.Bone]:
    waiting = [bone for bone in bones if bone.parent is None][::-1]
    while waiting:
        bone = waiting.pop()
        yield bone
        waiting += list(bone.children)[::-1]


def under(parent: Array, world: Array) -> tuple[Array, Array, Array, Array]:
    """The location, rotation and scale nearest to `world` `[T, 4, 4]` under `parent`, and the matrix that they give.

    Files cannot hold shear. Its origin and Y axis are exact, so a child taken under that matrix inherits no error.
    """
    local = invert(parent) @ world
    location, axes = local[:, :3, 3], rigid_axes(local)
    scale = (axes * local[:, :3, :3]).sum(1)
    return location, axes, scale, parent @ affine(axes * scale[:, None], location)


def rigid_axes(matrices: Array) -> Array:
    """Their rotations. One that is scaled to nothing, as game clips do to hide a bone, is not turned."""
    axes = rotation_of(matrices[..., :3, :3])
    return np.where(length(axes[..., 2])[..., None, None] > 0.5, axes, IDENTITY)
