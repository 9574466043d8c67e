"""Private. The "Delsarte" sidebar tab: one package a panel."""

from . import _hands, _pose, _rig

_PANELS = (_pose, _rig, _hands)  # A sub-panel registers after its parent.


def register() -> None:
    for panel in _PANELS:
        panel.register()


def unregister() -> None:
    for panel in reversed(_PANELS):
        panel.unregister()
