"""Liquid by smoothed particle hydrodynamics."""

from ._fields import BOX, DOUBLE, FLOAT, UINT32, UINT64, VEC3, Field, StepStats, choice
from ._solver import LiquidSolver


class SphStats(StepStats, prefix="ffx_sph"):
    """What the last step did."""

    substeps = Field(UINT32)
    advanced = Field(DOUBLE)
    removed = Field(UINT64)
    searches = Field(UINT32)
    sound_speed = Field(FLOAT)


class Sph(LiquidSolver, prefix="ffx_sph"):
    """An SPH solver. A step writes the attributes "density" and "pressure"."""

    method = Field(choice("muller"))
    domain = Field(BOX)
    gravity = Field(VEC3)
    viscosity = Field(FLOAT)
    sound_speed = Field(FLOAT)
    artificial_viscosity = Field(FLOAT)
    max_substep = Field(DOUBLE)

    @property
    def stats(self) -> SphStats:
        return SphStats(self)
