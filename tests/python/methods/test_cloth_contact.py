"""Cloth against shapes and other cloth."""

import numpy as np
import pytest

import fluidfx as fx

FLOOR = ((-1, -1, -1), (2, 0, 2))


def sheet(height, **settings):
    mesh = fx.Mesh.grid((0, height, 0), (0.5, 0, 0), (0, 0, 0.5), 8, 8)
    return fx.Cloth(mesh, thickness=0.01, **settings)


def test_contact_settings():
    cloth = sheet(0, friction=0.5)
    assert cloth.self_collision
    cloth.self_collision = False
    assert (cloth.self_collision, cloth.friction) == (False, 0.5)
    with pytest.raises(fx.Error, match="layer_friction"):
        cloth.layer_friction = -1


def test_a_collider_carries_the_cloth():
    cloth, floor = sheet(0.05), fx.Shape.box(*FLOOR)
    cloth.add_collider(floor)
    cloth.step(0.3)
    cloth.step(0.1)
    force, _ = cloth.collider_force(floor)
    assert force[1] == pytest.approx(-9.81 * cloth.masses.sum(), rel=1e-3)
    cloth.remove_collider(floor)
    with pytest.raises(fx.Error, match="not a collider"):
        cloth.collider_force(floor)


def test_the_cloths_of_a_coupling_stack():
    lower, upper, floor = sheet(0.02), sheet(0.1), fx.Shape.box(*FLOOR)
    lower.add_collider(floor)
    coupling = fx.Coupling()
    coupling.add_cloth(lower)
    coupling.add_cloth(upper)
    coupling.step_cloth(0.4)
    coupling.step_cloth(0.1)
    assert coupling.stats.advanced == upper.stats.advanced == 0.1
    np.testing.assert_allclose(upper.positions[:, 1], 0.02, atol=5e-4)
    force, _ = lower.collider_force(floor)
    assert force[1] == pytest.approx(-2 * 9.81 * lower.masses.sum(), rel=0.01)
