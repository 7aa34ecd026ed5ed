"""Fine ripples on any 3D liquid."""

import ctypes

from numpy.typing import ArrayLike

from . import _native
from ._fields import BOX, DOUBLE, FLOAT, INT32, UINT32, UINT64, Field, StepStats, choice
from ._handle import Configured
from ._native import POINTER, SIZE, Error, fallible
from .particles import Particles
from .shape import Shape

_add_collider = fallible("ffx_turbulence_add_collider", POINTER, POINTER)
_remove_collider = fallible("ffx_turbulence_remove_collider", POINTER, POINTER)
_step = fallible("ffx_turbulence_step", POINTER, POINTER, ctypes.c_double)
_points = fallible("ffx_turbulence_get_points", POINTER, POINTER)
_set_heights = fallible("ffx_turbulence_set_heights", POINTER, POINTER, SIZE)


class TurbulenceStats(StepStats, prefix="ffx_turbulence"):
    """What the last step did."""

    substeps = Field(UINT32)
    advanced = Field(DOUBLE)
    points = Field(UINT64)
    added = Field(UINT64)
    removed = Field(UINT64)
    point_spacing = Field(FLOAT)
    speed = Field(FLOAT)
    damping = Field(FLOAT)
    max_height = Field(FLOAT)


class Turbulence(Configured, prefix="ffx_turbulence"):
    """Dense points that follow a liquid's surface, and the waves on them."""

    domain = Field(BOX)
    match = Field(choice("id", "velocity"))
    detail = Field(FLOAT)
    strength = Field(FLOAT)
    speed = Field(FLOAT)
    damping = Field(FLOAT)
    wavelength = Field(FLOAT)
    octaves = Field(INT32)
    curvature_radius = Field(FLOAT)
    max_height = Field(FLOAT)
    rounds = Field(INT32)
    inset = Field(FLOAT)

    def add_collider(self, shape: Shape) -> None:
        """Make `shape` a wall, at which the surface ends and waves reflect."""
        _add_collider(self, Shape._checked("shape", shape))

    def remove_collider(self, shape: Shape) -> None:
        _remove_collider(self, Shape._checked("shape", shape))

    def step(self, particles: Particles, dt: float) -> None:
        """Advance by `dt` seconds. `particles` is the liquid at their end, and is only read."""
        self._step(_step, Particles._checked("particles", particles), _native.number("dt", dt))

    def points(self) -> Particles:
        """Return a snapshot of the displaced points, with the attributes "normal" and "height"."""
        return Particles._made_by(self._context, _points, self)

    def set_heights(self, heights: ArrayLike) -> None:
        """Replace the waves by ones at rest: metres, in the order of `points()`."""
        array = _native.floats("heights", heights)
        if array.ndim != 1:
            raise Error(f"heights has the shape {array.shape} but must be (n,)")
        _set_heights(self, array.ctypes, len(array))

    @property
    def stats(self) -> TurbulenceStats:
        return TurbulenceStats(self)
