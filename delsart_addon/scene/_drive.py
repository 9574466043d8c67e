"""From a pose to the channel values that produce it."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from .._errors import DelsartError, warn
from ..skeleton._pose import Pose
from ..skeleton._rotations import Array, inverse, length, unit
from ._carriers import combined, motions
from ._channels import Channels, encode, rotation_property
from ._kinematics import rotation_of, sizes
from ._parts import read_parts
from ._placing import Placing, Plan, plan_for
from ._recording import blocks
from ._rig import Rig
from ._sampling import Sample, sample, sample_now
from ._values import COLUMNS, LOCATION, ROTATION, SCALE
from ._wiring import Wiring, wire

_SAME = 2e-6  # What is left of a value after a round trip through single precision.
_ARM = 0.6  # In leg lengths.


def undrivable(rig: Rig) -> dict[str, str]:
    """The joints that no key can turn, each with its bone and the reason."""
    return wire(read_parts(rig)).blocked


def drive(rig: Rig, pose: Pose, under: Sample, joints: Iterable[str], reset: float = 1.0) -> Channels:
    """The channels that bend `joints` as `pose` does. The other joints keep the bend that they have in `under`.

    `reset` is how far minor controls, in-between bones and stray locations and scales go from `under` to rest.
    `under` has as many frames as `pose`, or one.
    """
    skeleton, wiring = rig.skeleton, under.wiring
    plan = plan_for(wiring, _drivable(wiring, frozenset(joints).intersection(pose.turn)))
    if not plan.joints:
        return Channels()
    count, recording = len(pose.turn[min(plan.joints)]), under.recording
    bones = sorted({*plan.turned, *plan.moved, *plan.tidied})
    values, changes = np.empty((len(bones), count, 10)), np.zeros((len(bones), 10))
    near = recording.values[:, 0].astype(float)
    for span in blocks(count):
        beneath = span if len(recording.world) == count else np.zeros(span.stop - span.start, int)
        old = motions(skeleton, under.pose, under.pose, beneath, beneath)
        new = combined(skeleton, motions(skeleton, pose, under.pose, span, beneath), old, plan.joints)
        block = recording.during(beneath)
        solved = Placing(plan, block, under.to_character[beneath], new, old, reset).solve(near)
        values[:, span], near = solved[bones], solved[:, -1]
        changes = np.maximum(changes, _changes(wiring, solved, block.values)[bones])
    return _channels(plan, bones, values, changes)


def _drivable(wiring: Wiring, joints: frozenset[str]) -> frozenset[str]:
    reasons = [reason for joint, reason in wiring.blocked.items() if joint in joints]
    listed = "; ".join(reasons[:4]) + (f"; and {len(reasons) - 4} more" if len(reasons) > 4 else "")
    if reasons and len(reasons) == len(joints):
        raise DelsartError(
            f"The character would not move: {listed}. Switch those constraints or drivers off, or bake them to keys."
        )
    if reasons:
        warn(f"Some bones cannot be posed: {listed}.")
    return joints.difference(wiring.blocked)


def _changes(wiring: Wiring, new: Array, old: Array) -> Array:
    """The largest change of each value `[N, 10]`, with locations in leg lengths."""
    change = abs(new - old)
    if (rows := wiring.parts.layout.by_mode.get("QUATERNION")) is not None:
        now, before = new[rows, :, ROTATION], unit(old[rows, :, ROTATION])
        change[rows, :, ROTATION] = np.minimum(length(unit(now) - before), length(unit(now) + before))[..., None]
    change = change.max(1)
    change[:, LOCATION] *= sizes(wiring.parts.to_character[:3, :3]) * ~wiring.parts.tree.connected[:, None]
    return change


def _channels(plan: Plan, bones: list[int], values: Array, changes: Array) -> Channels:
    parts, found, unchanged = plan.wiring.parts, {}, set()
    changed = np.array([changes[:, columns].max(1) > _SAME for columns in (LOCATION, ROTATION, SCALE)]).T.tolist()
    turned, moved = set(plan.turned), set(plan.moved)
    for bone, own, differs in zip(bones, values, changed, strict=True):
        for channel, always, new in zip(
            parts.layout.channels(bone), (bone in moved, bone in turned, False), differs, strict=True
        ):
            if always or (new and channel[1] not in parts.each[bone].drivers):
                found[channel] = own[:, COLUMNS[channel[1]]]
                if not new:
                    unchanged.add(channel)
    return Channels(found, frozenset(unchanged), _ARM / float(sizes(parts.to_character[:3, :3])[0]))


def bend_channels(rig: Rig, bends: Mapping[str, Array], frames: ArrayLike | None = None) -> Channels:
    """The rotations that bend joints against their parents by `bends` `[T, 3, 3]`; see `Pose.bend`.

    A joint on an IK control, as a wrist may be, depends on where its parent is: at `frames`, by default now.
    """
    wiring = wire(read_parts(rig))
    parts, joints = wiring.parts, _drivable(wiring, frozenset(bends))
    controls = [c for c in wiring.controls if c.turns and not c.steers and c.joints[0] in joints]
    free = {c.joints[0] for c in controls if c.moves or c.also_for}
    facing, values = rotation_of(parts.to_character[:3, :3]), {}
    for control in controls:
        if control.joints[0] not in free:
            rest, bend = facing @ parts.tree.rest[control.bone, :3, :3], bends[control.joints[0]]
            part = parts.each[control.bone if control.keyed is None else control.keyed]
            values[part.name, rotation_property(part.mode)] = encode(inverse(rest) @ bend @ rest, part.mode)
    if not free:
        return Channels(values)
    under = sample_now(rig) if frames is None else sample(rig, frames)
    count = max(len(bend) for bend in bends.values())
    at = {joint: np.broadcast_to(point, (count, 3)) for joint, point in under.pose.at.items()}
    turn = {joint: np.broadcast_to(axes, (count, 3, 3)) for joint, axes in under.pose.turn.items()}
    for joint in free:
        turn[joint] = turn[rig.skeleton.parents[joint] or joint] @ bends[joint]
    driven = drive(rig, Pose(at, turn), under, free, reset=0.0)
    turning = {parts.tree.names[control.bone] for control in controls}
    kept = {
        c: v for c, v in driven.values.items() if c[0] in turning and (c[1] != "location" or c not in driven.unchanged)
    }
    return Channels(values | kept)
