"""Particle sets and emitters, through Python."""

import numpy as np
import pytest

import fluidfx as fx

POINTS = np.arange(12.0).reshape(4, 3)


def test_arrays_are_read_only_copies_and_assignment_writes():
    water = fx.Particles(spacing=0.5, density=800)
    assert (water.spacing, water.density, water.dimensions) == (0.5, 800, 3)
    assert water.positions.shape == (0, 3)
    water.add([])
    water.add(np.asfortranarray(POINTS), velocities=POINTS[::-1], ids=[9, 3, 2**62, 0])
    before = water.positions
    with pytest.raises(ValueError, match="read-only"):
        before[0] = 1
    water.positions = before + 1
    np.testing.assert_array_equal(before, POINTS)
    np.testing.assert_array_equal(water.positions, POINTS + 1)
    np.testing.assert_array_equal(water.velocities, POINTS[::-1])
    assert water.ids.tolist() == [9, 3, 2**62, 0]
    assert water.stats.bounds == ((1, 2, 3), (10, 11, 12))


def test_pairs_serve_in_2d():
    water = fx.Particles(dimensions=2)
    water.add([(1, 2)], velocities=[(3, 4, 5)])
    assert water.positions.tolist() == [[1, 2, 0]]
    assert water.stats.max_speed == 5


def test_attributes_follow_through_draining_and_steps():
    water = fx.Particles(spacing=0.05)
    water.fill(fx.Shape.box((0, 0, 0), (1, 1, 1)), velocity=(1, 0, 0))
    homes = water.positions
    water.set_attribute("home", homes)
    water.set_attribute("number", water.ids)
    assert water.remove_inside(fx.Shape.box((-1, 0.5, -1), (2, 2, 2))) == len(water) == 4000
    fx.Flip(domain=((0, 0, 0), (2, 1, 1)), transfer="apic").step(water, 0.05)
    assert water.attribute_names == ("home", "number")
    np.testing.assert_array_equal(water.attribute("home"), homes[water.ids])
    np.testing.assert_array_equal(water.attribute("number"), water.ids)
    water.remove_attribute("home")
    water.clear()
    assert (water.attribute_names, water.attribute("number").shape) == (("number",), (0,))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda water: water.add([1, 2, 3]), "shape"),
        (lambda water: water.add([(0, np.nan, 0)]), r"positions\[0\]"),
        (lambda water: water.add([(0, 1e300, 0)]), "finite"),
        (lambda water: water.add([("a", "b", "c")]), "numbers"),
        (lambda water: water.add(POINTS, velocities=POINTS[:2]), "2 entries"),
        (lambda water: water.add(POINTS[:1], ids=[-1]), "between 0"),
        (lambda water: water.add(POINTS[:1], ids=[7.5]), "integers"),
        (lambda water: water.add(POINTS[:1], ids=[2]), "unique"),
        (lambda water: water.fill(None), "must be a Shape"),
        (lambda water: water.attribute("absent"), "absent"),
        (lambda water: water.set_attribute("a\0b", np.ones(4)), "NUL"),
        (lambda water: water.set_attribute("a", POINTS.T), "need 16"),
        (lambda water: setattr(water, "velocities", POINTS[:3]), "3 entries"),
        (lambda water: setattr(water, "spacing", 1), "fixed"),
        (lambda water: fx.Particles(spacng=1), "the settings are spacing"),
        (lambda water: fx.Emitter(radius=-1), "radius"),
        (lambda water: fx.Emitter().step(water, float("inf")), "dt"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, words):
    water = fx.Particles()
    water.add(POINTS)
    with pytest.raises(fx.Error, match=words):
        call(water)
    np.testing.assert_array_equal(water.positions, POINTS)


def test_an_emitter_gives_its_volume_and_stops():
    water = fx.Particles(spacing=0.02)
    emitter = fx.Emitter(position=(1, 1, 0.5), velocity=(0, -2, 0), radius=0.05)
    for _ in range(60):
        emitter.step(water, 1 / 60)
    assert len(water) * 0.02**3 == pytest.approx(np.pi * 0.05**2 * 2, rel=0.02)
    with pytest.raises(fx.Error, match="radius"):
        emitter.configure(velocity=(0, 0, 0), radius=-1)
    assert emitter.velocity == (0, -2, 0)
    emitter.velocity = (0, 0, 0)
    emitter.step(water, 1)
    assert (emitter.stats.emitted, emitter.stats.total_emitted) == (0, len(water))
