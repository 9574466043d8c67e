"""Writing motion as BVH.

Blender's own exporter writes Z up and ignores the object's transform, so its files open lying down, even in Blender.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np

from ..common import warn
from ..geometry import Array, inverse, unrotate
from ._world_transforms import Y_UP, depth_first, record, rigid_axes


def write_bvh(armature: bpy.types.Object, path: Path, frames: range, deform_only: bool) -> None:
    """What the armature plays at those frames, in the world, with Y up."""
    bones = [bone for bone in depth_first(armature.data.bones) if bone.use_deform or not deform_only]
    places = {bone: place for place, bone in enumerate(bones)}
    parents = [next((places[above] for above in bone.parent_recursive if above in places), -1) for bone in bones]
    played = record(armature, frames, [armature])
    posed = Y_UP @ played.bones.take(np.array([armature.pose.bones.find(bone.name) for bone in bones]), 1)
    rest = Y_UP @ played.objects[0, 0] @ np.array([bone.matrix_local for bone in bones])
    names = _names([bone.name for bone in bones])
    tails = rest[:, :3, 1] * np.array([bone.length for bone in bones])[:, None]
    heads, turns = posed[..., :3, 3], rigid_axes(posed) @ inverse(rigid_axes(rest))
    rest_heads = rest[:, :3, 3]
    if parents.count(-1) > 1:  # BVH has one root.
        names, parents = ["__root", *names], [-1, *(parent + 1 for parent in parents)]
        tails, rest_heads, heads = (np.insert(each, 0, 0, axis=-2) for each in (tails, rest_heads, heads))
        turns = np.insert(turns, 0, np.eye(3), axis=1)

    offsets = rest_heads - rest_heads[parents]
    moves = unrotate(turns[:, parents], heads - heads[:, parents])
    angles = _zxy_degrees(inverse(turns[:, parents]) @ turns)
    offsets[0], moves[:, 0], angles[:, 0] = rest_heads[0], heads[:, 0], _zxy_degrees(turns[:, 0])
    slides = abs(moves - offsets).max((0, 2)) > 1e-5 * np.ptp(rest_heads, axis=0).max()
    slides[0] = True
    written = np.repeat(np.stack([slides, np.ones_like(slides)], 1), 3, 1)

    render = bpy.context.scene.render
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\n".join(_hierarchy(names, parents, offsets, tails, slides)))
        file.write(f"\nMOTION\nFrames: {len(frames)}\nFrame Time: {render.fps_base / render.fps:.8f}\n")
        np.savetxt(file, np.concatenate([moves, angles], -1)[:, written], "%.6f")


def _names(names: list[str]) -> list[str]:
    joined = [re.sub(r"[\s{}]", "_", name) for name in names]
    if joined != names:
        warn("BVH allows no spaces or braces in bone names, so they were written as underscores.")
    return joined


def _zxy_degrees(turns: Array) -> Array:
    """Angles `[T, ..., 3]` about Z, X and Y, with no jumps of a whole turn."""
    z = np.arctan2(-turns[..., 0, 1], turns[..., 1, 1])
    # Taking X and Y from what is left after Z keeps the three consistent at gimbal lock.
    cosine, sine = np.cos(z)[..., None], np.sin(z)[..., None]
    first, second = (
        cosine * turns[..., 0, :] + sine * turns[..., 1, :],
        cosine * turns[..., 1, :] - sine * turns[..., 0, :],
    )
    angles = [z, np.arctan2(turns[..., 2, 1], second[..., 1]), np.arctan2(first[..., 2], first[..., 0])]
    return np.degrees(np.unwrap(np.stack(angles, -1), axis=0))


def _hierarchy(names: list[str], parents: list[int], offsets: Array, tails: Array, slides: Array) -> Iterator[str]:
    yield "HIERARCHY"
    opened: list[int] = []
    for joint, next_parent in enumerate([*parents[1:], -1]):
        indent = "\t" * len(opened)
        opened.append(joint)
        channels = "6 Xposition Yposition Zposition" if slides[joint] else "3"
        lines = [f"{'JOINT' if joint else 'ROOT'} {names[joint]}", "{", f"\t{_offset(offsets[joint])}"]
        lines.append(f"\tCHANNELS {channels} Zrotation Xrotation Yrotation")
        if next_parent != joint:
            lines += ["\tEnd Site", "\t{", f"\t\t{_offset(tails[joint])}", "\t}"]
        yield from (indent + line for line in lines)
        while opened and opened[-1] != next_parent:
            opened.pop()
            yield "\t" * len(opened) + "}"


def _offset(vector: Array) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*vector)
