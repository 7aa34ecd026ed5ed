"""Liquid by smoothed particle hydrodynamics."""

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

_Method = Literal["dfsph", "wcsph", "muller"]


class SphStats(StepStats, prefix="ffx_sph"):
    """What the last step did."""

    substeps = Field(UINT32, "Substeps completed.")
    advanced = Field(DOUBLE, "Simulated seconds; less than `dt` only after a failure.")
    removed = Field(UINT64, "Newly added particles that lay in a solid or outside the domain.")
    searches = Field(UINT32, "Times that the neighbours were found.")
    sound_speed = Field(FLOAT, 'The one in use, in m/s; 0 for "dfsph".')
    iterations = Field(UINT32, "Of the divergence and density solves, over all substeps.")
    viscosity_iterations = Field(UINT32, "Of the implicit solve for thick liquids.")
    converged = Field(FLAG, "False if a solve reached `max_iterations`.")
    density_error = Field(FLOAT, "The most that a density solve left.")
    divergence_error = Field(FLOAT, "The most that a divergence solve left.")
    contacts = Field(UINT32, "Particles that touched a solid in the last substep.")
    excess_volume = Field(DOUBLE, "m³ of liquid that a tap or a piston left no room, from 1% up.")


class Sph(LiquidSolver, prefix="ffx_sph"):
    """An SPH solver. A step writes the attributes "density" and "pressure"."""

    method: Choice[_Method] = Choice(
        _Method, '"dfsph" is incompressible, and takes the longest substeps.'
    )
    domain: Corners = required(Corners("The closed tank, as two corners (lower, upper) in metres."))
    gravity: Triple = Triple("m/s^2.")
    viscosity: Float = Float("Kinematic, in m^2/s. Honey has 0.007.")
    surface_tension: Float = Float("N/m. Water has 0.072, which shows below a centimetre.")
    wall_friction: Float = Float("Of the domain's walls: from 0, free slip, to 1, no slip.")
    artificial_viscosity: Float = Float("Damps jitter, from 0 to 1.")
    max_cfl: Float = Float("Spacings that anything may cross in a substep, up to 2.")
    max_substep: Double = Double("Seconds. 0 leaves the choice to the solver.")
    density_tolerance: Float = Float('"dfsph": the mean compression that may remain.')
    divergence_tolerance: Float = Float('"dfsph": the mean compression that a substep may cause.')
    max_iterations: Int = Int('"dfsph": of one solve. Reaching it clears `stats.converged`.')
    sound_speed: Float = Float("The other methods, in m/s. 0 means about 60 sqrt(g spacing).")

    @property
    def stats(self) -> SphStats:
        """What the last step did."""
        return SphStats(self)
