"""A nozzle that adds liquid to a set."""

import ctypes

from . import _native
from ._fields import UINT32, UINT64, Field, Float, Stats, Triple
from ._handle import Configured
from ._native import POINTER
from .particles import Particles

_step = _native.fallible("ffx_emitter_step", POINTER, POINTER, ctypes.c_double)


class EmitterStats(Stats, prefix="ffx_emitter"):
    """Particles added by the last step, and by all steps."""

    emitted = Field(UINT32, "Particles added by the last step.")
    total_emitted = Field(UINT64, "Particles added by all steps.")


class Emitter(Configured, prefix="ffx_emitter"):
    """A round nozzle; in 2D a slit. A velocity of zero stops it."""

    position: Triple = Triple("Centre of the opening, in metres.")
    velocity: Triple = Triple("Of the jet, in m/s, normal to the opening.")
    radius: Float = Float("Metres. 0 means 3 particle spacings.")

    def step(self, particles: Particles, dt: float) -> None:
        """Append the liquid of the next `dt` seconds. Call it before the solver's step."""
        _step(self, Particles._checked("particles", particles), _native.number("dt", dt))

    @property
    def stats(self) -> EmitterStats:
        """What it has added."""
        return EmitterStats(self)
