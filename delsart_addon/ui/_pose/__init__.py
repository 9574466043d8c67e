"""The first panel: still poses."""

import bpy

from . import _live, _operators, _panel
from ._settings import PROPERTY, PoseSettings

_register, _unregister = bpy.utils.register_classes_factory((PoseSettings, *_operators.CLASSES, *_panel.CLASSES))


def register() -> None:
    _register()
    setattr(bpy.types.Scene, PROPERTY, bpy.props.PointerProperty(type=PoseSettings))
    _live.register()


def unregister() -> None:
    _live.unregister()
    delattr(bpy.types.Scene, PROPERTY)
    _unregister()
