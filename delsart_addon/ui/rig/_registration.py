"""Registering the panel's classes, properties and handlers."""

import bpy

from ...scene.rig import register_corrections, unregister_corrections
from ._operators import OPERATORS
from ._panel import DELSART_PT_rig

_register_classes, _unregister_classes = bpy.utils.register_classes_factory([*OPERATORS, DELSART_PT_rig])


def register_rig() -> None:
    register_corrections()
    _register_classes()


def unregister_rig() -> None:
    _unregister_classes()
    unregister_corrections()
