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


def test_a_load_is_read_back_and_needs_a_mass() -> None:
    ball = fx.Shape.sphere((0, 0, 0), 0.1)
    with pytest.raises(fx.Error, match="set its mass first"):
        ball.set_load((0, 1, 0), (0, 0, 0))
    ball.set_mass(1)
    ball.set_load((0, 1, 0), (2, 0, 0))
    assert ball.load == ((0, 1, 0), (2, 0, 0))


@pytest.mark.parametrize("solver_type", [None, fx.Flip, fx.Sph])
def test_a_moved_ball_is_caught_by_a_hammock_and_gains_no_height(solver_type) -> None:
    cloth = fx.Cloth(fx.Mesh.grid((0, 0.5, 0), (0.4, 0, 0), (0, 0, 0.4), 11, 11))
    cloth.pin([0, 10, 110, 120])
    ball = fx.Shape.sphere((0, 0, 0), 0.08)
    ball.set_mass(0.2)
    ball.set_pose((0.2, 0.59, 0.2))
    water, coupling = fx.Particles(spacing=0.04), fx.Coupling()
    water.fill(fx.Shape.box((0, 0, 0), (0.4, 0.08, 0.4)))
    coupling.add_cloth(cloth)
    owner = solver_type(domain=((0, 0, 0), (0.4, 1, 0.4))) if solver_type else cloth
    owner.add_collider(ball)
    heights = []
    for _ in range(120):
        if solver_type:
            coupling.step(owner, water, 1 / 60)
        else:
            cloth.step(1 / 60)
        owner.move_bodies()
        heights.append(ball.pose.position[1])
    assert 0.42 < min(heights) < 0.52  # The cloth sags, and catches it.
    assert 0.48 < max(heights[60:]) < 0.59


@pytest.mark.parametrize("solver_type", [fx.Flip, fx.Sph])
def test_a_checkpoint_between_a_step_and_its_move_resumes_to_the_bit(solver_type, tmp_path) -> None:
    water = fx.Particles(spacing=0.02, dimensions=2)
    water.fill(fx.Shape.box((0, 0, -1), (0.4, 0.2, 1)))
    solver, stone = solver_type(domain=((0, 0, 0), (0.4, 1, 1))), fx.Shape.sphere((0, 0, 0), 0.06)
    stone.set_mass(1)
    stone.set_pose((0.2, 0.06, 0))
    solver.add_collider(stone)
    shot = {"solver": solver, "stone": stone, "water": water}

    def play():
        for _ in range(8):
            solver.move_bodies()
            stone.set_load((5, 0, 0), (0, 0, 0))
            solver.step(water, 1 / 60)
        return stone.pose, stone.velocity, water.positions.tobytes()

    before = play()
    fx.save(tmp_path / "shot.ffx", shot)
    after = play()
    fx.restore(tmp_path / "shot.ffx", shot)
    assert play() == after
    assert after[0].position[0] > before[0].position[0]


def test_a_checkpoint_keeps_what_a_body_that_leaves_the_floor_has_yet_to_get(tmp_path) -> None:
    water = fx.Particles(spacing=0.02, dimensions=2)
    water.fill(fx.Shape.box((0, 0, -1), (0.5, 0.24, 1)))
    solver = fx.Sph(domain=((0, 0, 0), (0.5, 1, 1)))
    slab = fx.Shape.box((-0.12, -0.04, -1), (0.12, 0.04, 1))
    slab.set_mass(0.01)
    slab.set_pose((0.25, 0.04, 0))
    solver.add_collider(slab)
    shot = {"solver": solver, "slab": slab, "water": water}
    highest = 0.0
    for _ in range(24):
        for act in (lambda: solver.step(water, 1 / 24), solver.move_bodies):
            fx.save(tmp_path / "shot.ffx", shot)
            act()
            after = slab.pose, slab.velocity, water.positions.tobytes()
            fx.restore(tmp_path / "shot.ffx", shot)
            act()
            assert (slab.pose, slab.velocity, water.positions.tobytes()) == after
        highest = max(highest, slab.pose.position[1])
    assert highest > 0.05
