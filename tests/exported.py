"""Measuring clips by what Blender evaluates, before an export and after importing it again."""

import numpy as np

MILLIMETRE = 1e-3


def played(armature, clip=None):
    """Each deforming bone's head `[T, 3]` in the world. With a clip, that plays alone, from the rest pose."""
    import bpy

    if clip is not None:
        animation = armature.animation_data_create()
        animation.use_nla, animation.action = False, clip
        if getattr(clip, "slots", None):
            animation.action_slot = next((s for s in clip.slots if s.name_display == armature.name), clip.slots[0])
        for bone in armature.pose.bones:
            bone.matrix_basis.identity()
    first, last = map(round, armature.animation_data.action.frame_range)
    bones, rows = [bone for bone in armature.pose.bones if bone.bone.use_deform], []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        rows.append([armature.matrix_world @ bone.head for bone in bones])
    return dict(zip((bone.name for bone in bones), np.array(rows).swapaxes(0, 1), strict=True))


def clips_in(path):
    """`played` for every clip of a file, by name."""
    import bpy

    from delsart_addon import api

    armature = api.open_character(path)
    return {clip.name: played(armature, clip) for clip in bpy.data.actions}


def furthest(one, other):
    assert one.keys() <= other.keys()
    (frames,), (others,) = ({len(each) for each in clip.values()} for clip in (one, other))
    assert others == frames or (frames, others) == (1, 2)  # FBX holds a still pose for two frames.
    return max(np.linalg.norm(one[name] - other[name], axis=-1).max() for name in one)


def skin(name):
    """A mesh's deformed points in the world."""
    import bpy

    mesh = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty(3 * len(mesh.data.vertices), np.float32)
    mesh.data.vertices.foreach_get("co", points)
    matrix = np.array(mesh.matrix_world)
    return points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]


def bounds(name):
    return np.percentile(skin(name), (0, 100), axis=0)
