"""Registering the panel's classes, properties and handlers."""

import bpy

from . import _operators, _panels, _plots, _preview, _settings, _take_list, _take_operators

_CLASSES = (*_take_list.CLASSES, *_settings.CLASSES, *_take_operators.CLASSES, *_operators.CLASSES, *_panels.CLASSES)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register_hands() -> None:
    _register_classes()
    bpy.types.Scene.delsart_hands = bpy.props.PointerProperty(type=_settings.DELSART_PG_hands)  # type: ignore[attr-defined]
    _preview.preview.register()


def unregister_hands() -> None:
    _preview.preview.unregister()
    _plots.release()
    del bpy.types.Scene.delsart_hands  # type: ignore[attr-defined]
    _unregister_classes()
