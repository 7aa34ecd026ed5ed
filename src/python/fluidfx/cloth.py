"""Fabric as point masses joined by springs."""

import ctypes
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import ArgumentError
from ._fields import DOUBLE, FLOAT, UINT32, Choice, Double, Field, Flag, Float, StepStats, Triple
from ._handle import argument, or_default
from ._native import POINTER, SIZE, Floats, Vec3, Vector
from ._points import Points
from ._solver import Solver
from .context import Context
from .mesh import Mesh
from .particles import Particles

_Method = Literal["forces", "xpbd"]

_create = _native.fallible("ffx_cloth_create", POINTER, POINTER, POINTER, POINTER)
_step = _native.fallible("ffx_cloth_step", POINTER, ctypes.c_double)
_pin = _native.fallible("ffx_cloth_pin", POINTER, POINTER, SIZE)
_unpin = _native.fallible("ffx_cloth_unpin", POINTER, POINTER, SIZE)
_pin_count = _native.query("ffx_cloth_pin_count", SIZE, POINTER)
_get_pins = _native.fallible("ffx_cloth_get_pins", POINTER, POINTER, SIZE)
_move_pins = _native.fallible(
    "ffx_cloth_move_pins", POINTER, POINTER, POINTER, SIZE, ctypes.c_double
)
_set_pin_velocities = _native.fallible(
    "ffx_cloth_set_pin_velocities", POINTER, POINTER, POINTER, SIZE
)
_set_forces = _native.fallible("ffx_cloth_set_forces", POINTER, POINTER, SIZE)
_get_forces = _native.fallible("ffx_cloth_get_forces", POINTER, POINTER, SIZE)
_get_pin_force = _native.fallible("ffx_cloth_get_pin_force", POINTER, POINTER)
_vertex_count = _native.query("ffx_cloth_vertex_count", SIZE, POINTER)
_get_masses = _native.fallible("ffx_cloth_get_masses", POINTER, POINTER, SIZE)
_get_mesh = _native.fallible("ffx_cloth_get_mesh", POINTER, POINTER)
_sample = _native.fallible("ffx_cloth_sample", POINTER, ctypes.c_float, POINTER)


def _one_each(name: str, values: ArrayLike, count: int) -> Floats:
    vectors = _native.vectors(name, values)
    if len(vectors) != count:
        raise ArgumentError(
            f"{name} has {len(vectors)} rows but must have one for each index, {count}"
        )
    return vectors


class ClothStats(StepStats, prefix="ffx_cloth"):
    """What the last step did, and the state that the cloth is in."""

    substeps = Field(UINT32, "Substeps completed.")
    advanced = Field(DOUBLE, "Simulated seconds; less than `dt` only after a failure.")
    springs = Field(UINT32, "Structural and shear springs together.")
    pins = Field(UINT32, "Pinned vertices.")
    max_strain = Field(FLOAT, "Of the most stretched edge or diagonal, as a share.")
    max_speed = Field(FLOAT, "Of the fastest vertex, in m/s.")


