"""Shells, deforming meshes, friction and mass."""

import numpy as np
import pytest

import fluidfx as fx


def sheet() -> fx.Shape:
    return fx.Shape.mesh(fx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 1, 0), 3, 3), shell=True)


def test_a_shell_has_two_sides_and_deforms() -> None:
    shape, points = sheet(), [(0.4, 0.5, -0.02), (0.4, 0.5, 0.03)]
    np.testing.assert_allclose(shape.distances(points), (0.02, 0.03), atol=1e-6)
    np.testing.assert_allclose(shape.normals(points)[:, 2], (-1, 1), atol=1e-6)
    shape.vertices = shape.vertices + np.array((0, 0, 1), np.float32)
    np.testing.assert_allclose(shape.distances(points), (1.02, 0.97), atol=1e-6)


def test_uniform_shapes_have_the_textbook_moments() -> None:
    shape = sheet()
    shape.set_mass(12)
    mass, center, inertia = shape.mass, shape.center_of_mass, shape.inertia
    assert (mass, center) == (12, (0.5, 0.5, 0))
    np.testing.assert_allclose(inertia, np.diag((1, 1, 2)), atol=1e-5)
    volume, _, inertia = fx.Shape.sphere((1, 2, 3), 1).moments
    assert volume == pytest.approx(4 * np.pi / 3)
    np.testing.assert_allclose(inertia, 0.4 * np.eye(3), atol=1e-6)
    inertia = fx.Shape.cylinder((0, 0, 0), (0, 3, 0), 2).moments[2]
    np.testing.assert_allclose(inertia, np.diag((1.75, 2, 1.75)), atol=1e-6)


def test_what_cannot_be_done_is_refused() -> None:
    particles = fx.Particles(spacing=0.1)
    with pytest.raises(fx.Error, match="no inside"):
        particles.fill(sheet())
    with pytest.raises(fx.Error, match="no inside"):
        particles.remove_inside(sheet())
