"""A pose as an asset for Blender's Pose Library, with a thumbnail."""

from contextlib import ExitStack

import bpy
import numpy as np

from ._channels import Channels
from ._curves import assign, holder_for_keys
from ._keys import new_curve, splice, tracks_of
from ._picture import ContactSheet
from ._playing import note_playing
from ._preview import lifted

_THUMBNAIL = 256


def pose_asset(armature: bpy.types.Object, channels: Channels, name: str, tag: str) -> bpy.types.Action:
    sheet = ContactSheet(columns=1, cell=(_THUMBNAIL, _THUMBNAIL))
    with ExitStack() as on_failure:
        action = bpy.data.actions.new(name)
        on_failure.callback(bpy.data.actions.remove, action)
        with lifted(armature), ExitStack() as undo:
            note_playing(undo, armature)
            assign(armature, action)
            holder = holder_for_keys(armature)
            for track in tracks_of(armature, channels, np.ones(1), {}, None):
                splice(new_curve(holder, track), track)
            armature.update_tag(refresh={"TIME"})
            bpy.context.view_layer.update()
            sheet.add(armature, angle=20)
        action.asset_mark()
        action.asset_data.tags.new(tag)
        preview = action.preview_ensure()
        preview.image_size = (_THUMBNAIL, _THUMBNAIL)
        opaque = np.pad(sheet.pixels()[::-1], ((0, 0), (0, 0), (0, 1)), constant_values=1)
        preview.image_pixels_float.foreach_set(opaque.ravel().tolist())
        on_failure.pop_all()
    return action
