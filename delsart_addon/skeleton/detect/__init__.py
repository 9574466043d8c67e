"""Finding the humanoid in an armature, from shape and hierarchy with names as hints."""

from ._finding import Finding, detect
from ._names import without_namespace

__all__ = ["Finding", "detect", "without_namespace"]
