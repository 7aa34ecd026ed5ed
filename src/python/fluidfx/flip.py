"""FLIP liquid."""

from typing import Literal

from ._fields import (
    DOUBLE,
    FLAG,
    FLOAT,
    UINT32,
    UINT64,
    Choice,
    Corners,
    Double,
    Field,
    Float,
    Int,
    StepStats,
    Triple,
    required,
)
from ._solver import LiquidSolver

_Transfer = Literal["flip", "pic", "apic"]
_PressureSolver = Literal["multigrid", "gauss_seidel"]
_DriftCorrection = Literal["position", "velocity"]


class FlipStats(StepStats, prefix="ffx_flip"):
    """What the last step did."""

    substeps = Field(UINT32, "Substeps completed.")
    advanced = Field(DOUBLE, "Simulated seconds; less than `dt` only after a failure.")
    removed = Field(UINT64, "Newly added particles that lay in a solid or outside the domain.")
    iterations = Field(UINT32, "Of the pressure solve, over all substeps.")
    converged = Field(FLAG, "False if a solve reached `max_iterations`.")
    residual = Field(FLOAT, "Largest share by which a cell's volume changed in a substep.")
    liquid_cells = Field(UINT32, "Unknowns of the last pressure solve.")
    excess_volume = Field(DOUBLE, "m³ of liquid that a piston without mass or a tap left no room.")


class Flip(LiquidSolver, prefix="ffx_flip"):
    """Large, lively, inviscid liquid, in 2D or 3D. Only `domain` must be given."""

    domain: Corners = required(Corners("The closed tank, as two corners (lower, upper) in metres."))
    gravity: Triple = Triple("m/s^2.")
    cell_size: Float = Float("Metres, from 1 to 16 particle spacings. 0 means 2.")
    transfer: Choice[_Transfer] = Choice(
        _Transfer, '"flip" is lively, "apic" smooth, and "pic" viscous.'
    )
    pic_time: Float = Float(
        'Seconds in which "flip" damps motion finer than the grid. 0 means 5 sqrt(cell_size / g).'
    )
    max_cfl: Float = Float(
        "Cells that liquid may cross in a substep; it scales the limit on strain."
    )
    max_substep: Double = Double("Seconds. 0 leaves the choice to the solver.")
    pressure_solver: Choice[_PressureSolver] = Choice(
        _PressureSolver, '"gauss_seidel" needs many sweeps in deep liquid.'
    )
    tolerance: Float = Float("The share by which a cell's volume may change in a substep.")
    max_iterations: Int = Int("Of a substep. Reaching it clears `stats.converged`.")
    over_relaxation: Float = Float('Of "gauss_seidel", from 1 to 1.99.')
    drift_correction: Choice[_DriftCorrection] = Choice(
        _DriftCorrection, "How liquid regains its volume."
    )
    drift_rate: Float = Float("Share of the density error removed in a substep, 0 to 2.")
    push_apart_passes: Int = Int("Passes that part overlapping particles.")
    particle_radius: Float = Float("For pushing apart, in metres. 0 means 0.4 spacings.")
    wall_friction: Float = Float("Of the domain's walls: from 0, free slip, to 1, no slip.")
    drift_iterations: Int = Int('Multigrid iterations of the "position" correction.')

    @property
    def stats(self) -> FlipStats:
        """What the last step did."""
        return FlipStats(self)
