import numpy as np
import pytest

import fluidfx as fx
from fluidfx.particles import Particles
from fluidfx.shape import Shape
from fluidfx.turbulence import Turbulence

DT = 1 / 60
TANK = ((0, 0, 0), (0.4, 0.4, 0.3))


def block(lower, upper, velocity=(0, 0, 0)):
    water = Particles(spacing=0.02)
    water.fill(Shape.box(lower, upper), velocity=velocity)
    return water


def test_points_are_a_snapshot_with_normals_and_heights():
    waves = Turbulence(domain=TANK, detail=2.5)
    assert len(waves.points()) == 0
    waves.step(block((0, 0, 0), (0.4, 0.1, 0.3)), DT)
    fine = waves.points()
    assert len(fine) == waves.stats.points == waves.stats.added
    assert 0.85 < 0.4 * 0.3 / len(fine) / 0.008**2 < 1.25  # The area that a point covers.
    assert fine.spacing == pytest.approx(0.008)
    assert fine.attribute("normal")[:, 1].min() > 0.99
    assert waves.stats.stage_times["band"] > 0

    waves.set_heights(np.full(len(fine), 0.003))
    assert not fine.attribute("height").any()
    assert waves.points().positions[:, 1] - fine.positions[:, 1] == pytest.approx(0.003, abs=1e-4)
    waves.inset = 1
    assert fine.positions[:, 1] - waves.points().positions[:, 1] == pytest.approx(0.017, abs=1e-4)


def test_a_cache_without_ids_is_followed_by_velocity():
    waves = Turbulence(match="velocity")
    frames = []
    for frame in range(8):
        x = 0.04 * frame
        waves.step(block((x, 0, 0), (x + 0.12, 0.12, 0.12), velocity=(0.04 / DT, 0, 0)), DT)
        frames.append(waves.points())
    assert np.isin(frames[-1].ids, frames[0].ids).mean() > 0.95
    assert frames[-1].velocities[:, 0] == pytest.approx(0.04 / DT, rel=1e-3)
    assert waves.stats.max_height > 1e-4


def test_a_collider_keeps_points_out_until_it_is_removed():
    water, post = block((0, 0, 0), (0.4, 0.1, 0.3)), Shape.box((0.1, 0, 0.1), (0.3, 0.4, 0.2))
    waves = Turbulence(domain=TANK)
    waves.add_collider(post)
    waves.step(water, DT)
    assert waves.points().remove_inside(post) == 0
    waves.remove_collider(post)
    waves.step(water, DT)
    assert waves.points().remove_inside(post) > 150


def test_bad_input_is_refused():
    with pytest.raises(fx.Error, match="match"):
        Turbulence(match="position")
    with pytest.raises(fx.Error, match="detail"):
        Turbulence(detail=0)
    with pytest.raises(fx.Error, match="2D"):
        Turbulence().step(Particles(dimensions=2), DT)
    with pytest.raises(fx.Error, match="Particles"):
        Turbulence().step(Turbulence(), DT)
    with pytest.raises(fx.Error, match="heights"):
        Turbulence().set_heights([[0.0]])
