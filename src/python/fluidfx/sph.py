"""Liquid by smoothed particle hydrodynamics."""

from ._fields import BOX, DOUBLE, FLAG, FLOAT, INT32, UINT32, UINT64, VEC3, Field, StepStats, choice
from ._solver import LiquidSolver


class SphStats(StepStats, prefix="ffx_sph"):
    """What the last step did."""

    substeps = Field(UINT32)
    advanced = Field(DOUBLE)
    removed = Field(UINT64)
    searches = Field(UINT32)
    sound_speed = Field(FLOAT)
    iterations = Field(UINT32)
    viscosity_iterations = Field(UINT32)
    converged = Field(FLAG)
    density_error = Field(FLOAT)
    divergence_error = Field(FLOAT)
    contacts = Field(UINT32)


class Sph(LiquidSolver, prefix="ffx_sph"):
    """An SPH solver. A step writes the attributes "density" and "pressure"."""

    method = Field(choice("dfsph", "wcsph", "muller"))
    domain = Field(BOX)
    gravity = Field(VEC3)
    viscosity = Field(FLOAT)
    surface_tension = Field(FLOAT)
    wall_friction = Field(FLOAT)
    artificial_viscosity = Field(FLOAT)
    max_cfl = Field(FLOAT)
    max_substep = Field(DOUBLE)
    density_tolerance = Field(FLOAT)
    divergence_tolerance = Field(FLOAT)
    max_iterations = Field(INT32)
    sound_speed = Field(FLOAT)

    @property
    def stats(self) -> SphStats:
        return SphStats(self)
