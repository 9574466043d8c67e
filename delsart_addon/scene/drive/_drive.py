"""From a pose to the channel values that produce it."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ...common import DelsartError, warn
from ...geometry import (
    Array,
    compose,
    encode,
    inverse,
    length,
    rotate,
    rotation_of,
    rotation_property,
    transform,
    unrotate,
)
from ...skeleton import BoneTree, Pose, Skeleton
from ..controls import Control, ControlMap, map_controls
from ..curves import Channels
from ..rig import COLUMNS, SCALE, Rig, read_rigging
from ..sampling import Sample, blocks, sample, sample_now
from ._control_motion import combined, motions
from ._drive_plan import DrivePlan, plan_for
from ._placement import Placement

_SAME = 2e-5  # What is left of a value after a round trip through single precision.
_SLACK = 1.04  # Rigify shortens a bent limb by nearly this much.
_ARM, _PHALANX = 0.6, 0.03  # In leg lengths.


def undrivable(rig: Rig) -> dict[str, str]:
    """The joints that no key can turn, each with its bone and the reason."""
    return map_controls(read_rigging(rig)).blocked


def drive(rig: Rig, pose: Pose, under: Sample, joints: Iterable[str], reset: float = 1.0) -> Channels:
    """The channels that bend `joints` as `pose` does. The other joints keep the bend that they have in `under`.

    `reset` is how far minor controls, in-between bones and stray locations and scales go from `under` to rest.
    `under` has as many frames as `pose`, or one.
    """
    control_map, evaluation = under.control_map, under.evaluation
    skeleton = control_map.rigging.skeleton
    plan = _plan(under, _drivable(control_map, frozenset(joints).intersection(pose.rotations, rig.bones)), reset)
    if not plan.keyable:
        return Channels()
    count, layout, resets = len(pose.rotations[min(plan.joints)]), control_map.rigging.layout, plan.resets * reset
    # Time runs last in memory, which suits both numpy and the writing of curves.
    values, changes = np.empty((len(plan.keyable), 10, count)).swapaxes(1, 2), np.zeros((len(layout.names), 3))
    near, overreached = evaluation.values[:, 0].astype(float), set[str]()
    for span in blocks(count):
        beneath = span if len(evaluation.world) == count else np.zeros(span.stop - span.start, int)
        block = evaluation.during(beneath)
        solved = layout.faded(block.values, resets) if reset else block.values.copy("K")
        old = motions(skeleton, under.pose, plan.involved, beneath)
        new = combined(skeleton, motions(skeleton, pose, plan.involved, span), old, plan.joints)
        overreached |= {limb[2] for limb in plan.pinned if _overreaches(skeleton, limb, new, under.pose, beneath)}
        rotations = Placement(plan, block, solved, resets, new, old).solve(under.to_character[beneath])
        layout.put_rotations(solved, rotations | _bends(plan, pose, span, under.pose, beneath), near)
        values[:, span], near = solved[plan.keyable], solved[:, -1]
        changes = np.maximum(changes, layout.changes(solved, block.values))
    for joint in sorted(overreached):
        warn(f"The IK goal of '{rig.bones[joint]}' is now out of reach. Include that limb in the parts, or move it.")
    return _channels(plan, values, changes[plan.keyable])


def _plan(under: Sample, joints: frozenset[str], reset: float) -> DrivePlan:
    plan = plan_for(under.control_map, joints, reset == 1, True)
    scales = under.evaluation.values[~(plan.resets & plan.afresh), :, SCALE]
    even = (abs(scales - scales[..., :1]) < 1e-4 * scales).all()
    return plan if even else plan_for(under.control_map, joints, reset == 1, False)


def _overreaches(
    skeleton: Skeleton, limb: tuple[str, ...], new: dict[str, Array], under: Pose, beneath: slice | Array
) -> bool:
    root, middle, end = (under.positions[joint][beneath] for joint in limb)
    needed = length(end - transform(new[limb[0]], skeleton.positions[limb[0]]))
    return limb[1] != limb[2] and bool((needed > _SLACK * (length(middle - root) + length(end - middle))).any())


def _bends(plan: DrivePlan, pose: Pose, span: slice, under: Pose, beneath: slice | Array) -> dict[int, Array]:
    if not plan.direct:
        return {}
    joints = [control.joints[0] for control in plan.direct]
    parents = [plan.control_map.rigging.skeleton.parents[joint] or joint for joint in joints]
    own = np.array([pose.rotations[joint][span] for joint in joints])
    above = np.array([pose.rotations[j][span] if j in pose.rotations else under.rotations[j][beneath] for j in parents])
    turns = compose(inverse(compose(above, plan.direct_axes)), compose(own, plan.direct_axes))
    bones = [control.bone for control in plan.direct]
    return dict(zip(bones, _from_reference(plan.control_map.rigging.tree, bones, turns), strict=True))


def _from_reference(tree: BoneTree, bones: list[int], turns: Array) -> Array:
    """Turns `[bones, T, 3, 3]` away from a reference pose, as channels have them: away from Blender's rest."""
    return turns if tree.bind is None else tree.bases[bones, None, :3, :3] @ turns


