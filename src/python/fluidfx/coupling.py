"""Steps a liquid and cloth together, so that each pushes the other."""

import ctypes
from typing import Literal

from . import _native
from ._errors import ArgumentError
from ._fields import DOUBLE, UINT32, UINT64, Choice, Field, Float, StepStats
from ._handle import Configured, or_default
from ._native import POINTER
from .cloth import Cloth
from .flip import Flip
from .particles import Particles
from .sph import Sph

_add_cloth = _native.fallible("ffx_coupling_add_cloth", POINTER, POINTER)
_remove_cloth = _native.fallible("ffx_coupling_remove_cloth", POINTER, POINTER)
_step_sph = _native.fallible("ffx_coupling_step_sph", POINTER, POINTER, POINTER, ctypes.c_double)
_step_flip = _native.fallible("ffx_coupling_step_flip", POINTER, POINTER, POINTER, ctypes.c_double)
_step_cloth = _native.fallible("ffx_coupling_step_cloth", POINTER, ctypes.c_double)

_Method = Literal["samples", "ccd"]


class CouplingStats(StepStats, prefix="ffx_coupling"):
    """What the last step did. The solver and each cloth have their own stats for it too."""

    substeps = Field(UINT32, "Of the liquid, completed.")
    advanced = Field(DOUBLE, "Simulated seconds; less than `dt` only after a failure.")
    contact_substeps = Field(UINT64, "The shorter ones of the cloth and its contacts.")
    samples = Field(UINT64, "On all cloths, at the end of the step.")
    corrections = Field(UINT64, "Times that the crossing test put a particle back.")
    crowded = Field(UINT64, "Substeps in which a particle had over 256 samples near it.")


class Coupling(Configured, prefix="ffx_coupling"):
    """Joins any number of cloths to the liquid solver that it steps."""

    method: Choice[_Method] = Choice(_Method, 'How SPH feels the cloth. FLIP refuses "ccd".')
    sample_spacing: Float = Float("Metres, from 1/4 to 1 particle spacing. 0 means 1.")
    friction: Float = Float("Drag between liquid and cloth, from 0 to 1.")

    def add_cloth(self, cloth: Cloth) -> None:
        """Add a cloth, and keep it alive. From then on the coupling's steps move it."""
        _add_cloth(self, Cloth._checked("cloth", cloth))

    def remove_cloth(self, cloth: Cloth) -> None:
        """Take away a cloth that was added."""
        _remove_cloth(self, Cloth._checked("cloth", cloth))

    def step(self, solver: Sph | Flip, particles: Particles, dt: float) -> None:
        """Advance the liquid and every cloth by exactly `dt` seconds, in place of their steps."""
        given = (Particles._checked("particles", particles), _native.number("dt", dt))
        if not isinstance(solver, Sph | Flip):
            raise ArgumentError(f"solver is {solver!r} but must be an Sph or a Flip")
        step = _step_flip if isinstance(solver, Flip) else _step_sph
        # Progress is reported to the solver's context.
        or_default(solver._context)._run(step, self, solver, *given)

    def step_cloth(self, dt: float) -> None:
        """Advance every cloth by exactly `dt` seconds without liquid, so that they collide."""
        self._step(_step_cloth, _native.number("dt", dt))

    @property
    def stats(self) -> CouplingStats:
        """What the last step did."""
        return CouplingStats(self)
