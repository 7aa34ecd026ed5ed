"""Skins, attachments and stitches through whole steps, as a program for a character uses them."""

import numpy as np
import pytest
from garments import FRAME, mesh_of, panels, quads_of, run
from numpy.testing import assert_allclose, assert_array_equal

import fluidfx as fx


def test_a_skin_bounds_each_vertex_and_lets_go():
    mesh, pairs = panels(0)
    cloth, rest = fx.Cloth(mesh), mesh.vertices
    slack = np.where(rest[:, 0] < 0.01, 0, np.inf)
    slack[pairs[:, 1]] = 0.05  # On the later copy of each welded vertex.
    for frame in range(30):
        targets = np.add(rest, (0, 0, 0.02 * frame))
        cloth.set_skin(targets, slack)
        distances = np.linalg.norm(run(cloth, 1) - targets, axis=1)
        assert (distances < slack + 1e-3).all()
    assert distances[pairs].min() > 0.03
    assert distances.max() > 0.2
    cloth.set_skin(None)
    assert run(cloth, 30)[:, 1].max() < -0.5


def test_attached_vertices_follow_a_surface_until_they_are_released():
    rail = fx.Mesh.grid((-0.1, 0.02, -0.1), (0.12, 0, 0), (0, 0, 0.45), 2, 4)
    cloth, body = fx.Cloth(panels(0)[0]), fx.Shape.mesh(rail, shell=True)
    held = np.arange(0, 36, 6)
    start = cloth.positions[held]
    cloth.attach(held, body)
    for frame in range(30):
        sine, cosine = np.sin(0.02 * frame), np.cos(0.02 * frame)
        turn = np.array([(cosine, 0, sine), (0, 1, 0), (-sine, 0, cosine)])
        body.vertices = rail.vertices @ turn
        body.set_pose((0, 0.005 * frame, 0))
        assert_allclose(run(cloth, 1)[held], start @ turn + body.pose[0], atol=1e-3)
    cloth.unpin(held[1:])
    assert run(cloth, 30)[held[-1], 1] < cloth.positions[held[0], 1] - 0.1
    cloth.remove_collider(body)
    assert run(cloth, 30)[:, 1].max() < -0.5


def test_a_body_hangs_from_the_cloth_that_it_is_attached_to():
    cloth = fx.Cloth(fx.Mesh.grid((0, 0, 0), (0.2, 0, 0), (0, -0.3, 0), 5, 7), air_density=1.2)
    weight = fx.Shape.box((0, -0.36, -0.02), (0.2, -0.32, 0.02))
    weight.set_mass(0.1)
    cloth.pin(range(5))
    cloth.attach(range(30, 35), weight)
    loads = []
    for _ in range(90):
        cloth.step(FRAME)
        cloth.move_bodies()
        loads.append((cloth.collider_force(weight)[0][1], -cloth.pin_force[1]))
    expected = 9.81 * np.array([0.1, 0.1 + cloth.masses.sum()])
    assert_allclose(np.mean(loads[30:], axis=0), expected, rtol=0.02)
    assert abs(weight.pose[0][1]) < 0.005


@pytest.mark.parametrize("gap", [0.05, 0.4])
def test_stitches_close_in_the_time_that_their_speed_gives(gap):
    mesh, pairs = panels(gap)
    cloth = fx.Cloth(mesh, gravity=(0, 0, 0))
    cloth.sew(pairs)
    frames = 0
    while cloth.stats.stitches > 0 and frames < 60:
        cloth.step(FRAME)
        frames += 1
        assert cloth.stats.max_speed < 1.5
    assert 0.5 * gap < frames * FRAME < gap + 3 * FRAME  # The panels may spring after the seam.
    assert_array_equal(*run(cloth, 10)[pairs.T])
    assert_allclose(cloth.masses @ cloth.velocities, 0, atol=1e-5)


@pytest.mark.parametrize("solver", [fx.Sph, fx.Flip])
def test_a_pouch_that_is_sewn_from_two_panels_holds_water(solver):
    side, middle = 11, np.array([0.25, 0.45, 0.25])
    down, across = np.mgrid[:side, :side].reshape(2, -1) / (side - 1)
    front = np.column_stack([0.3 * across - 0.15, -0.25 * down, 0.07 + 0 * down])
    faces, count = quads_of(side, side), side * side
    mesh = mesh_of(np.vstack([front, front * (1, 1, -1)]) + middle, [*faces, *(faces + count)])
    pouch, coupling = fx.Cloth(mesh), fx.Coupling()
    coupling.add_cloth(pouch)
    seam = np.flatnonzero((across % 1 == 0) | (down == 1))
    pouch.pin([4, 5, 6, count + 4, count + 5, count + 6])
    pouch.sew(np.column_stack([seam, seam + count]))
    water, liquid = fx.Particles(spacing=0.015), solver(domain=((0, 0, 0), (0.5, 0.6, 0.5)))
    tap = fx.Emitter(position=middle, velocity=(0, -0.5, 0), radius=0.025)
    for frame in range(75):
        if 20 <= frame < 45:
            tap.step(water, FRAME)
        coupling.step(liquid, water, FRAME)
    assert pouch.stats.stitches == 0
    assert len(water) > 80
    assert water.positions[:, 1].min() > pouch.positions[:, 1].min() > 0.1


def test_a_seam_that_would_collapse_an_edge_is_refused():
    cloth = fx.Cloth(fx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), 5, 5))
    cloth.sew([(0, 24)])
    with pytest.raises(fx.ArgumentError, match="vertices 0 and 1 together, but they share an edge"):
        cloth.sew([(1, 24)])
    assert cloth.stats.stitches == 1


@pytest.mark.parametrize(
    ("mass", "radius", "aside"), [(2, 0.04, 0), (5, 0.05, 0.02), (8, 0.04, 0.01)]
)
def test_a_heavy_ball_leaves_a_sewn_bag_no_faster_than_it_came(mass, radius, aside):
    side = fx.Mesh.grid((-0.15, 1, 0.07), (0.3, 0, 0), (0, -0.3, 0), 11, 11)
    vertices = np.vstack([side.vertices, side.vertices * (1, 1, -1)])
    bag = fx.Cloth(fx.Mesh(vertices, np.vstack([side.triangles, side.triangles[:, ::-1] + 121])))
    bag.attach([3, 7, 124, 128], fx.Shape.sphere((0, 1.2, 0), 0.03))
    seam = np.flatnonzero((abs(side.vertices[:, 0]) > 0.14) | (side.vertices[:, 1] < 0.71))
    bag.sew(np.column_stack([seam, seam + 121]))
    for _ in range(30):
        bag.step(1 / 60)
    ball = fx.Shape.sphere((0, 0, 0), radius)
    ball.set_mass(mass)
    ball.set_pose((aside, 1, 0))
    bag.add_collider(ball)
    for _ in range(20):
        bag.step(1 / 60)
        bag.move_bodies()
        height, velocity = ball.pose[0][1], np.array(ball.velocity[0])
        assert 0.65 < height + velocity @ velocity / (2 * 9.81) < 1.005
        assert bag.stats.max_strain < 0.25  # The ball is up to 200 times as heavy as the bag.
