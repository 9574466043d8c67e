"""The Hands panel: bake and preview, takes, and the model."""

import bpy

from . import _live, _operators, _panels, _plots, _settings, _take_list, _take_operators

_CLASSES = (*_take_list.CLASSES, *_settings.CLASSES, *_take_operators.CLASSES, *_operators.CLASSES, *_panels.CLASSES)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    _register_classes()
    bpy.types.Scene.delsart_hands = bpy.props.PointerProperty(type=_settings.DELSART_PG_hands)  # type: ignore[attr-defined]
    _live.register()


def unregister() -> None:
    _live.unregister()
    _plots.release()
    del bpy.types.Scene.delsart_hands  # type: ignore[attr-defined]
    _unregister_classes()
