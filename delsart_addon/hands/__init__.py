"""Private. Hand takes, their readers and the PCA model in numpy; nothing here imports bpy."""
