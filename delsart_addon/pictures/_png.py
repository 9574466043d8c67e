"""Saving a picture."""

import struct
import zlib

import numpy as np

from ..common import FilePath, replacing
from ..geometry import Array


def write_png(path: FilePath, image: Array) -> None:
    """Save `[height, width, 3]` display colours from 0 to 1."""
    height, width, _ = image.shape
    rows = (np.clip(image, 0, 1) * 255 + 0.5).astype(np.uint8).reshape(height, -1)
    # Filter 2 stores each row as its difference from the one above, which packs smooth shading well.
    filtered = np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, 2, axis=1)
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(filtered.tobytes()), b"IEND")
    packed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    with replacing(path) as temporary:
        temporary.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(packed))
