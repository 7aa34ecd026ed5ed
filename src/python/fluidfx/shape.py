"""Solids that serve as colliders, as regions to fill, and as drains."""

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _fields, _native
from ._errors import ArgumentError
from ._handle import Handle, or_default
from ._native import POINTER, SIZE, Bounds, Floats, Quat, Vec3, Vector, fallible, vec3
from .context import Context
from .mesh import Mesh

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FLOAT = ctypes.c_float
_MESH_SETTINGS: dict[str, _fields.Field[Any]] = {
    "resolution": _fields.Field(_fields.INT32),
    "shell": _fields.Field(_fields.FLAG),
}
_MeshConfig = _fields.sized_struct("ffx_shape_mesh_config", _MESH_SETTINGS)

_create_box = fallible("ffx_shape_create_box", POINTER, Vec3, Vec3, POINTER)
_create_sphere = fallible("ffx_shape_create_sphere", POINTER, Vec3, _FLOAT, POINTER)
_create_capsule = fallible("ffx_shape_create_capsule", POINTER, Vec3, Vec3, _FLOAT, POINTER)
_create_cylinder = fallible("ffx_shape_create_cylinder", POINTER, Vec3, Vec3, _FLOAT, POINTER)
_create_half_space = fallible("ffx_shape_create_half_space", POINTER, Vec3, Vec3, POINTER)
_mesh_defaults = fallible("ffx_shape_mesh_defaults", POINTER, SIZE)
_create_mesh = fallible("ffx_shape_create_mesh", POINTER, POINTER, POINTER, POINTER)
_set_pose = fallible("ffx_shape_set_pose", POINTER, Vec3, Quat)
_teleport = fallible("ffx_shape_teleport", POINTER, Vec3, Quat)
_get_pose = fallible("ffx_shape_get_pose", POINTER, POINTER, POINTER)
_set_velocity = fallible("ffx_shape_set_velocity", POINTER, Vec3, Vec3)
_get_velocity = fallible("ffx_shape_get_velocity", POINTER, POINTER, POINTER)
_set_load = fallible("ffx_shape_set_load", POINTER, Vec3, Vec3)
_get_load = fallible("ffx_shape_get_load", POINTER, POINTER, POINTER)
_get_bounds = fallible("ffx_shape_get_bounds", POINTER, POINTER)
_get_distances = fallible("ffx_shape_get_distances", POINTER, POINTER, SIZE, POINTER, POINTER)
_set_friction = fallible("ffx_shape_set_friction", POINTER, _FLOAT)
_get_friction = fallible("ffx_shape_get_friction", POINTER, POINTER)
_set_mass = fallible("ffx_shape_set_mass", POINTER, _FLOAT, Vec3, POINTER)
_get_mass = fallible("ffx_shape_get_mass", POINTER, POINTER, POINTER, POINTER)
_get_moments = fallible("ffx_shape_get_moments", POINTER, POINTER, POINTER, POINTER)
_set_vertices = fallible("ffx_shape_set_vertices", POINTER, POINTER, SIZE)
_get_vertices = fallible("ffx_shape_get_vertices", POINTER, POINTER, SIZE)
_vertex_count = _native.query("ffx_shape_vertex_count", SIZE, POINTER)


class _MeshKeywords(TypedDict, total=False):
    resolution: int
    shell: bool


class Pose(NamedTuple):
    """A position in metres, and a rotation as a quaternion (x, y, z, w)."""

    position: Vector
    rotation: tuple[float, float, float, float]


class Velocity(NamedTuple):
    """That of a shape's position in m/s, and that about it in rad/s and world axes."""

    linear: Vector
    angular: Vector


class Load(NamedTuple):
    """A mean force in N, and a mean torque in N m about a shape's position."""

    force: Vector
    torque: Vector


class Moments(NamedTuple):
    """A uniform shape's volume in m^3, its centroid, and its inertia about that per kg, in m^2."""

    volume: float
    centroid: Vector
    inertia: Floats


