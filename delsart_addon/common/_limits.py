"""Sizes past which input is refused at once. Below them, time and memory grow linearly."""

MAX_BONES = 5_000
MAX_FRAMES = 200_000
MAX_CAPTURE_BYTES = 512 * 2**20
MAX_JOBS = 100_000
LAST_FRAME = 1_048_574  # Blender's own, either side of zero.
MAX_SEED = 2**31 - 1
