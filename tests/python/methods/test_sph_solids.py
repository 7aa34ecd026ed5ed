"""Colliders in SPH and the loads on them, through Python. The scenes are 2D, to be quick."""

import numpy as np
import pytest

import fluidfx as fx

SPACING, G, DT = 0.02, 9.81, 1 / 60
METHODS = ("dfsph", "wcsph", "muller")


def block(lower, upper):
    water = fx.Particles(spacing=SPACING, dimensions=2)
    water.fill(fx.Shape.box(lower, upper))
    return water


def mass_of(area):
    """Of water, as a slab one spacing thick."""
    return 1000 * area * SPACING


@pytest.mark.parametrize("method", METHODS)
def test_a_shell_cup_carries_its_water_at_the_centroid(method):
    outline = [(0.4, 0.6), (0.4, 0.2), (0.6, 0.2), (0.6, 0.6)]
    vertices = [(x, y, z) for x, y in outline for z in (-1, 1)]
    triangles = [(i, i + 1, i + 2) for i in range(6)]
    cup = fx.Shape.mesh(fx.Mesh(vertices, triangles), shell=True)
    water = block((0.4, 0.2, 0), (0.6, 0.4, 0))
    sph = fx.Sph(domain=((0, 0, 0), (1, 1, 0)), method=method)
    sph.add_collider(cup)
    sph.step(water, 1)
    sph.step(water, 0.5)
    force, torque = sph.collider_force(cup)
    weight = G * mass_of(0.2 * 0.2)
    np.testing.assert_allclose(force, (0, -weight, 0), atol=0.02 * weight)
    np.testing.assert_allclose(torque, (0, 0, -0.5 * weight), atol=0.01 * weight)
    assert water.positions[:, 1].min() > 0.2

    sph.remove_collider(cup)
    sph.step(water, 0.5)
    assert water.positions[:, 1].mean() < 0.2


@pytest.mark.parametrize("method", METHODS)
def test_a_light_raft_floats_at_its_draught(method):
    water = block((0, 0, 0), (0.8, 0.2, 0))
    raft = fx.Shape.box((-0.18, -0.1, -0.1), (0.18, 0.1, 0.1))
    draught = 0.04
    mass = mass_of(0.36 * draught)
    raft.set_mass(mass, (0, 0, 0), 1e6 * np.eye(3))  # It stays level.
    sph = fx.Sph(domain=((0, 0, 0), (0.8, 0.8, 0)), method=method)
    sph.add_collider(raft)
    position, velocity, keel = np.array([0.4, 0.3, 0]), np.zeros(3), []
    for _ in range(300):
        raft.set_pose(position)
        raft.set_velocity(velocity)
        sph.step(water, DT)
        force, _ = sph.collider_force(raft)
        velocity += DT * (np.array(force) / mass + sph.gravity)
        position += DT * velocity
        keel.append(position[1] - 0.1)
    level = 0.2 + 0.36 * draught / 0.8
    assert level - np.mean(keel[-120:]) == pytest.approx(draught, abs=SPACING / 4)
