"""A mesh with repeated vertices and faces is the same cloth as the mesh without them."""

import numpy as np
import pytest
from garments import drawn_surface, mesh_of, panels, quads_of, run, split
from numpy.testing import assert_allclose, assert_array_equal

import fluidfx as fx

SEEDS = range(12)


def total_by(sources, values):
    sums = np.zeros((sources.max() + 1, *values.shape[1:]))
    np.add.at(sums, sources, values)
    return sums


@pytest.mark.parametrize("seed", SEEDS)
def test_split_seams_move_as_the_whole_mesh_does(seed):
    rng = np.random.default_rng(seed)
    vertices, faces = drawn_surface(rng)
    copies, islands, sources = split(rng, vertices, faces)
    if seed % 2:  # As in a text file.
        copies = copies + rng.uniform(-5e-7, 5e-7, copies.shape)
    whole, cloth = fx.Cloth(mesh_of(vertices, faces)), fx.Cloth(mesh_of(copies, islands))
    assert len(cloth) == len(copies) > len(whole)
    assert cloth.stats.springs == whole.stats.springs
    assert_allclose(total_by(sources, cloth.masses), whole.masses, rtol=1e-3)

    held = np.flatnonzero(np.bincount(sources) > 1)[:3]
    last_copies = np.searchsorted(sources, held, side="right") - 1
    forces = rng.normal(size=copies.shape) * cloth.masses[:, None]
    for each, pins, load in (whole, held, total_by(sources, forces)), (cloth, last_copies, forces):
        each.pin(pins)
        each.set_pin_velocities(pins, [(0, 0.1, 0)] * 3)
        each.forces = load
    assert_array_equal(cloth.pins, np.flatnonzero(np.isin(sources, held)))
    assert cloth.stats.pins == len(cloth.pins)
    assert_array_equal(cloth.forces, forces.astype(np.float32))
    assert_allclose(run(cloth, 6), run(whole, 6)[sources], atol=1e-3)
    first_copies = np.searchsorted(sources, sources)
    assert_array_equal(cloth.positions, cloth.positions[first_copies])
    assert_array_equal(cloth.velocities, cloth.velocities[first_copies])


@pytest.mark.parametrize("own_vertices", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_back_of_a_two_sided_mesh_adds_nothing(seed, own_vertices):
    vertices, faces = drawn_surface(np.random.default_rng(seed))
    back = faces[:, ::-1]  # That cuts a quad along its other diagonal.
    mesh = (
        mesh_of(np.vstack([vertices, vertices]), np.vstack([faces, back + len(vertices)]))
        if own_vertices
        else mesh_of(vertices, np.vstack([faces, back]))
    )
    front, cloth = fx.Cloth(mesh_of(vertices, faces)), fx.Cloth(mesh)
    assert cloth.masses.sum() == pytest.approx(front.masses.sum(), rel=1e-5)
    assert cloth.stats.springs == front.stats.springs
    assert_array_equal(cloth.mesh().triangles, mesh.triangles)
    for each in front, cloth:
        each.pin([0, 3])
    assert_allclose(run(cloth, 6)[: len(front)], run(front, 6), atol=1e-3)
    as_given = fx.Cloth(mesh, weld=False)
    assert as_given.masses.sum() == pytest.approx(2 * front.masses.sum(), rel=0.01)


def test_a_tetrahedron_is_no_two_sided_quad():
    corners = [(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]
    cloth = fx.Cloth(fx.Mesh(corners, [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)]))
    assert cloth.masses.sum() == pytest.approx(cloth.areal_density * 8 * np.sqrt(3))


@pytest.mark.parametrize("size", [0.01, 0.25, 20])
def test_layers_that_only_lie_close_stay_apart(size):
    z, x = np.mgrid[:6, :6].reshape(2, -1) * size / 5
    layer, faces = np.column_stack([x, 0 * x, z]), quads_of(6, 6)
    mesh = mesh_of(np.vstack([layer, np.add(layer, (0, 5e-5, 0))]), np.vstack([faces, faces + 36]))
    assert fx.Cloth(mesh).stats.springs == fx.Cloth(mesh, weld=False).stats.springs


def test_far_from_the_origin_rounding_is_no_gap():
    mesh, pairs = panels(0)
    vertices = mesh.vertices + np.float32(300)
    vertices[pairs[:, 1]] = np.nextafter(vertices[pairs[:, 1]], np.float32(400))
    cloth = fx.Cloth(fx.Mesh(vertices, mesh.triangles))
    assert_array_equal(*cloth.positions[pairs.T])


def test_a_weld_takes_the_mean_of_what_its_vertices_are_given():
    mesh, pairs = panels(0)
    cloth, lift = fx.Cloth(mesh), np.zeros((72, 3))
    lift[pairs[:, 1], 1] = 0.5
    cloth.positions, cloth.velocities = mesh.vertices + lift, lift
    assert_array_equal(cloth.positions[pairs, 1], 0.25)
    assert_array_equal(cloth.velocities[pairs, 1], 0.25)


def test_welding_is_chosen_once():
    mesh, pairs = panels(0)
    cloth = fx.Cloth(mesh, weld=False, self_collision=False)
    cloth.pin(range(36))
    assert (run(cloth, 10)[pairs[:, 1], 1] < -0.1).all()
    with pytest.raises(fx.Error, match="weld is 1 but the cloth was made with 0"):
        cloth.weld = True


def test_a_snapshot_keeps_attributes_and_quads_and_hides_seams():
    mesh, pairs = panels(0)
    uv = np.random.default_rng(0).random((72, 2), np.float32)
    mesh.set_attribute("uv", uv)
    cloth = fx.Cloth(mesh)
    mesh.set_attribute("uv", 0 * uv)
    cloth.pin([0, 30, 41, 71])
    positions, snapshot = run(cloth, 20), cloth.mesh()
    assert_array_equal(snapshot.vertices, positions)
    assert_array_equal(snapshot.triangles, mesh.triangles)
    assert_array_equal(snapshot.attribute("uv"), uv)
    assert_array_equal(*snapshot.normals[pairs.T])
    assert_allclose(np.linalg.norm(snapshot.normals, axis=1), 1, rtol=1e-6)
    assert fx.Cloth(snapshot).stats.springs == cloth.stats.springs
    grid = fx.Cloth(fx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), 4, 5))
    assert fx.Cloth(grid.mesh()).stats.springs == grid.stats.springs
