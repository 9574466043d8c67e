"""Reading and writing Blender's data. Each subpackage builds on those before it:

curves, playback, rig, controls, sampling, correcting, drive, actions.
"""

__all__: list[str] = []
