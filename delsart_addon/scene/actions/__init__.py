"""Keying the active action, making a layered one, and telling results from the user's own work."""

from ._keying import new_action, write_keys
from ._layered_action import layered_action
from ._results import adopt_result, discard_result, earlier_result, results_of, source_of

__all__ = [
    "adopt_result",
    "discard_result",
    "earlier_result",
    "layered_action",
    "new_action",
    "results_of",
    "source_of",
    "write_keys",
]
