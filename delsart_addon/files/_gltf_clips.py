"""Adding clips to a still character that Blender's exporter has written as glTF.

That exporter spends seconds on a clip and writes the meshes again for every file. This takes milliseconds, keeps the
clips in order, and keeps joints in place under stretched bones, whose shear glTF cannot hold.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ..geometry import Array, affine, encode, from_quaternion
from ..scene.playback import as_exported, whole_frames
from ._world_transforms import Y_UP, record, under

Json = dict[str, Any]
Tracks = dict[tuple[int, str], Array]
"""Values `[T, n]`, by node and property."""

_DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}
_FLOAT = 5126


def with_clips(
    still: Json, binary: bytes, armature: bpy.types.Object, clips: Sequence[bpy.types.Action]
) -> tuple[Json, bytearray]:
    """A copy of the document and its buffer, with the clips as they play."""
    if not clips:
        return still, bytearray(binary)
    nodes, played = _Nodes(still, armature), []
    for clip in clips:
        with as_exported(armature, clip):
            played.append(nodes.tracks(whole_frames(clip)))
    # Every clip sets the same properties, so that none inherits a pose from the one that an engine played before.
    keyed = [key for key in played[0] if key[0] in nodes.bones or any(nodes.moves(key, each[key]) for each in played)]
    document = still | {name: list(still.get(name, [])) for name in ("accessors", "bufferViews")}
    data, render = bytearray(binary), bpy.context.scene.render
    document["animations"] = []
    for clip, tracks in zip(clips, played, strict=True):
        frames = np.array(whole_frames(clip))
        seconds = (frames - min(frames[0], 0)) * render.fps_base / render.fps
        animation = _animation(document, data, seconds, {key: tracks[key] for key in keyed})
        document["animations"].append({"name": clip.name, **animation})
    return document, data


class _Nodes:
    """What each node of the document stands for in the scene."""

    def __init__(self, document: Json, armature: bpy.types.Object) -> None:
        self._armature, self._nodes, self._meshes = armature, document["nodes"], document.get("meshes", [])
        self._roots = document["scenes"][document.get("scene", 0)]["nodes"]
        joints = {joint for skin in document.get("skins", []) for joint in skin["joints"]}
        bones, objects = armature.pose.bones, bpy.context.scene.objects
        names = {index: node.get("name", "") for index, node in enumerate(self._nodes)}
        self.bones = {index: bones.find(name) for index, name in names.items() if index in joints and name in bones}
        self._objects = {i: objects[name] for i, name in names.items() if i not in joints and name in objects}
        self._shapes = {index: shapes for index in self._objects if (shapes := self._animated_shapes(index))}

    def _animated_shapes(self, index: int) -> list[bpy.types.ShapeKey]:
        keys = getattr(self._objects[index].data, "shape_keys", None)
        if "mesh" not in self._nodes[index] or keys is None or keys.animation_data is None:
            return []
        names = self._meshes[self._nodes[index]["mesh"]].get("extras", {}).get("targetNames", [])
        return [keys.key_blocks[name] for name in names]

    def tracks(self, frames: range) -> Tracks:
        shapes = [shape for each in self._shapes.values() for shape in each]
        played = record(self._armature, frames, list(self._objects.values()), lambda: [each.value for each in shapes])
        world = {index: Y_UP @ played.bones[:, bone] for index, bone in self.bones.items()}
        for place, index in enumerate(self._objects):
            if "skin" not in self._nodes[index]:  # A skinned mesh follows its joints alone.
                world[index] = Y_UP @ played.objects[:, place] @ Y_UP.T
        ends = np.cumsum([len(each) for each in self._shapes.values()], dtype=int)
        weights = zip(self._shapes, np.split(played.values, ends, axis=1), strict=False)
        return dict(self._transforms(world)) | {(index, "weights"): values for index, values in weights}

    def _transforms(self, world: dict[int, Array]) -> Iterator[tuple[tuple[int, str], Array]]:
        """Each is taken against its parent as an importer will rebuild it, so that no error is handed down."""
        waiting = [(root, np.eye(4)) for root in self._roots]
        while waiting:
            index, above = waiting.pop()
            if index in world:
                location, axes, scale, placed = under(above, world[index])
                yield from zip(
                    [(index, name) for name in _DEFAULTS], (location, _quaternions(axes), scale), strict=True
                )
            else:
                location, rotation, scale = (self._still((index, name)) for name in _DEFAULTS)
                placed = above @ affine(from_quaternion(np.roll(rotation, 1)) * scale, location)
            waiting += [(child, placed) for child in self._nodes[index].get("children", ())]

    def _still(self, key: tuple[int, str]) -> Array:
        node = self._nodes[key[0]]
        if key[1] == "weights":
            return np.array(self._meshes[node["mesh"]].get("weights", 0), float)
        return np.array(node.get(key[1], _DEFAULTS[key[1]]), float)

    def moves(self, key: tuple[int, str], values: Array) -> bool:
        signs = (1, -1) if key[1] == "rotation" else (1,)
        return not any(np.allclose(values, sign * self._still(key), 1e-5, 1e-6) for sign in signs)


def _quaternions(axes: Array) -> Array:
    return encode(axes, "QUATERNION")[:, [1, 2, 3, 0]]


def _animation(document: Json, data: bytearray, seconds: Array, tracks: Tracks) -> Json:
    start, view = len(data), len(document["bufferViews"])

    def add(values: Array, kind: str, **bounds: list[float]) -> int:
        count = values.size if kind == "SCALAR" else len(values)
        place = {"bufferView": view, "byteOffset": len(data) - start}
        document["accessors"].append(place | {"componentType": _FLOAT, "count": count, "type": kind} | bounds)
        data.extend(values.astype("<f4").tobytes())
        return len(document["accessors"]) - 1

    seconds, ends = seconds.astype(np.float32), sorted({0, len(seconds) - 1})
    span = {"min": [float(seconds[0])], "max": [float(seconds[-1])]}
    every_frame, both_ends = add(seconds, "SCALAR", **span), add(seconds[ends], "SCALAR", **span)
    samplers = []
    for (_, name), values in tracks.items():
        constant = np.ptp(values, axis=0).max() <= 1e-6 * max(1, abs(values).max())
        output = add(values[ends] if constant else values, _TYPES[name])
        samplers.append({"input": both_ends if constant else every_frame, "output": output})
    document["bufferViews"].append({"buffer": 0, "byteOffset": start, "byteLength": len(data) - start})
    channels = [{"sampler": i, "target": {"node": node, "path": name}} for i, (node, name) in enumerate(tracks)]
    return {"samplers": samplers, "channels": channels}
