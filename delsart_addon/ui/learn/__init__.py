"""The Learn Style panel: an actor's takes in, a style file out."""

from ._registration import register_learn, unregister_learn

__all__ = ["register_learn", "unregister_learn"]
