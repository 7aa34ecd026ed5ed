"""The surface of any 3D liquid as a mesh."""

from ._fields import DOUBLE, FLOAT, UINT64, Field, Flag, Float, OptionalCorners, StepStats
from ._native import POINTER, fallible
from ._solver import Colliding
from .mesh import Mesh
from .particles import Particles
from .turbulence import Turbulence

_build = fallible("ffx_mesher_build", POINTER, POINTER, POINTER, POINTER)


class MesherStats(StepStats, prefix="ffx_mesher"):
    """What the last build made."""

    cell_size = Field(FLOAT, "The one in use, in metres.")
    vertices = Field(UINT64, "Of the mesh.")
    triangles = Field(UINT64, "Of the mesh.")
    volume = Field(DOUBLE, "That the mesh encloses, in m^3.")


class Mesher(Colliding, prefix="ffx_mesher"):
    """Turns particles into a closed mesh with normals and velocities.

    A build takes each collider as it is posed then, so set a moving one's next pose first.
    """

    domain: OptionalCorners = OptionalCorners("The tank, on whose walls the mesh lies.")
    cell_size: Float = Float("Of the triangles, in metres. 0 means half a spacing.")
    smoothing: Float = Float("How much of the particles' scatter is flattened, 0 to 4.")
    attributes: Flag = Flag("Gives the mesh each attribute of the particles.")

    def build(self, particles: Particles, turbulence: Turbulence | None = None) -> Mesh:
        """Return the surface of `particles`, with the waves of `turbulence` if that is given."""
        liquid = Particles._checked("particles", particles)
        waves = None if turbulence is None else Turbulence._checked("turbulence", turbulence)
        return Mesh._made_by(self._context, self._step, _build, liquid, waves)

    @property
    def stats(self) -> MesherStats:
        """What the last build made."""
        return MesherStats(self)
