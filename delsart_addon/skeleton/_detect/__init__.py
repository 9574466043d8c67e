"""Finding the humanoid in an armature, from shape and hierarchy with names as hints."""

from ._finding import Finding as Finding
from ._finding import detect as detect
from ._names import without_namespace as without_namespace
