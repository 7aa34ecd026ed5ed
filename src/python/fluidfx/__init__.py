"""Liquid and cloth effects. The classes mirror the handles of libfluidfx.h one for one."""

from . import _native
from ._native import Error
from .context import Context
from .emitter import Emitter
from .flip import Flip
from .mesh import Mesh
from .particles import Particles
from .shape import Shape

__version__: str = _native.query("ffx_version", _native.TEXT)().decode()

__all__ = ["Context", "Emitter", "Error", "Flip", "Mesh", "Particles", "Shape"]
