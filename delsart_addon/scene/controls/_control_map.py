"""Which bones get keys for which joints, which go back to rest with them, and which are left alone."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...geometry import Array, across, dot, length, unit, unrotate
from ...skeleton import SIDES
from ..rig import COPIES_LOCATION, Rigging
from ._controls import Control, Controls

_ON_THE_FLOOR = 0.3  # Leg lengths. A bone above this is the body's centre, not its placement.


class Twist(NamedTuple):
    bone: int
    side: str
    share: float
    """Of the hand's twist against the forearm, on top of its parent's."""

    axis: Array
    """The forearm's direction in the bone's own axes."""


@dataclass(frozen=True, eq=False)
class ControlMap:
    rigging: Rigging
    controls: tuple[Control, ...]
    blocked: dict[str, str]
    """Why each joint that cannot be driven cannot."""

    owners: dict[int, str]
    """The joint with which each of the other bones goes back to rest."""

    loose: frozenset[int]
    """Those of `owners` that can be keyed."""

    twists: tuple[Twist, ...]
    limbs: tuple[tuple[tuple[str, ...], int], ...]
    """The three joints and the goal control of each IK limb."""

    hips: int
    """The control that places the hips, or else the first bone of a partial body."""

    lift: int | None
    """The bone that is moved in its stead, since it is connected."""

    root: int | None
    """The bone that places the whole character."""


def map_controls(rigging: Rigging) -> ControlMap:
    return rigging.cache.get("control map", rigging, lambda: _mapped(rigging))


def _mapped(rigging: Rigging) -> ControlMap:
    claims, tree = Controls(rigging), rigging.tree
    controls = claims.found if rigging.rigify else _with_odd_parents(rigging, claims.found)
    controls = controls | {bone: Control(bone, (joint,), moves=True) for bone, joint in rigging.followers.items()}
    top = rigging.skeleton.tops[0]
    hips = next((c.bone for c in controls.values() if c.moves and top in c.joints), rigging.joints[top])
    lift = next(bone for bone in (hips, *rigging.hierarchy.ancestors(hips)) if not tree.connected[bone])
    lift = lift if top == "hips" else hips
    root = next((bone for bone in rigging.above(hips) if rigging.heads[bone, 2] < _ON_THE_FLOOR), None)
    owners = _owners(rigging, controls, hips)
    copied = {control.keyed for control in controls.values()}
    held = {
        bone
        for bone in owners
        if claims.tracer.is_mechanism(bone)
        or rigging.setups[bone].drivers
        or any(constraint.whole for constraint in rigging.setups[bone].constraints)
    }
    loose = frozenset(owners.keys() - held - copied)
    twists = tuple(twist for side in SIDES for twist in _twists(rigging, side, loose))
    moved = None if lift == hips else lift
    limbs = tuple(claims.limbs)
    return ControlMap(
        rigging, tuple(controls.values()), claims.blocked, owners, loose, twists, limbs, hips, moved, root
    )


def _with_odd_parents(rigging: Rigging, controls: dict[int, Control]) -> dict[int, Control]:
    """A bone that hangs from something other than its joint's parent must be moved, and held when that turns."""
    parents, result = rigging.skeleton.parents, dict(controls)
    for bone, control in controls.items():
        if control.moves or control.steers or (parent := parents[control.joints[0]]) is None:
            continue
        above = rigging.hierarchy.ancestors(bone)
        hosts = [joint for other in above if other in controls for joint in controls[other].joints]
        nearest = next((other for other in above if other in controls or other in rigging.joints.values()), None)
        if nearest == rigging.joints[parent] or parent in hosts[:1] or (hosts and nearest not in controls):
            continue
        lineage = [parent]
        while (parent := parents[lineage[-1]]) is not None:
            lineage.append(parent)
        pinned = rigging.tree.connected[bone] or any(
            constraint.kind in COPIES_LOCATION for constraint in rigging.setups[bone].constraints
        )
        # Below an IK limb the hosts skip the joints that the limb turns.
        skipped = set(hosts) <= set(lineage) and any(rigging.setups[other].constraints for other in above)
        result[bone] = replace(control, moves=not (pinned or skipped), also_for=frozenset(hosts).difference(lineage))
    return result


def _owners(rigging: Rigging, controls: dict[int, Control], hips: int) -> dict[int, str]:
    """Each bone belongs to the first joint that depends on it. Whatever carries the hips or an IK goal stays."""
    others = [rigging.joints[top] for top in rigging.skeleton.tops[1:]]
    fixed = {bone for top in (hips, *others) for bone in rigging.above(top)}
    owners: dict[int, str] = {}
    joints = set(rigging.joints.values())
    for joint, start in rigging.joints.items():
        pending, seen = [start], {start}
        for bone in pending:
            control = controls.get(bone)
            if control and (control.moves or joint not in control.joints and bone != start):
                continue
            fresh = {other for other in rigging.needs(bone) if other not in owners} - seen - fixed - joints
            owners |= dict.fromkeys(fresh - controls.keys(), joint)
            seen |= fresh
            pending += fresh
    joint_of = {bone: joint for joint, bone in rigging.joints.items()}
    owners |= {bone: joint for bone, joint in joint_of.items() if bone not in controls}
    # What no joint depends on is a twist bone that hangs beside a limb.
    needed = {other for bone in range(len(rigging.setups)) for other in rigging.needs(bone)}
    for bone in range(len(rigging.setups)):
        if bone not in needed and bone not in controls and bone not in owners:
            branch = [bone, *rigging.hierarchy.ancestors(bone)]
            if (host := next((other for other in branch if other in joint_of), None)) is not None:
                owners |= {other: joint_of[host] for other in branch[: branch.index(host)] if other not in owners}
    return owners


def _twists(rigging: Rigging, side: str, loose: frozenset[int]) -> list[Twist]:
    """The free bones along a forearm, each turning in step with its distance from the elbow."""
    elbow, hand = rigging.joints.get(side + "LowerArm"), rigging.joints.get(side + "Hand")
    if elbow is None or hand is None:
        return []
    tree, forearm = rigging.tree, rigging.tree.heads[hand] - rigging.tree.heads[elbow]
    twists, shares = [], {elbow: 0.0}
    for bone in sorted(loose):
        offset, parent = tree.heads[bone] - tree.heads[elbow], int(tree.parents[bone])
        on_axis = length(across(offset, unit(forearm))) < 0.15 * length(forearm)
        if parent not in shares or rigging.setups[bone].constraints or not tree.deforms[bone] or not on_axis:
            continue
        shares[bone] = float(np.clip(dot(offset, forearm) / dot(forearm, forearm), 0, 1))
        # A bone that carries the hand turns about its own line to the wrist, which then stays in place.
        carries = bone in rigging.hierarchy.ancestors(hand) and shares[bone] < 0.99
        axis = unit(unrotate(tree.rest[bone, :3, :3], forearm - offset * carries))
        twists.append(Twist(bone, side, shares[bone] - shares[parent], axis))
    return [twist for twist in twists if abs(twist.share) > 0.01]
