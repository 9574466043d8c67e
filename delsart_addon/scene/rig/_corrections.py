"""Keeping the user's corrections on the armature object, where a library override keeps them too."""

import bpy

from ...common import DelsartError
from ...skeleton import Corrections

PROPERTY = "delsart_rig"


def register_corrections() -> None:
    if not hasattr(bpy.types.Object, PROPERTY):
        text = bpy.props.StringProperty(name="DelsArt Bones", options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})
        setattr(bpy.types.Object, PROPERTY, text)


def unregister_corrections() -> None:
    if hasattr(bpy.types.Object, PROPERTY):
        delattr(bpy.types.Object, PROPERTY)


def stored_text(armature: bpy.types.Object) -> str:
    register_corrections()
    return getattr(armature, PROPERTY)


def takes_corrections(armature: bpy.types.Object) -> bool:
    override = armature.override_library
    return armature.is_editable and not (override and override.is_system_override)


def store_corrections(armature: bpy.types.Object, corrections: Corrections) -> None:
    if not takes_corrections(armature):
        raise DelsartError(
            f"'{armature.name}' is linked from another file, so corrections would be lost. "
            "Correct it there, or make it editable with Object > Library Override > Make."
        )
    register_corrections()
    setattr(armature, PROPERTY, "" if corrections == Corrections() else corrections.to_json())


# Scripts use the API without enabling the add-on, and Blender drops the override of a property that is
# not registered when a file is opened.
register_corrections()
