"""Scenes that join SPH to cloth and to turbulence, with the default settings."""

import numpy as np
import pytest

import fluidfx as fx


@pytest.mark.parametrize("width", [0.04, 4.0])
def test_an_irregular_sheet_catches_a_block_of_water(width: float) -> None:
    grid = fx.Mesh.grid((0, width, 0), (width, 0, 0), (0, 0, width), 9, 9)
    inner = np.pad(np.ones((7, 7), bool), 1).ravel()
    jitter = np.random.default_rng(1).uniform(-0.04, 0.04, (81, 3)) * (width, 0, width)
    cloth = fx.Cloth(fx.Mesh(grid.vertices + jitter * inner[:, None], grid.triangles))
    cloth.pin(np.flatnonzero(~inner))
    water = fx.Particles(spacing=width / 10)
    water.fill(fx.Shape.box(*(width * np.array([(0.3, 1.2, 0.3), (0.7, 1.5, 0.7)]))))
    # The sheet closes off the tank, so water can get below only through it.
    sph = fx.Sph(domain=((0, 0, 0), (width, 2 * width, width)), method="muller")
    coupling = fx.Coupling()
    coupling.add_cloth(cloth)

    coupling.step(sph, water, 0.7 * width**0.5)
    assert len(water) == 48
    assert coupling.stats.contact_substeps > 0
    assert water.positions[:, 1].min() > cloth.positions[:, 1].min() > 0.7 * width


def test_turbulence_follows_an_sph_dam_break() -> None:
    tank = ((0, 0, 0), (1, 0.7, 0.32))
    water = fx.Particles(spacing=0.04)
    water.fill(fx.Shape.box((0, 0, 0), (0.4, 0.48, 0.32)))
    sph, waves = fx.Sph(domain=tank), fx.Turbulence(domain=tank)
    for _ in range(15):
        sph.step(water, 1 / 60)
        waves.step(water, 1 / 60)

    fine = waves.points()
    gaps = np.linalg.norm(fine.positions[:, None] - water.positions, axis=2).min(axis=1)
    assert 1.5 * 0.04 < gaps.min() < gaps.max() < 3 * 0.04  # The surface is inflated.
    assert fine.positions[:, 0].max() > water.positions[:, 0].max() > 0.7
    assert fine.attribute("height").std() > 0