def _drivable(control_map: ControlMap, joints: frozenset[str]) -> frozenset[str]:
    reasons = [reason for joint, reason in control_map.blocked.items() if joint in joints]
    listed = "; ".join(reasons[:4]) + (f"; and {len(reasons) - 4} more" if len(reasons) > 4 else "")
    if reasons and len(reasons) == len(joints):
        raise DelsartError(
            f"The character would not move: {listed}. Switch those constraints or drivers off, or bake them to keys."
        )
    if reasons:
        warn(f"Some bones cannot be posed: {listed}.")
    return joints.difference(control_map.blocked)


def _channels(plan: DrivePlan, values: Array, changes: Array) -> Channels:
    rigging, found, unchanged = plan.control_map.rigging, {}, set()
    size = float(length(rigging.to_character[0, :3]))
    changes[:, 0] *= size * ~rigging.tree.connected[plan.keyable]
    changed = changes > _SAME
    for row, kind in np.argwhere(changed | plan.always).tolist():
        bone = plan.keyable[row]
        channel = rigging.layout.channels[bone][kind]
        if channel[1] not in rigging.setups[bone].drivers:
            found[channel] = values[row, :, COLUMNS[channel[1]]]
            if not changed[row, kind]:
                unchanged.add(channel)
    return Channels(found, frozenset(unchanged), (_PHALANX if _moves_fingers(plan) else _ARM) / size)


def _moves_fingers(plan: DrivePlan) -> bool:
    return any(control.moves and control.joints[0].endswith(("Proximal", "Distal")) for control in plan.placed)


def bend_channels(rig: Rig, bends: Mapping[str, Array], frames: ArrayLike | None = None) -> Channels:
    """The rotations that bend joints against their parents by `bends` `[T, 3, 3]`; see `Pose.bend`.

    A joint on an IK control, as a wrist may be, depends on where its parent is: at `frames`, by default now.
    """
    control_map = map_controls(read_rigging(rig))
    rigging, joints = control_map.rigging, _drivable(control_map, frozenset(bends))
    controls = [c for c in control_map.controls if c.turns and not c.steers and c.joints[0] in joints]
    free = {c.joints[0] for c in controls if c.moves or c.also_for}
    facing, values = rotation_of(rigging.to_character[:3, :3]), {}
    alike: dict[tuple[str, int], list[Control]] = {}
    for control in (control for control in controls if control.joints[0] not in free):
        alike.setdefault((rigging.setups[control.holder].mode, len(bends[control.joints[0]])), []).append(control)
    for (mode, _), group in alike.items():
        rest = facing @ rigging.tree.rest[[control.bone for control in group], None, :3, :3]
        turns = compose(inverse(rest), compose(np.array([bends[c.joints[0]] for c in group]), rest))
        turns = _from_reference(rigging.tree, [control.bone for control in group], turns)
        for control, encoded in zip(group, encode(turns, mode), strict=True):
            values[rigging.setups[control.holder].name, rotation_property(mode)] = encoded
    if not free:
        return Channels(values)
    under = sample_now(rig) if frames is None else sample(rig, frames)
    count = max(len(bend) for bend in bends.values())
    at = {joint: np.broadcast_to(point, (count, 3)) for joint, point in under.pose.positions.items()}
    turn = {joint: np.broadcast_to(axes, (count, 3, 3)) for joint, axes in under.pose.rotations.items()}
    for joint, (parent, _) in reversed(rig.skeleton.offsets.items()):
        if joint in free and parent in joints:
            free.add(parent)
    for joint in filter(free.__contains__, rig.skeleton.joints):
        parent, was = rig.skeleton.offsets[joint][0], under.pose
        offset = unrotate(was.rotations[parent], was.positions[joint] - was.positions[parent])
        at[joint], turn[joint] = at[parent] + rotate(turn[parent], offset), turn[parent] @ bends[joint]
    driven = drive(rig, Pose(at, turn), under, free, reset=0.0)
    turning = {rigging.tree.names[control.bone] for control in controls}
    kept = {
        c: v for c, v in driven.values.items() if c[0] in turning and (c not in driven.unchanged or c[1] != "location")
    }
    return Channels(values | kept, reach=driven.reach)
