"""The Perform tab: beats over time."""

from ._registration import register_perform, unregister_perform

__all__ = ["register_perform", "unregister_perform"]
