"""Finding a bust, arms or lone hands in an armature that holds no whole body, and completing it with stand-ins."""

from ._finding import detect_partial, explains_better, may_be_partial

__all__ = ["explains_better", "may_be_partial", "detect_partial"]
