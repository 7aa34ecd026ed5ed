"""DFSPH's liquid between solids that close in: pistons, syringes and narrow gaps, in 2D."""

import numpy as np
import pytest

import fluidfx as fx

SPACING, G = 0.01, 9.81


def block(width, height):
    water = fx.Particles(spacing=SPACING, dimensions=2)
    water.fill(fx.Shape.box((0, 0, -1), (width, height, 1)))
    return water


def add_body(sph, half, density, position):
    """Return a box one spacing thick, and its mass."""
    half = np.array([*half, SPACING / 2])
    body = fx.Shape.box(-half, half)
    mass = density * body.moments.volume
    body.set_mass(mass)
    body.set_pose((*position, 0))
    sph.add_collider(body)
    return body, mass


def test_sealed_water_holds_up_a_piston_of_five_bar():
    water = block(0.2, 0.3)
    sph = fx.Sph(domain=((0, 0, -1), (0.2, 1, 1)))
    lid = fx.Shape.box((-0.15, -0.03, -1), (0.15, 0.03, 1))
    mass = 1000 * 50 * 0.2 * SPACING
    lid.set_mass(mass)
    sph.add_collider(lid)
    height, speed = 0.3, 0
    for _ in range(30):
        lid.set_pose((0.1, height + 0.03, 0))
        lid.set_velocity((0, speed, 0))
        sph.step(water, 1 / 60)
        speed += (sph.collider_force(lid).force[1] / mass - G) / 60
        height += speed / 60
        assert 0.29 < height < 0.33


@pytest.mark.parametrize("viscosity", [0, 0.01])
def test_an_open_syringe_keeps_its_volume(viscosity):
    water = block(0.3, 0.2)
    sph = fx.Sph(domain=((-0.1, 0, -1), (10, 0.2, 1)), gravity=(0, 0, 0), viscosity=viscosity)
    sph.add_collider(fx.Shape.box((0.3, -1, -1), (0.35, 0.085, 1)))
    sph.add_collider(fx.Shape.box((0.3, 0.115, -1), (0.35, 1, 1)))
    piston = fx.Shape.box((-0.1, -1, -1), (0, 1, 1))
    piston.set_velocity((0.5, 0, 0))
    sph.add_collider(piston)
    for frame in range(12):
        piston.set_pose((0.5 * frame / 60, 0, 0))
        sph.step(water, 1 / 60)
    assert (water.positions[:, 0] < 0.3).sum() == pytest.approx(400, rel=0.03)


@pytest.mark.parametrize("gap", [1, 1.2, 1.4])
def test_rafts_are_not_drawn_together(gap):
    water = block(0.6, 0.14)
    sph = fx.Sph(domain=((0, 0, -1), (0.6, 1, 1)))
    offset = 0.08 + gap * SPACING / 2
    left, right = (add_body(sph, (0.08, 0.05), 600, (0.3 + x, 0.13))[0] for x in (-offset, offset))
    for _ in range(90):
        sph.step(water, 1 / 60)
        sph.move_bodies()
    assert right.pose[0][0] - left.pose[0][0] - 0.16 > 0.5 * SPACING


@pytest.mark.parametrize("rate", [24, 60])
def test_a_box_that_settles_in_a_puddle_gives_it_no_energy(rate):
    water = block(0.5, 0.02)
    sph = fx.Sph(domain=((0, 0, -1), (0.5, 2, 1)))
    box, mass = add_body(sph, (0.1, 0.03), 700, (0.25, 0.055))

    def energy():
        liquid = G * water.positions[:, 1].sum() + (water.velocities**2).sum() / 2
        body = G * box.pose[0][1] + np.square(box.velocity[0]).sum() / 2
        return 1000 * SPACING**3 * liquid + mass * body

    start = energy()
    for _ in range(rate):
        sph.step(water, 1 / rate)
        sph.move_bodies()
        assert energy() < 1.02 * start
