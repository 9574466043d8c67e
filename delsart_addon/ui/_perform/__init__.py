"""The Perform sub-panel: beats over time."""

import bpy

from . import _beat_operators, _operators, _panel, _timeline
from ._settings import PROPERTY, BeatSettings, PerformanceSettings

_register, _unregister = bpy.utils.register_classes_factory(
    (BeatSettings, PerformanceSettings, *_beat_operators.CLASSES, *_operators.CLASSES, *_panel.CLASSES)
)


def register() -> None:
    _register()
    settings = bpy.props.PointerProperty(type=PerformanceSettings, override={"LIBRARY_OVERRIDABLE"})
    setattr(bpy.types.Object, PROPERTY, settings)
    _timeline.register()


def unregister() -> None:
    _timeline.unregister()
    delattr(bpy.types.Object, PROPERTY)
    _unregister()
