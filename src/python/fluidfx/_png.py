"""PNG from pixels, so that a preview needs no imaging package."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGBA = 6
_FILTER_UP = 2  # Each row is stored less the one above, which suits smooth shading.


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode(pixels: NDArray[np.uint8]) -> bytes:
    """`pixels` is RGBA of shape (height, width, 4)."""
    height, width, _ = pixels.shape
    rows = np.diff(pixels.reshape(height, -1), axis=0, prepend=np.uint8(0))
    return (
        _SIGNATURE
        + _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, _RGBA, 0, 0, 0))
        + _chunk(b"IDAT", zlib.compress(np.insert(rows, 0, _FILTER_UP, axis=1).tobytes()))
        + _chunk(b"IEND", b"")
    )
