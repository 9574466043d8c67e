"""The rigid motions, from rest and in the character's frame, that carry a rig's controls to a pose."""

from collections.abc import Collection

import numpy as np

from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, across, cross, frame, inverse, length, rotate, transform, unit
from ..skeleton._skeleton import Skeleton
from ._kinematics import affine, invert_rigid, rotation_of
from ._parts import Parts
from ._tracing import Control

_STRAIGHT = 0.01  # The sine of a bend too slight to show which way a limb bends.


def motions(skeleton: Skeleton, pose: Pose, fallback: Pose, span: slice | Array, other: slice | Array) -> Array:
    """`[J, T, 4, 4]` for a span of a pose. Joints that it lacks come from the `other` span of `fallback`."""
    sources = [(joint, pose, span) if joint in pose.turn else (joint, fallback, other) for joint in skeleton.joints]
    turn = np.array([source.turn[joint][frames] for joint, source, frames in sources])
    at = np.array([source.at[joint][frames] for joint, source, frames in sources])
    rest = np.array([skeleton.at[joint] for joint in skeleton.joints])
    return affine(turn, at - rotate(turn, rest[:, None]))


def combined(skeleton: Skeleton, new: Array, old: Array, driven: Collection[str]) -> Array:
    """Every joint bent against its parent as in `new` if it is driven, and as in `old` if not."""
    if len(driven) == len(new):
        return new
    row = {joint: i for i, joint in enumerate(skeleton.joints)}
    result, shifts = np.empty_like(new), dict[str, Array | None]()
    for joint, parent in skeleton.parents.items():
        source = new if joint in driven else old
        if parent is None or (joint in driven) == (parent in driven):
            shifts[joint] = shifts.get(parent or "")
        else:
            shifts[joint] = result[row[parent]] @ invert_rigid(source[row[parent]])
        shift = shifts[joint]
        result[row[joint]] = source[row[joint]] if shift is None else shift @ source[row[joint]]
    return result


def carrier(parts: Parts, control: Control, motion: Array, plane: "LimbPlane | None") -> Array:
    """`[T, 4, 4]` for a control that belongs to several joints."""
    own = motion[[parts.skeleton.joints.index(joint) for joint in control.joints]]
    if plane:
        return plane.motion(own)
    turn, anchor = rotation_of(own[..., :3, :3].mean(0)), parts.skeleton.at[control.joints[0]]
    return affine(turn, transform(own[0], anchor) - rotate(turn, anchor))


class LimbPlane:
    """The plane in which an IK limb bends. Its axes: from the root to the end, toward the pole, and their normal."""

    def __init__(self, parts: Parts, control: Control) -> None:
        assert control.steers
        root, link = control.steers
        upper, lower, last = control.joints
        at, axes = parts.skeleton.at, rotation_of(parts.to_character[:3, :3] @ parts.tree.rest[root, :3, :3])
        end = transform(parts.to_character, parts.tree.tails[parts.joints[lower]]) if last == lower else at[last]
        self.points = np.array([at[upper], at[lower], end])[:, None]
        angle = link.chain.pole_angle
        bent = cross(unit(at[lower] - at[upper]), unit(end - at[lower]))
        # Blender turns the limb until this direction, fixed in its first bone, lies toward the pole.
        self.toward = axes @ np.array([np.cos(angle), 0, np.sin(angle)])
        self.normal = unit(bent if length(bent) > _STRAIGHT else cross(self.toward, end - at[upper]))
        if not control.moves:
            self.toward = cross(unit(end - at[upper]), self.normal)
        self.upper = frame(at[lower] - at[upper], self.normal)
        self.rest = affine(frame(end - at[upper], self.toward), (at[upper] + end) / 2)
        off = length(across(parts.heads[control.bone] - at[upper], unit(end - at[upper])))
        self.pole = transform(self.rest, np.array([0, max(off, 0.3), 0]))

    def motion(self, own: Array) -> Array:
        root, middle, end = transform(own, self.points)
        normal = cross(unit(middle - root), unit(end - middle)) + _STRAIGHT * rotate(own[0, :, :3, :3], self.normal)
        toward = rotate(frame(middle - root, normal) @ inverse(self.upper), self.toward)
        return affine(frame(end - root, toward), (root + end) / 2) @ invert_rigid(self.rest)
