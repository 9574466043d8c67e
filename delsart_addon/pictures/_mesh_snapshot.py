"""A character's visible surface as it is posed now, as triangles in the world."""

from typing import Any

import bpy
import numpy as np

from ..geometry import Array, Y, between, length, loft, transform, unit
from ..scene.curves import column
from ..scene.rig import attached_meshes
from ._lighting import ShadedMesh

_CLAY = (0.7, 0.62, 0.52)


def snapshot(armature: bpy.types.Object) -> ShadedMesh:
    """Its meshes, skinned or hung from bones, or else a stick figure of its bones."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [each for each in attached_meshes(armature) if each.visible_get() and not each.hide_render]
    pieces = [_mesh(each.evaluated_get(depsgraph)) for each in meshes]
    if not any(len(piece.corners) for piece in pieces):
        pieces = _sticks(armature.evaluated_get(depsgraph))
    return ShadedMesh(
        *(np.vstack([getattr(piece, name) for piece in pieces]) for name in ("corners", "normals", "colors"))
    )


def _mesh(evaluated: Any) -> ShadedMesh:
    mesh, matrix = evaluated.data, np.array(evaluated.matrix_world)
    triangles = mesh.loop_triangles
    loops = column(triangles, "loops", 3, np.int32)
    points = transform(matrix, column(mesh.vertices, "co", 3))
    normals = unit(column(mesh.corner_normals, "vector", 3) @ np.linalg.pinv(matrix[:3, :3]))
    palette = np.array([_color(slot.material) for slot in evaluated.material_slots] or [_CLAY])
    colors = palette.take(column(triangles, "material_index", 1, np.int32).ravel(), 0, mode="clip")
    return ShadedMesh(points[column(mesh.loops, "vertex_index", 1, np.int32).ravel()[loops]], normals[loops], colors)


def _color(material: bpy.types.Material | None) -> tuple[float, ...]:
    """Its Solid view colour, kept off black so that the form still shows. Pure black stands in for a texture."""
    color = np.array(material.diffuse_color)[:3] if material else np.zeros(3)
    return tuple(0.02 + 0.98 * color) if color.any() else _CLAY


def _sticks(armature: Any) -> list[ShadedMesh]:
    """From joint to joint: the tails of imported bones often point nowhere."""
    bones = [bone for bone in armature.pose.bones if bone.bone.use_deform] or list(armature.pose.bones)
    ends = [(bone.head, child.head) for bone in bones for child in bone.children if child.bone.use_deform]
    ends += [(bone.head, bone.tail) for bone in bones if not any(child.bone.use_deform for child in bone.children)]
    points = transform(np.array(armature.matrix_world), np.array(ends))
    size = np.ptp(points.reshape(-1, 3), axis=0).max()
    return [_capsule(start, end, size) for start, end in points if length(end - start) > 1e-4 * size]


def _capsule(start: Array, end: Array, size: float) -> ShadedMesh:
    reach = float(length(end - start))
    radius = min(0.014 * size, 0.25 * reach)
    points, triangles = loft([[y, radius, radius, radius] for y in (0, reach)], [radius, radius], (10, 2, 3))
    normals = unit(points - np.clip(points[:, 1:2], 0, reach) * Y)
    turn = between(Y, end - start).T
    return ShadedMesh(
        (points @ turn + start)[triangles], (normals @ turn)[triangles], np.tile(_CLAY, (len(triangles), 1))
    )


def lettering(text: str) -> Array:
    """Triangles `[F, 3, 3]` of a line in Blender's own font, centred on the origin, with capitals about 0.7 tall."""
    curve: Any = bpy.data.curves.new("Label", "FONT")
    curve.body, curve.align_x, curve.resolution_u = text, "CENTER", 4
    holder = bpy.data.objects.new("Label", curve)
    try:
        mesh = holder.to_mesh()
        return column(mesh.vertices, "co", 3)[column(mesh.loop_triangles, "vertices", 3, np.int32)]
    finally:
        bpy.data.objects.remove(holder)
        bpy.data.curves.remove(curve)
