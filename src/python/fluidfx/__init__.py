"""Liquid and cloth effects. The classes mirror the handles of libfluidfx.h one for one.

    water = fluidfx.Particles(spacing=0.02)
    water.fill(fluidfx.Shape.box((0, 0, 0), (1, 1, 1)))
    flip = fluidfx.Flip(domain=((0, 0, 0), (3, 2, 1)))
    flip.step(water, 1 / 60)

Units are SI. A class's settings are its keywords and its attributes. Arrays come out as read-only
NumPy copies: assign the property to write. A failed call raises `Error`. A handle is freed with its
last reference, by `close()`, or at the end of its `with` block.
"""

from . import _native
from ._errors import ArgumentError, Error, FileError, FormatError, OutOfMemoryError
from .checkpoint import restore, restore_bytes, save, save_bytes
from .cloth import Cloth, ClothStats
from .context import Context, ContextStats, Device, devices
from .coupling import Coupling, CouplingStats
from .emitter import Emitter, EmitterStats
from .flip import Flip, FlipStats
from .mesh import Mesh
from .mesher import Mesher, MesherStats
from .particles import Particles, ParticlesStats
from .preview import Preview
from .shape import Load, Moments, Pose, Shape, Velocity
from .sph import Sph, SphStats
from .turbulence import Turbulence, TurbulenceStats

__version__: str = _native.query("ffx_version", _native.TEXT)().decode()

__all__ = [
    "ArgumentError",
    "Cloth",
    "ClothStats",
    "Context",
    "ContextStats",
    "Coupling",
    "CouplingStats",
    "Device",
    "Emitter",
    "EmitterStats",
    "Error",
    "FileError",
    "Flip",
    "FlipStats",
    "FormatError",
    "Load",
    "Mesh",
    "Mesher",
    "MesherStats",
    "Moments",
    "OutOfMemoryError",
    "Particles",
    "ParticlesStats",
    "Pose",
    "Preview",
    "Shape",
    "Sph",
    "SphStats",
    "Turbulence",
    "TurbulenceStats",
    "Velocity",
    "devices",
    "restore",
    "restore_bytes",
    "save",
    "save_bytes",
]