class Shape(Handle, prefix="ffx_shape"):
    """A solid. Its world point is position + rotation x its point as made."""

    _is_part = True

    def __init__(self) -> None:
        raise ArgumentError(
            "make a Shape with .box, .sphere, .capsule, .cylinder, .half_space or .mesh"
        )

    @classmethod
    def box(cls, lower: ArrayLike, upper: ArrayLike, *, context: Context | None = None) -> "Shape":
        """Make a box from two corners. In a 2D scene its extent along z is ignored."""
        corners = vec3("lower", lower), vec3("upper", upper)
        return cls._made_by(context, _create_box, context, *corners)

    @classmethod
    def sphere(cls, center: ArrayLike, radius: float, *, context: Context | None = None) -> "Shape":
        """Make a ball."""
        given = vec3("center", center), _native.number("radius", radius)
        return cls._made_by(context, _create_sphere, context, *given)

    @classmethod
    def capsule(
        cls, a: ArrayLike, b: ArrayLike, radius: float, *, context: Context | None = None
    ) -> "Shape":
        """Make the solid of all points within `radius` of the segment from `a` to `b`."""
        given = vec3("a", a), vec3("b", b), _native.number("radius", radius)
        return cls._made_by(context, _create_capsule, context, *given)

    @classmethod
    def cylinder(
        cls, a: ArrayLike, b: ArrayLike, radius: float, *, context: Context | None = None
    ) -> "Shape":
        """Make a cylinder whose flat ends are centred on `a` and `b`."""
        given = vec3("a", a), vec3("b", b), _native.number("radius", radius)
        return cls._made_by(context, _create_cylinder, context, *given)

    @classmethod
    def half_space(
        cls, point: ArrayLike, normal: ArrayLike, *, context: Context | None = None
    ) -> "Shape":
        """Make all that lies behind a plane. `normal` points out of the solid."""
        given = vec3("point", point), vec3("normal", normal)
        return cls._made_by(context, _create_half_space, context, *given)

    @classmethod
    def mesh(
        cls, mesh: Mesh, *, context: Context | None = None, **settings: "Unpack[_MeshKeywords]"
    ) -> "Shape":
        """Make the solid that a mesh encloses, or with `shell=True` a thin two-sided wall.

        `resolution` is the cells of a solid's distance field along its longest side.
        """
        config = _MeshConfig()
        _mesh_defaults(ctypes.byref(config), ctypes.sizeof(config))
        _fields.assign(config, _MESH_SETTINGS, settings)
        given = Mesh._checked("mesh", mesh), ctypes.byref(config)
        context = or_default(context)
        return cls._made_by(context, context._run, _create_mesh, context, *given)

    def set_pose(
        self, position: ArrayLike, rotation: ArrayLike = (0, 0, 0, 1), *, teleport: bool = False
    ) -> None:
        """Set where the next step starts. `rotation` is a quaternion (x, y, z, w).

        The way there from the end of the last step is swept too, unless it is a `teleport`.
        """
        move = _teleport if _fields.FLAG.to_c("teleport", teleport) else _set_pose
        move(self, vec3("position", position), _native.quat("rotation", rotation))

    def set_velocity(self, linear: ArrayLike, angular: ArrayLike = (0, 0, 0)) -> None:
        """Set the motion during a step: m/s of the position, and rad/s about it in world axes."""
        _set_velocity(self, vec3("linear", linear), vec3("angular", angular))

    def set_mass(
        self, mass: float, center: ArrayLike | None = None, inertia: ArrayLike | None = None
    ) -> None:
        """Make it a body of `mass` kg, which the caller moves by the reported force, or holds.

        `center` and the 3 x 3 `inertia` about it are in the shape as made, and default to those of
        the uniform shape. With a mass of 0 nothing can push it.
        """
        kilograms = _native.number("mass", mass)
        if center is None:
            center = self.moments.centroid if kilograms > 0 else (0, 0, 0)
        tensor = None if inertia is None else _native.floats("inertia", inertia)
        if tensor is not None and tensor.shape != (3, 3):
            raise ArgumentError(f"inertia has the shape {tensor.shape} but must be (3, 3)")
        _set_mass(
            self, kilograms, vec3("center", center), None if tensor is None else tensor.ctypes
        )

    def set_load(self, force: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> None:
        """Give what the caller's joints and contacts will apply to a body in the next step.

        `force` is in N, and `torque` in N m about the position. A solver infers any load that it
        is not given, one step late. A load of 0 says that nothing holds the body. So does a step
        without a load, after two or more in which given loads bore most of the hold.
        """
        _set_load(self, vec3("force", force), vec3("torque", torque))

    @property
    def load(self) -> Load:
        """The force and the torque that were last set."""
        force, torque = Vec3(), Vec3()
        _get_load(self, ctypes.byref(force), ctypes.byref(torque))
        return Load(force.unpack(), torque.unpack())

    @property
    def mass(self) -> float:
        """Kilograms, as `set_mass` gave them; 0 if nothing can push it."""
        return float(_fields.as_written(self._weigh(_get_mass)[0]))

    @property
    def center_of_mass(self) -> Vector:
        """In the shape as made, in metres."""
        return self._weigh(_get_mass)[1]

    @property
    def inertia(self) -> Floats:
        """The 3 x 3 tensor about the centre of mass in kg m^2, along the shape's own axes."""
        return self._weigh(_get_mass)[2]

    @property
    def moments(self) -> Moments:
        """The volume, the centroid and the inertia per kg of the uniform shape as made."""
        return Moments(*self._weigh(_get_moments))

    def _weigh(self, getter: Callable[..., None]) -> tuple[float, Vector, Floats]:
        amount, center, inertia = _FLOAT(), Vec3(), np.empty((3, 3), np.float32)
        getter(self, ctypes.byref(amount), ctypes.byref(center), inertia.ctypes)
        inertia.flags.writeable = False
        return amount.value, center.unpack(), inertia

    @property
    def friction(self) -> float:
        """How liquid slides along the shape: from 0, freely, to 1, not at all."""
        value = _FLOAT()
        _get_friction(self, ctypes.byref(value))
        return float(_fields.as_written(value.value))

    @friction.setter
    def friction(self, value: float) -> None:
        _set_friction(self, _native.number("friction", value))

    @property
    def vertices(self) -> Floats:
        """Those of its mesh, in the same order and frame. Assign to them to deform the shape."""
        return _native.copy_out(_get_vertices, self, (_vertex_count(self), 3))

    @vertices.setter
    def vertices(self, values: ArrayLike) -> None:
        given = _native.vectors("vertices", values)
        _set_vertices(self, given.ctypes, len(given))

    @property
    def pose(self) -> Pose:
        """The position and the rotation that were last set."""
        position, rotation = Vec3(), Quat()
        _get_pose(self, ctypes.byref(position), ctypes.byref(rotation))
        return Pose(position.unpack(), (rotation.x, rotation.y, rotation.z, rotation.w))

    @property
    def velocity(self) -> Velocity:
        """The linear and the angular velocity that were last set."""
        linear, angular = Vec3(), Vec3()
        _get_velocity(self, ctypes.byref(linear), ctypes.byref(angular))
        return Velocity(linear.unpack(), angular.unpack())

    @property
    def bounds(self) -> Bounds:
        """A box in the world that holds the shape; infinite for a half-space."""
        box = _native.Box()
        _get_bounds(self, ctypes.byref(box))
        return box.unpack()

    def distances(self, points: ArrayLike) -> Floats:
        """Return each point's signed distance, negative inside."""
        return self._measure(points, with_normals=False)

    def normals(self, points: ArrayLike) -> Floats:
        """Return the unit direction out of the solid at each point."""
        return self._measure(points, with_normals=True)

    def _measure(self, points: ArrayLike, *, with_normals: bool) -> Floats:
        given = _native.vectors("points", points)
        distances = np.empty(len(given), np.float32)
        result = np.empty_like(given) if with_normals else distances
        normals = result.ctypes if with_normals else None
        _get_distances(self, given.ctypes, len(given), distances.ctypes, normals)
        result.flags.writeable = False
        return result

    def _describe(self) -> str:
        return f"<Shape bounds={_fields.as_written(self.bounds)}>"
