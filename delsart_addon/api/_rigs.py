"""Finding a character's bones, and correcting what was found."""

import bpy

from ..scene._rig import read_rig
from ..skeleton._roles import ROLES

__all__ = ["detect_bones"]


def detect_bones(armature: bpy.types.Object) -> dict[str, str]:
    """The name of the bone that deforms for each role that the character has."""
    bones = read_rig(armature).bones
    return {role: bones[role] for role in ROLES if role in bones}
