"""Surface tension in SPH, through Python."""

import numpy as np
import pytest

from fluidfx import Error
from fluidfx.particles import Particles
from fluidfx.shape import Shape
from fluidfx.sph import Sph

SPACING, SIDE, TENSION = 0.001, 0.02, 0.072
RADIUS = SIDE / np.sqrt(np.pi)
PERIOD = 2 * np.pi * np.sqrt(1000 * RADIUS**3 / (6 * TENSION))  # Rayleigh's, in 2D.


def weightless_square(**settings):
    water = Particles(spacing=SPACING, dimensions=2)
    water.fill(Shape.box((-SIDE / 2,) * 3, (SIDE / 2,) * 3))
    return water, Sph(domain=((-1, -1, -1), (1, 1, 1)), gravity=(0, 0, 0), **settings)


def stretch(water):
    x, y, _ = water.positions.T
    return x.var() - y.var()


@pytest.mark.parametrize("method", ["dfsph", "wcsph"])
def test_a_square_turns_round_and_oscillates_with_rayleighs_period(method):
    water, sph = weightless_square(method=method, surface_tension=TENSION, viscosity=2e-4)
    sph.step(water, 1.5 * PERIOD)
    assert RADIUS - SPACING < np.linalg.norm(water.positions, axis=1).max() < RADIUS

    sph.viscosity = 1e-6
    rest = stretch(water)
    water.velocities = water.positions * (1, -1, 0) * (0.2 * np.pi / PERIOD)
    stretched = []
    for _ in range(60):
        sph.step(water, PERIOD / 40)
        stretched.append(stretch(water) > rest)
    frames = stretched.index(True, stretched.index(False)) + 0.5
    assert frames / 40 == pytest.approx(1, abs=0.2)


def test_there_is_no_tension_by_default():
    water, sph = weightless_square()
    sph.step(water, PERIOD)
    assert sph.surface_tension == 0
    assert np.linalg.norm(water.positions, axis=1).max() > RADIUS + SPACING


@pytest.mark.parametrize("tension", [-0.072, np.nan, np.inf])
def test_a_meaningless_tension_is_refused(tension):
    with pytest.raises(Error, match="surface_tension"):
        weightless_square(surface_tension=tension)
