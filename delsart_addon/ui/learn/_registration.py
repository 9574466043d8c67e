"""Registering the panel's classes and properties."""

import bpy

from . import _operators, _panel, _settings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*_settings.CLASSES, *_operators.CLASSES, *_panel.CLASSES)
)


def register_learn() -> None:
    _register_classes()
    setattr(bpy.types.Scene, _settings.PROPERTY, bpy.props.PointerProperty(type=_settings.DELSART_PG_learn))


def unregister_learn() -> None:
    delattr(bpy.types.Scene, _settings.PROPERTY)
    _unregister_classes()
