"""What must hold before a character is posed or keyed."""

from collections.abc import Iterator, Sized
from contextlib import contextmanager

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...common import LAST_FRAME, MAX_FRAMES, DelsartError
from ...geometry import Array


def check_exists(item: bpy.types.ID, what: str) -> None:
    try:
        item.name  # noqa: B018
    except ReferenceError:
        raise DelsartError(f"{what} has been deleted. Choose another.") from None


def check_editable(armature: bpy.types.Object) -> None:
    """Refuse a rig whose changes Blender would accept and then lose."""
    if isinstance(armature, bpy.types.Object):
        check_exists(armature, "The armature")
    if not isinstance(armature, bpy.types.Object) or armature.type != "ARMATURE":
        raise DelsartError("That is not an armature. Select the character's armature.")
    override = armature.override_library
    if not armature.is_editable or (override and override.is_system_override):
        raise DelsartError(
            f"'{armature.name}' is linked from another file, so its keys would be lost. "
            "Make it editable with Object > Library Override > Make."
        )
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise DelsartError(f"'{armature.name}' is in NLA tweak mode. Leave it with Tab in the NLA editor.")


def check_pose_position(armature: bpy.types.Object) -> None:
    if armature.data.pose_position == "REST":
        raise DelsartError(
            f"'{armature.name}' is shown in Rest Position, so it would not move. "
            "Choose Pose Position in its Armature properties."
        )


def checked_frames(frames: ArrayLike) -> Array:
    if isinstance(frames, Sized) and len(frames) > MAX_FRAMES:
        raise DelsartError(f"{len(frames):,} frames are more than the limit of {MAX_FRAMES:,}. Choose a shorter range.")
    times = np.atleast_1d(np.asarray(frames, float))
    if not len(times):
        raise DelsartError("The frame range is empty. Make its last frame come after its first.")
    if not (abs(times) <= LAST_FRAME).all():
        raise DelsartError(f"Blender's frames run from -{LAST_FRAME:,} to {LAST_FRAME:,}. Choose frames in between.")
    return times


@contextmanager
def posable(armature: bpy.types.Object) -> Iterator[None]:
    """Work on an editable rig from any mode. Edit mode, in which poses stand still, is left and entered again."""
    check_editable(armature)
    if not armature.data.is_editmode:
        yield
        return
    # Entering Edit mode takes in the selected objects, which need not be those that were in it.
    editing = [item for item in bpy.context.view_layer.objects if item.mode == "EDIT"]
    bpy.ops.object.mode_set(mode="OBJECT")
    selected = [item for item in bpy.context.view_layer.objects if item.select_get()]
    try:
        yield
    finally:
        _select_only(editing)
        bpy.ops.object.mode_set(mode="EDIT")
        _select_only(selected)


def _select_only(objects: list[bpy.types.Object]) -> None:
    for item in bpy.context.view_layer.objects:
        item.select_set(item in objects)
