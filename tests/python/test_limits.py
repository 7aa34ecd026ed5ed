"""Requests that are too large come back as errors, and the handles go on."""

import numpy as np
import pytest

import fluidfx as fx


def test_the_default_context_refuses_more_memory_than_the_machine_has():
    water = fx.Particles()
    water.add([(0, 0, 0)])
    for index in range(32):
        water.set_attribute(f"a{index}", np.ones((1, 9)))
    with pytest.raises(fx.Error, match=r"GB more are needed, but the machine has") as caught:
        water.fill(fx.Shape.box((0, 0, 0), (20, 20, 20)))  # 10**9 particles of 1.2 kB.
    assert caught.value.status == "memory"
    water.fill(fx.Shape.box((1, 1, 1), (1.1, 1.1, 1.1)))
    assert len(water) == 126


def test_a_scene_in_millimetres_is_refused():
    context = fx.Context()
    water = fx.Particles(context=context)
    with pytest.raises(fx.Error, match=r"larger spacing than 0\.02 m") as caught:
        water.fill(fx.Shape.box((0, 0, 0), (300, 200, 100)))
    assert caught.value.status == "limit"
    assert len(water) == 0
    assert context.stats.memory_peak < 10_000


def test_a_step_of_a_day_is_refused_and_the_next_one_runs():
    water = fx.Particles()
    water.fill(fx.Shape.box((0, 0, 0), (0.1, 0.1, 0.1)))
    before = water.positions
    flip = fx.Flip(domain=((0, 0, 0), (1, 1, 1)))
    with pytest.raises(fx.Error, match=r"dt is 86400 s.*1000000; take shorter steps") as caught:
        flip.step(water, 86400)
    assert caught.value.status == "limit"
    assert flip.stats.advanced == 0
    np.testing.assert_array_equal(water.positions, before)
    flip.step(water, 0.01)
    assert flip.stats.advanced == 0.01
