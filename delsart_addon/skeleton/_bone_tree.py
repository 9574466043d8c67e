"""Every bone of an armature at rest, as plain arrays in the armature's own space."""

from dataclasses import dataclass
from functools import cached_property

from ..geometry import Array


@dataclass(frozen=True, eq=False)
class BoneTree:
    names: tuple[str, ...]
    parents: Array  # [N] indices, -1 for a root. Parents come before their children.
    rest: Array  # [N, 4, 4], as Blender's `matrix_local`.
    tails: Array  # [N, 3]
    connected: Array  # [N] bool
    deforms: Array  # [N] bool

    @property
    def heads(self) -> Array:
        return self.rest[:, :3, 3]

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}
