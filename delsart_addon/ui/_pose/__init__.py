import bpy

from .._shared import SidebarPanel


class DELSART_PT_pose(SidebarPanel, bpy.types.Panel):
    bl_label = "Body"

    def draw(self, context: bpy.types.Context) -> None: ...


register, unregister = bpy.utils.register_classes_factory([DELSART_PT_pose])
