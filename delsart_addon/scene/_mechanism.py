"""Where the bones between a rig's controls will be once the controls have moved, without asking Blender."""

import numpy as np

from ..skeleton._rotations import Array, between, length, slerp
from ._kinematics import affine, invert, rotation_of, sizes
from ._links import AIMS, CARRIES, COPIES_LOCATION, COPIES_ROTATION, Link
from ._recording import Recording
from ._values import LOCATION, SCALE
from ._wiring import Wiring


def mixed(first: Array, second: Array, amount: Array | float) -> Array:
    """Between two sets of matrices, as a constraint's influence blends them."""
    amount = np.asarray(amount)
    if (amount == 1).all():
        return second
    if not amount.any():
        return first
    share, axes, other = amount[..., None], first[..., :3, :3], second[..., :3, :3]
    scale = sizes(axes) + (sizes(other) - sizes(axes)) * share
    origin = first[..., :3, 3] + (second[..., :3, 3] - first[..., :3, 3]) * share
    return affine(slerp(rotation_of(axes), rotation_of(other), amount) * scale[..., None, :], origin)


class Mechanism:
    """`placed` holds the controls' new matrices. The other bones have `values`, but for their `rotations` if given.

    `resets` is how far each bone has gone back to rest.
    """

    def __init__(
        self,
        wiring: Wiring,
        under: Recording,
        placed: dict[int, Array],
        values: Array,
        resets: Array,
        rotations: dict[int, Array],
    ) -> None:
        self.wiring, self.under, self.values, self.resets, self.rotations = wiring, under, values, resets, rotations
        self.parts, self.hierarchy = wiring.parts, wiring.parts.hierarchy
        self.controls = set(placed)
        self.placed = placed | {-1: under.posed[-1]}

    def matrix(self, bone: int) -> Array:
        if bone not in self.placed:
            self.placed[bone] = self.under.posed[bone]  # What a cycle of constraints will find.
            self.placed[bone] = self._evaluate(bone)
        return self.placed[bone]

    def parent(self, bone: int) -> Array:
        return self.matrix(self.hierarchy.parents[bone])

    def carried(self, bone: int) -> Array | None:
        """What Child Of and Armature constraints do to a bone, if it has any."""
        links = [link for link in self.parts.each[bone].links if link.kind in CARRIES]
        if not links:
            return None
        posed = self.under.posed
        local = self._local(bone, self.under.values[bone])
        motion = posed[bone] @ invert(self.hierarchy.place(bone, posed[self.hierarchy.parents[bone]], local))
        for link in links:
            weights, change = self._weights(bone, link), np.eye(4)
            for weight, target in zip(weights.T, map(self.parts.tree.index.get, link.targets), strict=False):
                if target is not None and weight.any():
                    change = change + weight[:, None, None] * (self.matrix(target) @ invert(posed[target]) - np.eye(4))
            motion = change @ motion
        return motion

    def _local(self, bone: int, values: Array, rotation: Array | None = None) -> Array:
        if rotation is None and (values == self.parts.layout.at_rest[bone]).all():
            return self.under.posed[-1]
        rotation = self.parts.layout.rotation(bone, values) if rotation is None else rotation
        return affine(rotation * values[:, None, SCALE], values[:, LOCATION] * (not self.parts.tree.connected[bone]))

    def _weights(self, bone: int, link: Link) -> Array:
        return np.array([link.weights]) if link.weights else self.under.weights[bone, link.name]

    def _evaluate(self, bone: int) -> Array:
        part, index, parent = self.parts.each[bone], self.parts.tree.index, self.parent(bone)
        matrix = self.hierarchy.place(bone, parent, self._local(bone, self.values[bone], self.rotations.get(bone)))
        if not (part.links or part.drivers):
            return matrix
        if (motion := self.carried(bone)) is not None:
            return motion @ matrix
        links = [link for link in part.links if link.whole and link.targets]
        if all(index[link.targets[0]] in self.wiring.loose for link in links):
            return self.hierarchy.place(bone, parent, self._as_it_was(bone))
        for link in links:
            matrix = mixed(matrix, self._obey(bone, link, matrix), self._weights(bone, link)[:, 0])
        return matrix

    def _as_it_was(self, bone: int) -> Array:
        """For a bone that follows only minor controls or drivers: it keeps its place, and rests when they do."""
        if self.resets[bone] == 1:
            return np.eye(4)
        posed = self.under.posed
        local = self.hierarchy.local(bone, posed[self.hierarchy.parents[bone]], posed[bone])
        return mixed(local, np.eye(4), self.resets[bone])

    def _obey(self, bone: int, link: Link, matrix: Array) -> Array:
        tree = self.parts.tree
        target = tree.index[link.targets[0]]
        source = self.matrix(target)
        if link.local:
            local = self.hierarchy.local(target, self.parent(target), source)
            if target in self.controls:  # Its matrix is only where it would be carried; its location stays.
                local[..., :3, 3] = self.values[target, :, LOCATION]
            source = self.hierarchy.place(bone, self.parent(bone), local)
        axes, origin = matrix[..., :3, :3], matrix[..., :3, 3]
        point = source[..., :3, 3]
        if link.along:
            point = point + source[..., :3, 1] * link.along * length(tree.tails[target] - tree.heads[target])
        elif link.kind == "COPY_TRANSFORMS":
            return source
        if link.kind in AIMS:
            return affine(between(axes[..., 1], point - origin) @ axes, origin)
        if link.kind in COPIES_ROTATION:
            axes = source[..., :3, :3]
        return affine(axes, point if link.kind in COPIES_LOCATION else origin)
