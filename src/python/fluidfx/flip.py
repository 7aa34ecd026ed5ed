"""FLIP liquid."""

from ._fields import BOX, DOUBLE, FLAG, FLOAT, INT32, UINT32, UINT64, VEC3, Field, StepStats, choice
from ._solver import LiquidSolver


class FlipStats(StepStats, prefix="ffx_flip"):
    """What the last step did."""

    substeps = Field(UINT32)
    advanced = Field(DOUBLE)
    removed = Field(UINT64)
    iterations = Field(UINT32)
    converged = Field(FLAG)
    residual = Field(FLOAT)
    liquid_cells = Field(UINT32)


class Flip(LiquidSolver, prefix="ffx_flip"):
    """Large, lively, inviscid liquid, in 2D or 3D. Only `domain` must be given."""

    domain = Field(BOX)
    gravity = Field(VEC3)
    cell_size = Field(FLOAT)
    transfer = Field(choice("flip", "pic", "apic"))
    pic_time = Field(FLOAT)
    max_cfl = Field(FLOAT)
    max_substep = Field(DOUBLE)
    pressure_solver = Field(choice("multigrid", "gauss_seidel"))
    tolerance = Field(FLOAT)
    max_iterations = Field(INT32)
    over_relaxation = Field(FLOAT)
    drift_correction = Field(choice("position", "velocity"))
    drift_rate = Field(FLOAT)
    push_apart_passes = Field(INT32)
    particle_radius = Field(FLOAT)
    wall_friction = Field(FLOAT)
    drift_iterations = Field(INT32)

    @property
    def stats(self) -> FlipStats:
        return FlipStats(self)
