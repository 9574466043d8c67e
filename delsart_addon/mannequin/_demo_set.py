"""A floor, lights and a camera round a life-size figure at the origin."""

import math
from typing import Any

import bpy
from mathutils import Matrix, Vector

from ._mannequin import plain_material

_LOOK_AT = Vector((0, 0, 1))
# Name, degrees round from the camera, degrees up, strength, softness in degrees.
_SUNS = (("Key Light", -40, 45, 2.6, 15), ("Rim Light", 140, 30, 2.0, 30))
_SKY = (0.3, 0.33, 0.38)


def mark(name: str, frame: int) -> None:
    bpy.context.scene.timeline_markers.new(name, frame=frame).select = False


def set_stage(angle: float, last_frame: int) -> None:
    """Make the file pleasant to open and to render, seen from `angle` degrees toward the figure's left."""
    scene = bpy.context.scene
    stage = bpy.data.collections.new("Stage")
    scene.collection.children.link(stage)
    scene.camera = _place(stage, bpy.data.cameras.new("Camera"), angle, 6)
    for name, around, up, strength, softness in _SUNS:
        sun: Any = bpy.data.lights.new(name, "SUN")
        sun.energy, sun.angle = strength, math.radians(softness)
        _place(stage, sun, angle + around, up)
    stage.objects.link(_floor())
    scene.world = _sky()
    scene.render.resolution_x = scene.render.resolution_y = 1080
    scene.frame_end = last_frame
    scene.frame_set(scene.frame_start)
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        view: Any = area.spaces.active
        view.region_3d.view_location, view.region_3d.view_distance = _LOOK_AT, 4.2
        view.region_3d.view_rotation = scene.camera.rotation_euler.to_quaternion()
        view.show_region_ui = True


def _place(stage: bpy.types.Collection, data: Any, around: float, up: float) -> bpy.types.Object:
    placed = bpy.data.objects.new(data.name, data)
    placed.rotation_euler = (math.radians(90 - up), 0, math.radians(around))
    placed.location = _LOOK_AT + placed.rotation_euler.to_matrix() @ Vector((0, 0, 4.4 if up < 10 else 6))
    stage.objects.link(placed)
    return placed


def _floor() -> bpy.types.Object:
    corners = [Matrix.Rotation(math.tau * step / 96, 3, "Z") @ Vector((1.1, 0, -0.001)) for step in range(96)]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata(corners, [], [range(len(corners))])
    mesh.materials.append(plain_material("Floor", [0.16, 0.18, 0.21], 0.8))
    floor = bpy.data.objects.new("Floor", mesh)
    floor.hide_select = True
    return floor


def _sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Sky")
    world.color = _SKY
    if world.node_tree is None:
        world.use_nodes = True
    background: Any = next(node for node in world.node_tree.nodes if node.type == "BACKGROUND")
    background.inputs["Color"].default_value = (*_SKY, 1)
    return world
