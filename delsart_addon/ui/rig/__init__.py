"""The Rig sub-panel: what was found, and the user's corrections."""

from ._registration import register_rig, unregister_rig

__all__ = ["register_rig", "unregister_rig"]
