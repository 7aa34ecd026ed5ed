"""Fabric as point masses joined by springs."""

import ctypes
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import ArgumentError
from ._fields import (
    DOUBLE,
    FLAG,
    FLOAT,
    UINT32,
    Choice,
    Double,
    Field,
    Flag,
    Float,
    StepStats,
    Triple,
)
from ._handle import argument, or_default
from ._native import POINTER, SIZE, Floats, Quat, Vec3, Vector
from ._points import Points
from ._solver import Solver
from .context import Context
from .mesh import Mesh
from .particles import Particles
from .shape import Shape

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
_attach = _native.fallible("ffx_cloth_attach", POINTER, POINTER, SIZE, POINTER)
_set_skin = _native.fallible("ffx_cloth_set_skin", POINTER, POINTER, POINTER, SIZE)
_sew = _native.fallible("ffx_cloth_sew", POINTER, POINTER, SIZE)
_teleport = _native.fallible("ffx_cloth_teleport", POINTER, Vec3, Quat)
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


def _distances(values: ArrayLike | None, count: int) -> Floats:
    if values is None:
        raise ArgumentError("max_distances is missing; give one number, or one for each vertex")
    distances = _native.floats("max_distances", values)
    if distances.size == 1:
        return np.full(count, distances.item(), np.float32)
    if distances.shape != (count,):
        raise ArgumentError(
            f"max_distances has the shape {distances.shape} but must be one number, or ({count},)"
        )
    return distances


class ClothStats(StepStats, prefix="ffx_cloth"):
    """What the last step did, and the state that the cloth is in."""

    substeps = Field(UINT32, "Substeps completed.")
    advanced = Field(DOUBLE, "Simulated seconds; less than `dt` only after a failure.")
    springs = Field(UINT32, "Structural and shear springs together.")
    pins = Field(UINT32, "Pinned vertices.")
    max_strain = Field(FLOAT, "Of the most stretched edge or diagonal, as a share.")
    max_speed = Field(FLOAT, "Of the fastest vertex, in m/s.")
    sleeping = Field(FLAG, "Whether the cloth is asleep.")
    stitches = Field(UINT32, "Sewn pairs of vertices that are not welded yet.")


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
    weld: Flag = Flag("Joins repeated vertices, and counts repeated faces once. It is fixed.")
    sleep_speed: Float = Float("Cloth that stays slower, in m/s, falls asleep. 0 never does.")
    jump_speed: Double = Double(
        "Pins, attachments or a skin that leap faster, in m/s or rad/s, carry the cloth. 0: never."
    )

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
        """Let these pinned or attached vertices go, with their velocity."""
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

    def attach(self, indices: ArrayLike, shape: Shape) -> None:
        """Make these vertices follow `shape` from where they are, and make it a collider.

        On a mesh each follows the nearest point of the surface. `unpin` lets them go.
        """
        array = _native.integers("indices", indices, np.uint32)
        _attach(self, array.ctypes, array.size, Shape._checked("shape", shape))

    def set_skin(self, targets: ArrayLike | None, max_distances: ArrayLike | None = None) -> None:
        """Keep each vertex within so many metres of its target. None removes the skin.

        `max_distances` is one number, or one for each vertex, and infinite for a free one. The
        targets move steadily from the last step's to these during the next step.
        """
        if targets is None:
            _set_skin(self, None, None, 0)
            return
        points = _native.vectors("targets", targets)
        if len(points) != len(self):
            raise ArgumentError(
                f"targets has {len(points)} rows but must have one for each vertex, {len(self)}"
            )
        distances = _distances(max_distances, len(points))
        _set_skin(self, points.ctypes, distances.ctypes, len(points))

    def sew(self, vertex_pairs: ArrayLike) -> None:
        """Draw each of these (n, 2) pairs together in the next steps, and then weld it for good."""
        array = _native.integers("vertex_pairs", vertex_pairs, np.uint32)
        if array.size > 0 and (array.ndim != 2 or array.shape[1] != 2):
            raise ArgumentError(f"vertex_pairs has the shape {array.shape} but must be (n, 2)")
        _sew(self, array.ctypes, array.size // 2)

    def teleport(self, position: ArrayLike, rotation: ArrayLike = (0, 0, 0, 1)) -> None:
        """Rotate the whole cloth about the origin, and then move it by `position`, in one jump.

        `rotation` is a quaternion (x, y, z, w). Velocities, pins and the skin go along.
        """
        _teleport(self, _native.vec3("position", position), _native.quat("rotation", rotation))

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
