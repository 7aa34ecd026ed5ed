"""Sewn panels are the same cloth as the whole piece. Here the caller brings the seams together."""

import numpy as np
import pytest
from garments import FRAME, drawn_surface, mesh_of, panels, run, split
from numpy.testing import assert_allclose, assert_array_equal

import fluidfx as fx


def closed_panels(**settings):
    """Return the panels side by side, 2 mm apart and sewn, though they were cut 1 m apart."""
    mesh, pairs = panels(1)
    cloth = fx.Cloth(mesh, **settings)
    cloth.positions = panels(0.002)[0].vertices
    cloth.sew(pairs)
    return cloth, pairs


@pytest.mark.parametrize("seed", range(8))
def test_scattered_panels_get_the_masses_and_lengths_of_the_whole(seed):
    rng = np.random.default_rng(seed)
    vertices, faces = drawn_surface(rng)
    together, islands, sources = split(rng, vertices, faces, islands=2)
    is_second = np.r_[False, sources[1:] == sources[:-1]]
    piece = np.zeros(len(together), int)
    for _ in faces:  # Spreads the mark over the island.
        piece[is_second] = 1
        piece[islands] = np.maximum.reduce(piece[islands], axis=1, keepdims=True)
    whole = fx.Cloth(mesh_of(vertices, faces))
    cloth = fx.Cloth(mesh_of(together + piece[:, None] * (7, 0, 0), islands), weld=False)
    cloth.positions = together
    cloth.sew(np.column_stack([np.searchsorted(sources, sources), np.arange(len(sources))]))
    assert cloth.stats.stitches == is_second.sum()
    cloth.step(0)
    assert cloth.stats.stitches == 0
    assert_allclose(np.bincount(sources, cloth.masses), whole.masses, rtol=1e-3)
    assert cloth.stats.max_strain < 1e-3
    assert_array_equal(cloth.positions, together)


def test_a_seam_bends_as_the_fabric_does():
    stiff = {"bend_stiffness": 0.1, "air_density": 50}
    whole, (sewn, _) = fx.Cloth(panels(0)[0], **stiff), closed_panels(**stiff)
    for cloth in whole, sewn:
        cloth.pin(np.flatnonzero(cloth.positions[:, 0] < 0.06))
    droop = run(whole, 60)[:, 1]
    assert -0.3 < droop.min() < -0.02
    assert_allclose(run(sewn, 60)[:, 1], droop, atol=0.03 * -droop.min())


def test_a_seam_that_is_sewn_at_an_angle_opens_flat():
    mesh, pairs = panels(0)
    corner = mesh.vertices.copy()
    corner[36:, :2] = np.column_stack([0.25 + 0 * corner[36:, 0], corner[36:, 0] - 0.25])
    settings = {"gravity": (0, 0, 0), "bend_stiffness": 0.01, "air_density": 20}
    cloth = fx.Cloth(fx.Mesh(corner, mesh.triangles), weld=False, **settings)
    cloth.sew(pairs)
    widest = max(np.linalg.norm(np.subtract(*run(cloth, 5)[[0, 41]])) for _ in range(30))
    assert widest == pytest.approx(0.5, rel=0.01)


def test_welding_keeps_momentum_forces_and_pins():
    cloth, pairs = closed_panels(gravity=(0, 0, 0))
    rng = np.random.default_rng(1)
    cloth.velocities = rng.normal(size=(72, 3))
    momentum, center = cloth.masses @ cloth.velocities, cloth.masses @ cloth.positions
    cloth.forces = forces = rng.normal(size=(72, 3)).astype(np.float32) * 1e-3
    cloth.step(0)
    assert_array_equal(*cloth.positions[pairs.T])
    assert_allclose(cloth.masses @ cloth.positions, center, atol=1e-8)
    cloth.step(FRAME)
    assert_allclose(cloth.masses @ cloth.velocities, momentum + FRAME * forces.sum(0), atol=1e-6)

    cloth, pairs = closed_panels()
    cloth.pin(pairs[2:3, 1])
    cloth.move_pins(pairs[2:3, 1], [(0.25, 0.05, 0.1)], 0.1)
    assert_allclose(run(cloth, 7)[pairs[2]], [(0.25, 0.05, 0.1)] * 2, atol=1e-7)
    assert_array_equal(cloth.pins, pairs[2])


def test_stitches_between_pins_hold_up_no_others():
    cloth, _ = closed_panels()
    far = np.column_stack([np.arange(0, 24), np.arange(71, 47, -1)])
    cloth.pin(far.ravel())
    cloth.sew(far[far[:, 0] % 6 < 3])
    cloth.step(FRAME)
    assert cloth.stats.stitches == 12


def test_a_grid_rolls_into_a_tube():
    flat = fx.Mesh.grid((0, 0, 0), (0.5, 0, 0), (0, 0.2, 0), 17, 6)
    cloth, (x, y, _) = fx.Cloth(flat, gravity=(0, 0, 0)), flat.vertices.T
    radius, mass = 0.5 / 32 / np.sin(np.pi / 16), cloth.masses.sum()
    ring = radius * np.exp(4j * np.pi * x)
    cloth.positions = tube = np.column_stack([ring.real, y, ring.imag])
    rim = np.arange(0, 102, 17)
    cloth.sew(np.column_stack([rim, rim + 16]))
    assert_allclose(run(cloth, 30), tube, atol=0.002)
    assert cloth.masses.sum() == pytest.approx(mass, rel=1e-5)


def test_bad_pairs_sew_nothing():
    mesh, _ = panels(1)
    cloth = fx.Cloth(fx.Mesh([*mesh.vertices, (5, 5, 5)], mesh.triangles))
    for pairs, words in (
        ([(0, 1), (2, 73)], r"vertex_pairs\[3\] is 73"),
        ([(0, 1), (72, 2)], "no triangle uses"),
        ([0, 1, 2], r"must be \(n, 2\)"),
    ):
        with pytest.raises(fx.Error, match=words):
            cloth.sew(pairs)
    cloth.sew([])
    cloth.sew([(3, 3)])
    assert cloth.stats.stitches == 0
