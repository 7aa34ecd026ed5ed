"""The surface of any 3D liquid as a mesh."""

from ._fields import BOX, DOUBLE, FLAG, FLOAT, UINT64, Field, StepStats
from ._handle import Configured
from ._native import POINTER, fallible
from .mesh import Mesh
from .particles import Particles
from .shape import Shape
from .turbulence import Turbulence

_add_collider = fallible("ffx_mesher_add_collider", POINTER, POINTER)
_remove_collider = fallible("ffx_mesher_remove_collider", POINTER, POINTER)
_build = fallible("ffx_mesher_build", POINTER, POINTER, POINTER, POINTER)


class MesherStats(StepStats, prefix="ffx_mesher"):
    """What the last build made."""

    cell_size = Field(FLOAT)
    vertices = Field(UINT64)
    triangles = Field(UINT64)
    volume = Field(DOUBLE)


class Mesher(Configured, prefix="ffx_mesher"):
    """Turns particles into a closed mesh with normals and velocities."""

    domain = Field(BOX)
    cell_size = Field(FLOAT)
    smoothing = Field(FLOAT)
    attributes = Field(FLAG)

    def add_collider(self, shape: Shape) -> None:
        """Make `shape` a wall, on which the mesh lies. A build takes it as it is posed then."""
        _add_collider(self, Shape._checked("shape", shape))

    def remove_collider(self, shape: Shape) -> None:
        _remove_collider(self, Shape._checked("shape", shape))

    def build(self, particles: Particles, turbulence: Turbulence | None = None) -> Mesh:
        """Return the surface of `particles`, with the waves of `turbulence` if that is given."""
        liquid = Particles._checked("particles", particles)
        waves = None if turbulence is None else Turbulence._checked("turbulence", turbulence)
        return Mesh._made_by(self._context, _build, self, liquid, waves)

    @property
    def stats(self) -> MesherStats:
        return MesherStats(self)
