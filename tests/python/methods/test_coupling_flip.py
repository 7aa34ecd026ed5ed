"""FLIP with cloth, through Python."""

import numpy as np
import pytest

import fluidfx as fx

SHAFT = ((0, 0, 0), (0.4, 1, 0.4))


def test_a_hammock_carries_flip_water():
    water = fx.Particles(spacing=0.04)
    water.fill(fx.Shape.box((0, 0.52, 0), (0.4, 0.68, 0.4)))
    cloth = fx.Cloth(fx.Mesh.grid((0, 0.5, 0), (0.4, 0, 0), (0, 0, 0.4), 9, 9))
    grid = np.arange(81).reshape(9, 9)
    cloth.pin(np.r_[grid[0], grid[-1], grid[:, 0], grid[:, -1]])
    flip, coupling = fx.Flip(domain=SHAFT), fx.Coupling()
    coupling.add_cloth(cloth)
    coupling.step(flip, water, 2)
    coupling.step(flip, water, 1)

    assert water.positions[:, 1].min() > cloth.positions[:, 1].min()
    weight = 9.81 * (1000 * 0.04**3 * len(water) + cloth.masses.sum())
    assert -cloth.pin_force[1] == pytest.approx(weight, rel=0.03)
    stats = coupling.stats
    assert stats.advanced == 1
    assert stats.contact_substeps >= stats.substeps == flip.stats.substeps
    assert stats.samples == 0
    for stage in (*flip.stats.stage_times, "sides", "contact", "crossing", "cloth"):
        assert stats.stage_times[stage] > 0 or stage == "push_apart"
    assert stats.stage_times["neighbours"] == 0


@pytest.mark.parametrize("setting", [{"method": "ccd"}, {"sample_spacing": 0.01}])
def test_settings_that_flip_would_ignore_are_refused(setting):
    with pytest.raises(fx.Error, match=next(iter(setting))):
        fx.Coupling(**setting).step(fx.Flip(domain=SHAFT), fx.Particles(), 0.1)
