"""A rig's constraints, read into plain values."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy

from ...geometry import AT_REST
from ..curves import animated_paths

AIMS = ("DAMPED_TRACK", "STRETCH_TO", "TRACK_TO", "LOCKED_TRACK")
CARRIES = ("ARMATURE", "CHILD_OF")
COPIES_ROTATION = ("COPY_TRANSFORMS", "COPY_ROTATION")
COPIES_LOCATION = ("COPY_TRANSFORMS", "COPY_LOCATION")


class Chain(NamedTuple):
    """The settings of an IK constraint."""

    length: int
    use_tail: bool
    pole: str
    pole_angle: float


class Constraint(NamedTuple):
    """A constraint that is on, or that a key may switch on."""

    kind: str
    name: str
    targets: tuple[str, ...]
    """Bones of the same armature."""

    outside: str
    """The name of another object that it follows."""

    weights: tuple[float, ...] | None
    """Its hold on the bone, for each target. None when that is animated."""

    local: bool = False
    whole: bool = False
    """It copies every axis as it is, in place of the bone's own; or it aims the bone's own length."""

    along: float = 0.0
    chain: Chain | None = None

    @property
    def full(self) -> bool:
        return self.weights is not None and sum(self.weights) > 0.999

    @property
    def needs(self) -> tuple[str, ...]:
        return (*self.targets, self.chain.pole) if self.chain and self.chain.pole else self.targets


def weights_of(native: Any) -> tuple[float, ...]:
    influence = 0.0 if native.mute else native.influence
    if native.type != "ARMATURE":
        return (influence,)
    weights = [target.weight for target in native.targets]
    return tuple(influence * weight / (sum(weights) or 1) for weight in weights)


def switched_constraints(armature: bpy.types.Object) -> set[str]:
    """The paths of constraints that are keyed, directly or through a driver's property such as an IK/FK switch."""
    keyed = {path for path in animated_paths(armature) if not path.endswith(tuple(AT_REST))}
    for curve in armature.animation_data.drivers if keyed else ():
        if any(target.data_path in keyed for variable in curve.driver.variables for target in variable.targets):
            keyed.add(curve.data_path)
    return {path.partition(".targets[")[0] if ".targets[" in path else path.rpartition(".")[0] for path in keyed}


def read_constraints(
    armature: bpy.types.Object, bone: bpy.types.PoseBone, switched: set[str]
) -> tuple[Constraint, ...]:
    constraints = []
    for native in bone.constraints:
        varies = bool(switched) and native.path_from_id() in switched
        weights = weights_of(native)
        if varies or any(weights):
            constraints.append(_read(armature, native, None if varies else weights))
    constraints = [constraint for constraint in constraints if constraint.targets or constraint.outside]
    # A whole copy hides whatever came before it, as Rigify's IK hides its FK.
    hiding = [
        i for i, k in enumerate(constraints) if k.kind == "COPY_TRANSFORMS" and k.full and k.whole and not k.local
    ]
    return tuple(constraints[max(hiding, default=0) :])


def _read(armature: bpy.types.Object, native: Any, weights: tuple[float, ...] | None) -> Constraint:
    kind = native.type
    holders = list(native.targets) if kind == "ARMATURE" else [native]
    if kind == "ARMATURE" and weights:
        holders = [holder for holder, weight in zip(holders, weights, strict=True) if weight]
        weights = tuple(filter(None, weights))
    constraint = Constraint(kind, native.name, *_followed(armature, holders), weights)
    if kind == "IK":
        inside = native.pole_target == armature and native.pole_subtarget in armature.pose.bones
        pole = native.pole_subtarget if inside else ""
        return constraint._replace(chain=Chain(native.chain_count, native.use_tail, pole, native.pole_angle))
    if kind == "SPLINE_IK":
        return constraint._replace(chain=Chain(native.chain_count, True, "", 0.0))
    if kind in AIMS:
        return constraint._replace(whole=getattr(native, "track_axis", "TRACK_Y") == "TRACK_Y", along=native.head_tail)
    if kind not in (*COPIES_ROTATION, *COPIES_LOCATION):
        return constraint
    local = native.owner_space == "LOCAL"
    whole = local == native.target_space.startswith("LOCAL") and _replaces(native)
    return constraint._replace(local=local, whole=whole, along=getattr(native, "head_tail", 0.0))


def _followed(armature: bpy.types.Object, holders: Iterable[Any]) -> tuple[tuple[str, ...], str]:
    bones, outside = [], ""
    for holder in holders:
        target, bone = getattr(holder, "target", None), getattr(holder, "subtarget", "")
        if target == armature and bone in armature.pose.bones:
            bones.append(bone)
        elif target and not (target == armature and bone):
            outside = target.name
    return tuple(bones), outside


def _replaces(copy: Any) -> bool:
    if copy.type == "COPY_TRANSFORMS":
        return bool(copy.mix_mode == "REPLACE")
    mixed = copy.use_offset if copy.type == "COPY_LOCATION" else copy.mix_mode != "REPLACE"
    return copy.use_x and copy.use_y and copy.use_z and not (mixed or copy.invert_x or copy.invert_y or copy.invert_z)
