"""Fine ripples on any 3D liquid."""

import ctypes
from typing import Literal

from numpy.typing import ArrayLike

from . import _native
from ._errors import ArgumentError
from ._fields import (
    DOUBLE,
    FLOAT,
    UINT32,
    UINT64,
    Choice,
    Field,
    Float,
    Int,
    OptionalCorners,
    StepStats,
)
from ._native import POINTER, SIZE, fallible
from ._solver import Colliding
from .particles import Particles

_step = fallible("ffx_turbulence_step", POINTER, POINTER, ctypes.c_double)
_points = fallible("ffx_turbulence_get_points", POINTER, POINTER)
_set_heights = fallible("ffx_turbulence_set_heights", POINTER, POINTER, SIZE)

_Match = Literal["id", "velocity"]


class TurbulenceStats(StepStats, prefix="ffx_turbulence"):
    """What the last step did."""

    substeps = Field(UINT32, "Of the wave equation.")
    advanced = Field(DOUBLE, "Simulated seconds.")
    points = Field(UINT64, "On the surface now.")
    added = Field(UINT64, "Those of them that are new.")
    removed = Field(UINT64, "Points of the step before that are gone.")
    point_spacing = Field(FLOAT, "Metres.")
    speed = Field(FLOAT, "The wave speed in use, in m/s.")
    damping = Field(FLOAT, "The damping in use, in 1/s.")
    max_height = Field(FLOAT, "Of the highest crest or deepest trough, in metres.")


class Turbulence(Colliding, prefix="ffx_turbulence"):
    """Dense points that follow a liquid's surface, and the waves on them."""

    domain: OptionalCorners = OptionalCorners("The tank, at whose walls waves reflect.")
    match: Choice[_Match] = Choice(_Match, 'How it follows the liquid: "velocity" needs no ids.')
    detail: Float = Float("Points per particle spacing, from 1 to 4.")
    strength: Float = Float("Scales the height of new waves, from 0 to 10.")
    speed: Float = Float("Of the waves, in m/s. 0 means that in deep water.")
    damping: Float = Float("Decay of the heights, in 1/s. 0 follows the speed.")
    wavelength: Float = Float("Of the shortest waves, in metres. 0 means 6 point spacings.")
    octaves: Int = Int("From 1 to 4, each twice as long and high as the last.")
    curvature_radius: Float = Float(
        "Metres. Waves start where the surface curves more. 0 means 12 spacings."
    )
    max_height: Float = Float("The clamp on heights, in metres. 0 follows the wavelength.")
    rounds: Int = Int("Rounds a step that even out the points, from 1 to 32.")
    inset: Float = Float("Particle spacings by which `points()` moves them inwards.")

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
            raise ArgumentError(f"heights has the shape {array.shape} but must be (n,)")
        _set_heights(self, array.ctypes, len(array))

    @property
    def stats(self) -> TurbulenceStats:
        """What the last step did."""
        return TurbulenceStats(self)
