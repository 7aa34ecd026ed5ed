import numpy as np
import pytest

import fluidfx as fx

TANK = ((0, 0, 0), (1, 1, 0.4))


def pool(depth=0.32):
    water = fx.Particles(spacing=0.04)
    water.fill(fx.Shape.box((0, 0, 0), (1, depth, 0.4)))
    return water


@pytest.mark.parametrize("transfer", ["flip", "pic", "apic"])
def test_a_floor_carries_the_pool(transfer):
    water, floor = pool(), fx.Shape.half_space((0, 0.08, 0), (0, 1, 0))
    flip = fx.Flip(domain=TANK, transfer=transfer)
    flip.add_collider(floor)
    flip.step(water, 0.1)
    assert flip.stats.removed == 2 * 25 * 10
    assert flip.stats.converged and flip.stats.advanced == 0.1
    assert flip.stats.stage_times["pressure"] > 0
    force, torque = flip.collider_force(floor)
    weight = len(water) * 0.04**3 * 1000 * 9.81
    assert force[1] == pytest.approx(-weight, rel=0.01)
    assert torque[2] == pytest.approx(-0.5 * weight, rel=0.01)
    assert water.attribute_names == ()

    flip.remove_collider(floor)
    with pytest.raises(fx.Error, match="not a collider"):
        flip.collider_force(floor)


def test_settings_change_between_steps():
    water, flip = pool(), fx.Flip(domain=TANK)
    flip.gravity = (0, 0, 0)
    flip.configure(pressure_solver="gauss_seidel", max_substep=0.01)
    flip.step(water, 0.05)
    assert flip.stats.substeps == 5
    assert np.all(water.velocities == 0)


def test_bad_settings_are_named():
    with pytest.raises(fx.Error, match="domain"):
        fx.Flip()
    with pytest.raises(fx.Error, match="'flip', 'pic', 'apic'"):
        fx.Flip(domain=TANK, transfer="mpm")


def test_a_raft_that_the_caller_moves_floats_at_its_draught():
    water, flip = pool(), fx.Flip(domain=TANK)
    mass, dt = 250 * 0.4 * 0.2 * 0.4, 1 / 60
    raft = fx.Shape.box((-0.2, 0, -0.2), (0.2, 0.2, 0.2))
    raft.set_mass(mass, inertia=np.eye(3))
    flip.add_collider(raft)
    height, speed, heights = 0.32, 0.0, []
    for _ in range(300):
        raft.set_pose((0.5, height, 0.2))
        raft.set_velocity((0, speed, 0))
        flip.step(water, dt)
        speed += dt * (flip.collider_force(raft)[0][1] / mass - 9.81)
        height += dt * speed
        heights.append(height)
    level = 0.32 + mass / 1000 / 0.4
    assert level - np.mean(heights[-120:]) == pytest.approx(0.05, abs=0.01)


def test_a_sheet_holds_back_a_dam():
    water = fx.Particles(spacing=0.04)
    water.fill(fx.Shape.box((0, 0, 0), (0.44, 0.4, 0.4)))
    sheet = fx.Mesh.grid((0.44, -1, -1), (0, 3, 0), (0, 0, 3), 2, 2)
    dam = fx.Shape.mesh(sheet, shell=True)
    flip = fx.Flip(domain=TANK, wall_friction=0.5)
    flip.add_collider(dam)
    flip.step(water, 1)
    assert water.positions[:, 0].max() < 0.44
    assert flip.collider_force(dam)[0][0] == pytest.approx(9810 * 0.4**2 / 2 * 0.4, rel=0.05)
