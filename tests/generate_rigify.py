"""Save a generated Rigify human to the path given. Without its face the rig is half the size."""

import os
import sys

import bpy  # isort: skip  # It puts Blender's own modules on the path.
import addon_utils

if __name__ == "__main__":
    bpy.ops.wm.read_homefile(use_empty=True)
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    bones = metarig.data.edit_bones
    for bone in [*bones["face"].children_recursive, bones["face"]]:
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(metarig)
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
    os._exit(0)  # The bpy module can hang while Python shuts down.
