"""Steps a liquid and cloth together, so that each pushes the other."""

import ctypes

from . import _native
from ._fields import DOUBLE, FLOAT, UINT32, UINT64, Field, StepStats, choice
from ._handle import Configured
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


class CouplingStats(StepStats, prefix="ffx_coupling"):
    """What the last step did. The solver and each cloth have their own stats for it too."""

    substeps = Field(UINT32)
    advanced = Field(DOUBLE)
    contact_substeps = Field(UINT64)
    samples = Field(UINT64)
    corrections = Field(UINT64)
    crowded = Field(UINT64)


class Coupling(Configured, prefix="ffx_coupling"):
    """Joins any number of cloths to the liquid solver that it steps."""

    method = Field(choice("samples", "ccd"))
    sample_spacing = Field(FLOAT)
    friction = Field(FLOAT)

    def add_cloth(self, cloth: Cloth) -> None:
        _add_cloth(self, Cloth._checked("cloth", cloth))

    def remove_cloth(self, cloth: Cloth) -> None:
        _remove_cloth(self, Cloth._checked("cloth", cloth))

    def step(self, solver: Sph | Flip, particles: Particles, dt: float) -> None:
        """Advance the liquid and every cloth by exactly `dt` seconds, in place of their steps."""
        given = (Particles._checked("particles", particles), _native.number("dt", dt))
        # It is the solver's context that hears of progress.
        if isinstance(solver, Flip):
            solver._step(lambda flip: _step_flip(self, flip, *given))
        elif isinstance(solver, Sph):
            solver._step(lambda sph: _step_sph(self, sph, *given))
        else:
            raise _native.Error(f"solver is {solver!r} but must be an Sph or a Flip")

    def step_cloth(self, dt: float) -> None:
        """Advance every cloth by exactly `dt` seconds without liquid, so that they collide."""
        self._step(_step_cloth, _native.number("dt", dt))

    @property
    def stats(self) -> CouplingStats:
        return CouplingStats(self)
