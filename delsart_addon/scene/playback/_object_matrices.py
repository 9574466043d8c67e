"""Where an object is in the world, worked out from its curves without playing a frame."""

import bpy
import numpy as np

from ...geometry import AT_REST, Array, affine, decode, rotation_property
from ..curves import curves_of, driven_paths, evaluate, is_mixed, plays


def world_matrices(item: bpy.types.Object, frames: Array | None) -> Array | None:
    """`[T, 4, 4]` from the curves of an object and its parents, or `[1, 4, 4]` as it stands when `frames` is None.

    None if only Blender can tell.
    """
    if (
        item.constraints
        or item.rigid_body
        or item.parent
        and (item.parent_type != "OBJECT" or item.parent.type == "CURVE")
    ):
        return None
    if any(not path.startswith("pose.") for path in driven_paths(item)):
        return None
    matrices = np.array(item.matrix_basis)[None]
    if frames is not None and item.animation_data:
        curves = {key: curve for key, curve in curves_of(item).items() if "." not in key[0] and plays(curve)}
        if is_mixed(item) or any(path.startswith("delta") for path, _ in curves) or (curves and _has_deltas(item)):
            return None
        if curves:
            props = ("location", rotation_property(item.rotation_mode), "scale")
            location, rotation, scale = values = [np.tile(getattr(item, prop), (len(frames), 1)) for prop in props]
            for (path, index), curve in curves.items():
                if path in props:
                    values[props.index(path)][:, index] = evaluate(curve, frames)
            matrices = affine(decode(rotation, item.rotation_mode) * scale[:, None], location)
    if item.parent is None:
        return matrices
    above = world_matrices(item.parent, frames)
    return None if above is None else above @ np.array(item.matrix_parent_inverse) @ matrices


def _has_deltas(item: bpy.types.Object) -> bool:
    return any(tuple(getattr(item, "delta_" + prop, rest)) != rest for prop, rest in AT_REST.items())