class Cloth(Points, Solver, prefix="ffx_cloth"):
    """A cloth whose rest shape is a copy of `mesh`. Vertices keep the mesh's order.

    Assigning `positions` moves pins too, and keeps the rest shape. Assigning `velocities` leaves
    out pinned and unused vertices.
    """

    _is_part = True

    method: Choice[_Method] = Choice(_Method, '"xpbd" gives the same fabric in longer substeps.')
    gravity: Triple = Triple("m/s^2.")
    areal_density: Float = Float("kg/m^2.")
    stretch_stiffness: Float = Float("Tension per width at unit strain, in N/m.")
    shear_stiffness: Float = Float("Shear modulus of grids and quads, in N/m.")
    bend_stiffness: Float = Float("Moment per width at unit curvature, in N m.")
    damping: Float = Float("Of each spring, as a share of critical damping.")
    strain_limit: Float = Float("The share by which edges may stretch. 0 is no limit.")
    air_density: Float = Float("kg/m^3. 0 turns air forces off; air has 1.2.")
    wind: Triple = Triple("m/s. It needs an `air_density`.")
    normal_drag: Float = Float("Coefficient for flow across the sheet.")
    tangential_drag: Float = Float("Coefficient for flow along the sheet.")
    tethers: Flag = Flag("Applies `strain_limit` to the distance from the pins too.")
    max_substep: Double = Double("Seconds. 0 leaves the choice to the solver.")
    target_substep: Double = Double(
        "Seconds, up to 0.002. Softens the fabric until such substeps are stable."
    )
    thickness: Float = Float("Metres kept from shapes and layers. 0 follows the mesh.")
    friction: Float = Float("Coulomb's coefficient on shapes and walls.")
    layer_friction: Float = Float("The same between layers of cloth.")
    self_collision: Flag = Flag("Keeps the cloth from passing through itself.")

    if TYPE_CHECKING:
        _mesh: Mesh = argument(alias="mesh", kw_only=False)
    else:

        def __init__(self, mesh: Mesh, *, context: Context | None = None, **settings: Any) -> None:
            config = ctypes.byref(self._config(settings))
            context = or_default(context)
            self._create(context, _create, context, Mesh._checked("mesh", mesh), config)

    def _contents(self) -> dict[str, int]:
        return {"vertices": len(self), "pins": _pin_count(self)}

    def __len__(self) -> int:
        return int(_vertex_count(self))

    def step(self, dt: float) -> None:
        """Advance the cloth by exactly `dt` seconds."""
        self._step(_step, _native.number("dt", dt))

    def pin(self, indices: ArrayLike) -> None:
        """Stop these vertices and hold them where they are."""
        array = _native.integers("indices", indices, np.uint32)
        _pin(self, array.ctypes, array.size)

    def unpin(self, indices: ArrayLike) -> None:
        """Let these vertices go, with the velocity of their pins."""
        array = _native.integers("indices", indices, np.uint32)
        _unpin(self, array.ctypes, array.size)

    @property
    def pins(self) -> NDArray[np.uint32]:
        """The indices of the pinned vertices, in rising order."""
        return _native.copy_out(_get_pins, self, (_pin_count(self),), np.uint32)

    def move_pins(self, indices: ArrayLike, targets: ArrayLike, seconds: float) -> None:
        """Send pinned vertices steadily to `targets`, where they stop after `seconds` of steps."""
        array = _native.integers("indices", indices, np.uint32)
        points = _one_each("targets", targets, array.size)
        time = _native.number("seconds", seconds)
        _move_pins(self, array.ctypes, points.ctypes, array.size, time)

    def set_pin_velocities(self, indices: ArrayLike, velocities: ArrayLike) -> None:
        """Keep pinned vertices moving at these velocities."""
        array = _native.integers("indices", indices, np.uint32)
        vectors = _one_each("velocities", velocities, array.size)
        _set_pin_velocities(self, array.ctypes, vectors.ctypes, array.size)

    @property
    def forces(self) -> Floats:
        """Newtons on each vertex, which act until they are replaced. Assign None to remove them."""
        return _native.copy_out(_get_forces, self, (len(self), 3))

    @forces.setter
    def forces(self, forces: ArrayLike | None) -> None:
        if forces is None:
            _set_forces(self, None, 0)
        else:
            vectors = _native.vectors("forces", forces)
            _set_forces(self, vectors.ctypes, len(vectors))

    @property
    def pin_force(self) -> Vector:
        """The last step's mean force of the cloth on all its pins together, in N."""
        force = Vec3()
        _get_pin_force(self, ctypes.byref(force))
        return force.unpack()

    @property
    def masses(self) -> Floats:
        """Kilograms, pinned or not."""
        return _native.copy_out(_get_masses, self, (len(self),))

    def mesh(self) -> Mesh:
        """Return a snapshot of the cloth as it is now."""
        return Mesh._made_by(self._context, _get_mesh, self)

    def sample(self, spacing: float) -> Particles:
        """Return the points through which a liquid of this spacing feels the cloth."""
        return Particles._made_by(self._context, _sample, self, _native.number("spacing", spacing))

    @property
    def stats(self) -> ClothStats:
        """What the last step did, and the state that the cloth is in."""
        return ClothStats(self)
