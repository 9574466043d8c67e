"""Private. Hand takes, their readers and the PCA model in numpy; nothing here imports bpy.

To put emotions on finger animation from outside this package:

    model = api.scene_hands()                  # the scene's fitted model, or else the starter
    model.carry(angles, weights, fps)          # [T, 21] and [T, 9] to [T, 21]; see `HandModel.carry`
"""
