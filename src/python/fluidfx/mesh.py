"""Triangle meshes, for colliders, cloth, a liquid's surface and the preview."""

import ctypes
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _cells, _files, _native
from ._errors import ArgumentError, error_for
from ._native import POINTER, SIZE, TEXT, Bounds, FilePath, Floats, Vec3, fallible, vec3
from ._points import Attributed
from .context import Context

_create = fallible("ffx_mesh_create", POINTER, POINTER, SIZE, POINTER, SIZE, POINTER)
_create_grid = fallible("ffx_mesh_create_grid", POINTER, Vec3, Vec3, Vec3, SIZE, SIZE, POINTER)
_create_polygons = fallible("ffx_mesh_create_polygons", POINTER, *(POINTER, SIZE) * 3, POINTER)
_write = fallible("ffx_mesh_write", POINTER, TEXT)
_read_vertices = fallible("ffx_mesh_read_vertices", POINTER, TEXT, POINTER)
_read = fallible("ffx_mesh_read", POINTER, TEXT, POINTER)
_vertex_count = _native.query("ffx_mesh_vertex_count", SIZE, POINTER)
_triangle_count = _native.query("ffx_mesh_triangle_count", SIZE, POINTER)
_get_bounds = fallible("ffx_mesh_get_bounds", POINTER, POINTER)
_get_vertices = fallible("ffx_mesh_get_vertices", POINTER, POINTER, SIZE)
_get_triangles = fallible("ffx_mesh_get_triangles", POINTER, POINTER, SIZE)
_get_normals = fallible("ffx_mesh_get_normals", POINTER, POINTER, SIZE)
_set_normals = fallible("ffx_mesh_set_normals", POINTER, POINTER, SIZE)
_get_velocities = fallible("ffx_mesh_get_velocities", POINTER, POINTER, SIZE)
_set_velocities = fallible("ffx_mesh_set_velocities", POINTER, POINTER, SIZE)


class Mesh(Attributed, prefix="ffx_mesh"):
    """Vertices, and triangles of three indices each. Those never change; what they carry may."""

    def __init__(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        normals: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        *,
        context: Context | None = None,
    ) -> None:
        points = _native.vectors("vertices", vertices)
        corners = _native.integers("triangles", triangles, np.uint32)
        if corners.shape != (0,) and corners.shape[1:] != (3,):
            raise ArgumentError(f"triangles has the shape {corners.shape} but must be (n, 3)")
        self._create(
            context, _create, context, points.ctypes, len(points), corners.ctypes, len(corners)
        )
        if normals is not None:
            self.normals = normals
        if velocities is not None:
            self.velocities = velocities

    @classmethod
    def grid(
        cls,
        origin: ArrayLike,
        u: ArrayLike,
        v: ArrayLike,
        columns: int,
        rows: int,
        *,
        context: Context | None = None,
    ) -> "Mesh":
        """Make a sheet over the edges `u` and `v`. Column i of row j is vertex j * columns + i."""
        frame = vec3("origin", origin), vec3("u", u), vec3("v", v)
        counts = _native.integer("columns", columns), _native.integer("rows", rows)
        return cls._made_by(context, _create_grid, context, *frame, *counts)

    @classmethod
    def polygons(
        cls,
        vertices: ArrayLike,
        corners: ArrayLike,
        sizes: ArrayLike,
        *,
        context: Context | None = None,
    ) -> "Mesh":
        """Cut polygons into triangles. `sizes` says how many of the `corners` each one takes."""
        points = _native.vectors("vertices", vertices)
        indices = _native.integers("corners", corners, np.uint32)
        counts = _native.integers("sizes", sizes, np.uint32)
        arrays = (
            points.ctypes,
            len(points),
            indices.ctypes,
            indices.size,
            counts.ctypes,
            counts.size,
        )
        return cls._made_by(context, _create_polygons, context, *arrays)

    @classmethod
    def read(
        cls, path: FilePath, *, fields: Iterable[str] | None = None, context: Context | None = None
    ) -> "Mesh":
        """Read a Wavefront OBJ file, or with meshio any other that it reads.

        Point data become normals, velocities and attributes: all, or those that `fields` names.
        """
        if _files.is_obj(path):
            mesh = cls._made_by(context, _read, context, _native.path(path))
            _files.Content(str(path), mesh.vertices).keep_only(fields)
            return mesh
        file = _files.load(path)
        file.keep_only(fields)
        corners, sizes = _cells.surface(file.path, file.cells)
        if not len(sizes) and (file.settings or not file.is_ours):
            raise error_for(
                "format",
                f'"{file.path}" has {len(file.points)} points and no faces; '
                "export polygons, or use Particles.read",
            )
        with file.blamed():
            mesh = cls.polygons(file.points, corners, sizes, context=context)
            if (normals := file.take_vectors(_files.NORMAL)) is not None:
                mesh.normals = normals
            if (velocities := file.take_vectors(_files.VELOCITY)) is not None:
                mesh.velocities = velocities
            file.attach_rest(mesh)
        return mesh

    @classmethod
    def _read_vertices(cls, path: FilePath) -> Floats:
        return cls._made_by(None, _read_vertices, None, _native.path(path)).vertices

    def write(self, path: FilePath) -> None:
        """Write a .vtk, .ply or .obj file, whole or not at all."""
        _write(self, _native.path(path))

    @property
    def vertex_count(self) -> int:
        """The length of `vertices`, without their copy."""
        return int(_vertex_count(self))

    @property
    def triangle_count(self) -> int:
        """The length of `triangles`, without their copy."""
        return int(_triangle_count(self))

    @property
    def vertices(self) -> Floats:
        """A read-only (n, 3) copy, in metres."""
        return _native.copy_out(_get_vertices, self, (_vertex_count(self), 3))

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """A read-only (n, 3) copy of the indices, counter-clockwise as seen from outside."""
        return _native.copy_out(_get_triangles, self, (_triangle_count(self), 3), np.uint32)

    @property
    def normals(self) -> Floats:
        """A read-only (n, 3) copy; area-weighted if none were given. Assign to write."""
        return _native.copy_out(_get_normals, self, (_vertex_count(self), 3))

    @normals.setter
    def normals(self, values: ArrayLike) -> None:
        array = _native.vectors("normals", values)
        _set_normals(self, array.ctypes, len(array))

    @property
    def velocities(self) -> Floats:
        """A read-only (n, 3) copy, in m/s; 0 if none were given. Assign to write."""
        return _native.copy_out(_get_velocities, self, (_vertex_count(self), 3))

    @velocities.setter
    def velocities(self, values: ArrayLike) -> None:
        array = _native.vectors("velocities", values)
        _set_velocities(self, array.ctypes, len(array))

    @property
    def bounds(self) -> Bounds:
        """The lower and the upper corner of the box round the vertices."""
        box = _native.Box()
        _get_bounds(self, ctypes.byref(box))
        return box.unpack()

    def _point_count(self) -> int:
        return self.vertex_count

    def _describe(self) -> str:
        return f"<Mesh of {_vertex_count(self)} vertices and {_triangle_count(self)} triangles>"
