"""Private. Reading and writing Blender data."""
