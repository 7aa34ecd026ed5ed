"""Meshes as exporters write them, for the tests of welding and sewing."""

import numpy as np

import fluidfx as fx

FRAME = 1 / 60


def quads_of(columns, rows):
    here = np.arange(columns * rows).reshape(rows, columns)[:-1, :-1].ravel()
    return np.column_stack([here, here + 1, here + columns + 1, here + columns])


def mesh_of(vertices, faces):
    faces = np.asarray(faces)
    return fx.Mesh.polygons(vertices, faces.ravel(), [faces.shape[1]] * len(faces))


def drawn_surface(rng):
    """Return a sheet or a tube of some size and place, in quads or in triangles."""
    columns, rows = rng.integers(5, 9, 2)
    v, u = np.mgrid[:rows, :columns].reshape(2, -1) + rng.uniform(-0.2, 0.2, (2, rows * columns))
    turn = rng.choice([0.01, 0.7])  # Radians from one column to the next.
    points = np.column_stack([np.sin(turn * u) / turn, np.cos(turn * u) / turn - 1 / turn, v])
    vertices = (points * rng.choice([0.02, 0.1, 0.5]) + rng.uniform(-1, 1, 3)).astype(np.float32)
    faces = quads_of(columns, rows)
    if rng.random() < 0.5:
        faces = faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return vertices, faces


def split(rng, vertices, faces, islands=3):
    """Give each island of faces its own vertices. Return those, the faces, and their sources."""
    island = rng.integers(0, islands, len(faces))
    keys, corners = np.unique(faces * islands + island[:, None], return_inverse=True)
    sources = keys // islands
    return vertices[sources], corners.reshape(faces.shape), sources


def panels(gap, side=6, size=0.25):
    """Return two flat panels that lie `gap` apart along x, and the pairs of their facing rims."""
    z, x = np.mgrid[:side, :side].reshape(2, -1) * size / (side - 1)
    left, count = np.column_stack([x, 0 * x, z]), side * side
    vertices = np.vstack([left, np.add(left, (size + gap, 0, 0))])
    faces = np.vstack([quads_of(side, side), quads_of(side, side) + count])
    rim = np.arange(0, count, side)
    return mesh_of(vertices, faces), np.column_stack([rim + side - 1, rim + count])


def run(cloth, frames):
    for _ in range(frames):
        cloth.step(FRAME)
    return cloth.positions
