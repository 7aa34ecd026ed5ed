"""The SPH solver and its coupling to cloth, through Python."""

import numpy as np
import pytest

from fluidfx import Error
from fluidfx.cloth import Cloth
from fluidfx.coupling import Coupling
from fluidfx.mesh import Mesh
from fluidfx.particles import Particles
from fluidfx.shape import Shape
from fluidfx.sph import Sph


def block(lower, upper):
    water = Particles(spacing=0.05)
    water.fill(Shape.box(lower, upper))
    return water


def test_a_collider_carries_the_water():
    water = block((0, 0, 0), (0.2, 0.2, 0.2))
    floor = Shape.box((-1, -1, -1), (1, 0, 1))
    sph = Sph(domain=((0, -1, 0), (0.2, 1, 0.2)), method="muller", viscosity=1e-6)
    sph.add_collider(floor)
    sph.step(water, 0.5)
    sph.step(water, 0.5)
    force, _ = sph.collider_force(floor)
    assert force[1] == pytest.approx(-8 * 9.81, rel=0.01)
    assert water.attribute("pressure").max() > 1000
    assert sph.stats.sound_speed == pytest.approx(60 * np.sqrt(9.81 * 0.05))
    assert sph.stats.stage_times["forces"] > 0


def test_the_default_method_is_incompressible_and_reports_its_solve():
    water = block((0, 0, 0), (0.2, 0.5, 0.2))
    sph = Sph(domain=((0, 0, 0), (0.2, 1, 0.2)), density_tolerance=1e-4)
    sph.step(water, 0.5)
    assert sph.method == "dfsph"
    assert sph.stats.converged
    assert sph.stats.iterations >= 3 * sph.stats.substeps
    assert water.attribute("density").max() < 1002
    assert water.attribute("pressure").mean() == pytest.approx(1000 * 9.81 * 0.25, rel=0.05)


def test_a_shot_can_change_its_method():
    water = block((0, 0, 0), (0.2, 0.5, 0.2))
    sph = Sph(domain=((0, 0, 0), (0.2, 1, 0.2)))
    for method in ("dfsph", "wcsph", "muller", "dfsph"):
        sph.method = method
        for _ in range(20):
            sph.step(water, 1 / 60)
            assert np.abs(water.velocities).max() < 0.5


def test_a_fixed_cloth_carries_the_water():
    water = block((0, 0.55, 0), (0.2, 0.7, 0.2))
    corners = [(-0.1, 0.5, -0.1), (0.3, 0.5, -0.1), (0.3, 0.5, 0.3), (-0.1, 0.5, 0.3)]
    cloth = Cloth(Mesh(corners, [(0, 1, 2), (0, 2, 3)]))
    cloth.pin([0, 1, 2, 3])
    sph = Sph(domain=((0, 0, 0), (0.2, 1, 0.2)), method="muller")
    coupling = Coupling(method="samples")
    coupling.add_cloth(cloth)
    coupling.step(sph, water, 0.7)
    coupling.step(sph, water, 0.5)
    assert water.positions[:, 1].min() > 0.5
    assert cloth.pin_force[1] == pytest.approx(-(6 + 0.2 * 0.16) * 9.81, rel=0.03)
    assert coupling.stats.samples > 64
    coupling.remove_cloth(cloth)
    coupling.step(sph, water, 0.3)
    assert water.positions[:, 1].max() < 0.5


def test_bad_arguments_are_errors():
    with pytest.raises(Error, match="domain"):
        Sph()
    with pytest.raises(Error, match="friction"):
        Coupling(friction=-1)
    with pytest.raises(Error, match="solver"):
        Coupling().step(Particles(), Particles(), 0.1)
