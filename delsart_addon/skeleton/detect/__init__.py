"""Finding the humanoid in an armature, from shape and hierarchy with names as hints."""

from ._finding import Finding, detect
from ._names import read_names, without_namespace
from ._reparenting import outline_of
from ._standing import find_standing, has_a_body, may_stand_better, rests_oddly, up_axis

__all__ = [
    "read_names",
    "outline_of",
    "find_standing",
    "has_a_body",
    "may_stand_better",
    "rests_oddly",
    "up_axis",
    "Finding",
    "detect",
    "without_namespace",
]
