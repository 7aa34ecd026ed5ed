"""Pictures of a scene, without a window or a GPU."""

import ctypes
import os
import struct
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _fields, _native
from ._errors import ArgumentError, error_for
from ._fields import FLOAT, VEC3, Choice, Field, Float, Int, Triple, choice
from ._handle import Configured
from ._native import POINTER, SIZE, Box, FilePath, Vec3
from .mesh import Mesh
from .particles import Particles
from .shape import Shape

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Projection = Literal["perspective", "orthographic"]
_Look = Literal["water", "spheres", "surface", "splats"]
_STYLE: dict[str, Field[Any]] = {
    "look": Field(choice(_Look)),
    "color": Field(VEC3),
    "radius": Field(FLOAT),
    "white_speed": Field(FLOAT),
}
_Style = _fields.sized_struct("ffx_preview_style", _STYLE)

_style_defaults = _native.fallible("ffx_preview_style_defaults", POINTER, SIZE)
_frame_box = _native.fallible("ffx_preview_frame_box", POINTER, Box, Vec3)
_set_config = _native.fallible("ffx_preview_set_config", POINTER, POINTER)
_clear = _native.fallible("ffx_preview_clear", POINTER)
_draw_particles = _native.fallible("ffx_preview_draw_particles", POINTER, POINTER, POINTER)
_draw_mesh = _native.fallible("ffx_preview_draw_mesh", POINTER, POINTER, Vec3)
_draw_shape = _native.fallible("ffx_preview_draw_shape", POINTER, POINTER, Vec3)
_draw_tank = _native.fallible("ffx_preview_draw_tank", POINTER, Box)
_get_pixels = _native.fallible("ffx_preview_get_pixels", POINTER, POINTER, SIZE)


class _StyleKeywords(TypedDict, total=False):
    look: _Look
    color: ArrayLike
    radius: float
    white_speed: float


_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_RGBA = 6
_PNG_FILTER_UP = 2  # Each row is stored less the one above, which suits smooth shading.


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """Encode RGBA of the shape (height, width, 4), so that a preview needs no imaging package."""
    height, width, _ = pixels.shape
    rows = np.diff(pixels.reshape(height, -1), axis=0, prepend=np.uint8(0))
    return (
        _PNG_SIGNATURE
        + _png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, _PNG_RGBA, 0, 0, 0))
        + _png_chunk(b"IDAT", zlib.compress(np.insert(rows, 0, _PNG_FILTER_UP, axis=1).tobytes()))
        + _png_chunk(b"IEND", b"")
    )


class Preview(Configured, prefix="ffx_preview"):
    """A camera and what it has seen. Changing a setting clears the image.

    Colours are sRGB (red, green, blue), each from 0 to 1. A notebook shows the image.
    """

    width: Int = Int("Pixels.")
    height: Int = Int("Pixels.")
    supersampling: Int = Int("Samples along each side of a pixel, 1 to 4.")
    projection: Choice[_Projection] = Choice(_Projection, "Both have the same scale at `target`.")
    eye: Triple = Triple("Where the camera is, in metres.")
    target: Triple = Triple("The point in the middle of the image.")
    up: Triple = Triple("Towards the sky.")
    field_of_view: Float = Float("From top to bottom, in radians.")
    near_distance: Float = Float("Metres. 0 means 1/1000 of the way to `target`.")
    clarity: Float = Float("Metres of water that hide half of what is behind. 0 follows the view.")
    background: Triple = Triple("The colour where nothing is drawn.")

    def frame_box(self, box: ArrayLike, direction: ArrayLike) -> None:
        """Look along `direction` so that `box` just fits, and clear the image."""
        config = ctypes.byref(self._struct())
        _frame_box(config, _native.box("box", box), _native.vec3("direction", direction))
        _set_config(self, config)

    def clear(self) -> None:
        """Start a new image."""
        _clear(self)

    def draw_particles(self, particles: Particles, **style: "Unpack[_StyleKeywords]") -> None:
        """Draw a set with the `look` "water" (the default), "spheres", "surface" or "splats".

        `color` is that of a ball or of deep water, `radius` is in metres, and `white_speed` is the
        speed in m/s at which the colour has faded to white.
        """
        struct = _Style()
        _style_defaults(ctypes.byref(struct), ctypes.sizeof(struct))
        _fields.assign(struct, _STYLE, style)
        _draw_particles(self, Particles._checked("particles", particles), ctypes.byref(struct))

    def draw_mesh(self, mesh: Mesh, color: ArrayLike) -> None:
        """Draw both sides of a mesh."""
        _draw_mesh(self, Mesh._checked("mesh", mesh), _native.vec3("color", color))

    def draw_shape(self, shape: Shape, color: ArrayLike) -> None:
        """Draw a shape as it is posed now."""
        _draw_shape(self, Shape._checked("shape", shape), _native.vec3("color", color))

    def draw_tank(self, box: ArrayLike) -> None:
        """Draw the edges of `box`, and a floor on the face opposite to `up`."""
        _draw_tank(self, _native.box("box", box))

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """The image as read-only RGBA of shape (height, width, 4), with the top row first."""
        height, width = self.height, self.width
        flat = _native.copy_out(_get_pixels, self, (height * width * 4,), np.uint8)
        return flat.reshape(height, width, 4)

    def write(self, path: FilePath) -> None:
        """Write the image to a file whose name ends in .png."""
        name = os.fsdecode(_native.path(path))
        if not name.lower().endswith(".png"):
            raise ArgumentError(f'path is "{name}" but must end in .png')
        try:
            Path(name).write_bytes(self._repr_png_())
        except OSError as error:
            raise error_for("io", f'cannot write "{name}": {error.strerror}') from error

    def _repr_png_(self) -> bytes:
        return _encode_png(self.pixels)
