"""The liquid itself."""

import ctypes
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _files, _native
from ._errors import ArgumentError
from ._fields import BOX, FLOAT, UINT64, Field, Float, Int, Stats
from ._native import POINTER, SIZE, TEXT, FilePath, Vec3, fallible
from ._points import Attributed, Points
from .context import Context
from .mesh import Mesh
from .shape import Shape

if TYPE_CHECKING:
    from typing_extensions import Unpack

_count = _native.query("ffx_particles_count", SIZE, POINTER)
_add = fallible("ffx_particles_add", POINTER, POINTER, POINTER, POINTER, SIZE)
_fill = fallible("ffx_particles_fill", POINTER, POINTER, Vec3)
_remove_inside = fallible("ffx_particles_remove_inside", POINTER, POINTER, POINTER)
_clear = fallible("ffx_particles_clear", POINTER)
_write = fallible("ffx_particles_write", POINTER, TEXT)
_get_ids = fallible("ffx_particles_get_ids", POINTER, POINTER, SIZE)


class _Overrides(TypedDict, total=False):
    spacing: float | None
    density: float | None
    dimensions: int | None


class ParticlesStats(Stats, prefix="ffx_particles"):
    """A summary of a particle set."""

    max_speed = Field(FLOAT, "Of the fastest particle, in m/s.")
    count = Field(UINT64, "Particles in the set.")
    bounds = Field(BOX, "Two corners round their centres, in metres.")


class Particles(Points, Attributed, prefix="ffx_particles"):
    """Equal particles, each of which stands for spacing**3 of liquid.

    Solver steps and removal reorder them: follow a particle by its id.
    """

    spacing: Float = Float("Metres.")
    density: Float = Float("Of the liquid at rest, in kg/m^3.")
    dimensions: Int = Int("3, or 2 for the plane z = 0, one spacing thick.")

    _from_file = cast(tuple[str, ...], ())  # An annotation would make it a keyword.

    @classmethod
    def read(
        cls,
        path: FilePath,
        *,
        fields: Iterable[str] | None = None,
        context: Context | None = None,
        **settings: "Unpack[_Overrides]",
    ) -> "Particles":
        """Read the points of an OBJ file, or with meshio of any other that it reads.

        Point data become velocities, ids and attributes: all, or those that `fields` names.
        `spacing` must be given unless the file holds it, and a setting that is given wins.
        """
        is_obj = _files.is_obj(path)
        file = _files.Content(str(path), Mesh._read_vertices(path)) if is_obj else _files.load(path)
        file.keep_only(fields)
        chosen: dict[str, Any] = file.settings | {
            key: value for key, value in settings.items() if value is not None
        }
        if "spacing" not in chosen:
            raise ArgumentError(
                f'"{file.path}" does not say how far apart its particles are; '
                "pass spacing, which is twice their radius"
            )
        particles = cls(context=context, **chosen)
        with file.blamed():
            found = {"velocities": file.take_vectors(_files.VELOCITY), "ids": file.take_ids()}
            particles.add(file.points, **found)
            file.attach_rest(particles)
        particles._from_file = tuple(name for name, array in found.items() if array is not None)
        return particles

    @property
    def from_file(self) -> tuple[str, ...]:
        """Which of "velocities" and "ids" `read` found. It makes up what it does not find."""
        return self._from_file

    def write(self, path: FilePath) -> None:
        """Write a .vtk or .ply file, whole or not at all."""
        _write(self, _native.path(path))

    def configure(self, **settings: Any) -> None:
        """Refuse: the settings of a set are fixed."""
        raise ArgumentError("the settings of a particle set are fixed; make a new set")

    def __len__(self) -> int:
        return int(_count(self))

    def _contents(self) -> dict[str, int]:
        return {"count": len(self)}

    def _point_count(self) -> int:
        return len(self)

    def add(
        self,
        positions: ArrayLike,
        velocities: ArrayLike | None = None,
        ids: ArrayLike | None = None,
    ) -> None:
        """Append particles. `ids` is only for imported caches."""
        points = _native.vectors("positions", positions)
        speeds = None if velocities is None else _native.vectors("velocities", velocities)
        labels = None if ids is None else _native.integers("ids", ids, np.uint64).ravel()
        for name, array in (("velocities", speeds), ("ids", labels)):
            if array is not None and len(array) != len(points):
                raise ArgumentError(
                    f"{name} has {len(array)} entries, but positions has {len(points)}"
                )
        arrays = (None if array is None else array.ctypes for array in (points, speeds, labels))
        _add(self, *arrays, len(points))

    def fill(self, shape: Shape, velocity: ArrayLike = (0, 0, 0)) -> None:
        """Fill a shape with a lattice of particles, skipping space that is occupied."""
        _fill(self, Shape._checked("shape", shape), _native.vec3("velocity", velocity))

    def remove_inside(self, shape: Shape) -> int:
        """Remove the particles inside a shape, and return how many they were."""
        removed = SIZE()
        _remove_inside(self, Shape._checked("shape", shape), ctypes.byref(removed))
        return removed.value

    def clear(self) -> None:
        """Remove every particle. Their ids are not generated again."""
        _clear(self)

    @property
    def ids(self) -> NDArray[np.uint64]:
        """A read-only copy. A particle keeps its id through every reordering."""
        return _native.copy_out(_get_ids, self, (len(self),), np.uint64)

    @property
    def stats(self) -> ParticlesStats:
        """A summary of the set as it is now."""
        return ParticlesStats(self)
