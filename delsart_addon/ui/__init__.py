"""Private. The "Delsarte" sidebar tab: one package a panel."""

from ..scene import _preview
from . import _hands, _perform, _pose, _rig

_MODULES = (_preview, _pose, _perform, _rig, _hands)  # A sub-panel registers after its parent.


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
