"""Private. Joints, rotations and kinematics in numpy; nothing here imports bpy."""
