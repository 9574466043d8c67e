"""The Rig sub-panel: what was found, and the user's corrections."""

import bpy

from ...scene import _corrections
from ._operators import OPERATORS
from ._panel import DELSART_PT_rig

_register_classes, _unregister_classes = bpy.utils.register_classes_factory([*OPERATORS, DELSART_PT_rig])


def register() -> None:
    _corrections.register()
    _register_classes()


def unregister() -> None:
    _unregister_classes()
    _corrections.unregister()
