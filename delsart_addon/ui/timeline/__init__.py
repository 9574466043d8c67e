"""Beats as coloured bands in the Timeline and Dope Sheet, where they are dragged. Markers would be the user's data."""

from ._registration import register_timeline, unregister_timeline

__all__ = ["register_timeline", "unregister_timeline"]
