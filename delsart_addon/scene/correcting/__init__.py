"""Playing a pose on a rig's double, correcting its controls until the joints arrive, and saying what stays off."""

from ._checking import Check
from ._rounds import correct
from ._steps import Assignment
from ._task import Task

__all__ = ["Assignment", "Check", "Task", "correct"]
