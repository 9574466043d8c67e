"""Keying the active action, making a layered one, and telling results from the user's own work."""

from ._keying import new_action, write_keys
from ._layered_action import layered_action
from ._results import USUAL_ENDING, Origin, adopt_result, discard_result, has_origin, results_of, source_of

__all__ = [
    "Origin",
    "USUAL_ENDING",
    "adopt_result",
    "discard_result",
    "has_origin",
    "layered_action",
    "new_action",
    "results_of",
    "source_of",
    "write_keys",
]
