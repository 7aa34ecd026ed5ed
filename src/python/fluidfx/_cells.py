"""Turns meshio's cells into the polygons of a surface."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import error_for

# The faces of each kind of cell in meshio's numbering, wound outwards. A cell of higher order, such
# as "tetra10", lists its corners first.
_FACES: dict[str, list[tuple[int, ...]]] = {
    "triangle": [(0, 1, 2)],
    "quad": [(0, 1, 2, 3)],
    "pixel": [(0, 1, 3, 2)],
    "tetra": [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)],
    "pyramid": [(0, 3, 2, 1), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)],
    "wedge": [(0, 2, 1), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)],
    "hexahedron": [
        (0, 3, 2, 1),
        (4, 5, 6, 7),
        (0, 1, 5, 4),
        (1, 2, 6, 5),
        (2, 3, 7, 6),
        (3, 0, 4, 7),
    ],
}


def _faces(path: str, block: Any) -> list[NDArray[Any]]:
    kind = block.type.rstrip("0123456789")
    if kind == "polygon":
        return [block.data]
    if kind not in _FACES:
        raise error_for(
            "unsupported",
            f'"{path}" has cells of the kind {block.type}; export its surface as polygons',
        )
    return [block.data[:, face] for face in _FACES[kind]]


def _unshared(faces: list[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    for size in {rows.shape[1] for rows in faces}:
        alike = np.concatenate([rows for rows in faces if rows.shape[1] == size])
        _, first, uses = np.unique(np.sort(alike), axis=0, return_index=True, return_counts=True)
        yield alike[first[uses == 1]]


def surface(path: str, cells: list[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the corners and sizes of the volume cells' boundary, or else of the flat cells."""
    dimension = max((block.dim for block in cells if len(block) and block.dim > 1), default=None)
    blocks = [block for block in cells if len(block) and block.dim == dimension]
    faces = [rows for block in blocks for rows in _faces(path, block)]
    if dimension == 3:
        faces = list(_unshared(faces))
    none = np.empty(0, np.int64)
    corners = np.concatenate([none, *(rows.astype(np.int64).ravel() for rows in faces)])
    return corners, np.concatenate([none, *(np.full(len(rows), rows.shape[1]) for rows in faces)])
