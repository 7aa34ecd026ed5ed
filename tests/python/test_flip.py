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
