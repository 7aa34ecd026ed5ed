"""Liquid and cloth effects. The classes mirror the handles of libfluidfx.h one for one."""

from . import _native
from ._native import Error
from .cloth import Cloth
from .context import Context, Device, devices
from .coupling import Coupling
from .emitter import Emitter
from .flip import Flip
from .mesh import Mesh
from .mesher import Mesher
from .particles import Particles
from .preview import Preview
from .shape import Shape
from .sph import Sph
from .turbulence import Turbulence

__version__: str = _native.query("ffx_version", _native.TEXT)().decode()

__all__ = [
    "Cloth",
    "Context",
    "Coupling",
    "Device",
    "Emitter",
    "Error",
    "Flip",
    "Mesh",
    "Mesher",
    "Particles",
    "Preview",
    "Shape",
    "Sph",
    "Turbulence",
    "devices",
]
