"""Private. Styles, postures and the solver in numpy; nothing here imports bpy."""
