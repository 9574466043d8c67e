"""The scene's clock."""

import bpy


def frame_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base
