"""Contexts, failures and ownership, through Python."""

import copy
import gc
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fluidfx as fx

TANK = ((0, 0, 0), (0.6, 0.6, 0.4))


def dam(context=None):
    water = fx.Particles(context=context)
    water.fill(fx.Shape.box((0, 0, 0), (0.3, 0.3, 0.3)))
    return water, fx.Flip(domain=TANK, max_substep=0.01, context=context)


def simulate(context):
    water, flip = dam(context)
    flip.step(water, 0.04)
    return water.positions[np.argsort(water.ids)]


def test_stats_show_the_settings_and_the_memory():
    context = fx.Context(threads=3, simd="baseline")
    stats = context.stats
    assert (stats.threads, stats.device, stats.simd, stats.memory_used) == (3, "cpu", "baseline", 0)
    assert fx.Context().stats.simd != "auto"
    water, flip = dam(context)
    assert context.stats.memory_used > 32 * len(water)
    del water, flip
    assert context.stats.memory_used == 0 < context.stats.memory_peak
    with pytest.raises(AttributeError):
        stats.threads = 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("threads", -1),
        ("threads", 2**32 + 1),
        ("threads", 1.5),
        ("device", "abacus"),
        ("simd", 1),
        ("memory_limit", -1),
        ("progress", 3),
        ("progress_interval", -1),
    ],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(fx.Error, match=name) as caught:
        fx.Context(**{name: value})
    assert caught.value.status == "argument"


def test_the_memory_limit_is_an_error_to_recover_from():
    water, _ = dam(fx.Context(memory_limit=1 << 20))
    with pytest.raises(fx.Error, match="memory_limit") as caught:
        water.fill(fx.Shape.box((1, 1, 1), (2, 2, 2)))
    assert caught.value.status == "memory"
    assert len(water) == 15**3


def test_progress_cancels_and_outlives_the_name_of_its_context():
    seen = []
    water, flip = dam(fx.Context(progress=lambda done: seen.append(done) or done > 0.4))
    gc.collect()
    with pytest.raises(fx.Error) as caught:
        flip.step(water, 0.04)
    assert caught.value.status == "cancelled"
    assert seen == pytest.approx([0, 0.25, 0.5])
    assert flip.stats.advanced == pytest.approx(0.02)


def test_what_progress_raises_reaches_the_caller_once():
    def interrupt(_fraction):
        raise KeyboardInterrupt

    water, flip = dam(fx.Context(progress=interrupt))
    with pytest.raises(KeyboardInterrupt):
        flip.step(water, 0.01)
    with pytest.raises(fx.Error, match="dt"):
        flip.step(water, -1)


@pytest.mark.parametrize("meddle", range(6))
def test_progress_is_kept_from_the_handles_of_its_call(meddle):
    def progress(_):
        (
            lambda: water.add(np.full((5000, 3), 0.1)),
            lambda: flip.step(water, 0.01),
            lambda: coupling.remove_cloth(cloth),
            lambda: cloth.pin([1]),
            lambda: ball.set_pose((0, 1, 0)),
            lambda: fx.checkpoint.save_bytes({"water": water}),
        )[meddle]()

    water, flip = dam(fx.Context(progress=progress))
    cloth = fx.Cloth(fx.Mesh.grid((0, 0.2, 0), (0.1, 0, 0), (0, 0, 0.1), 4, 4))
    coupling, ball = fx.Coupling(), fx.Shape.sphere((0.5, 0, 0.2), 0.03)
    coupling.add_cloth(cloth)
    flip.add_collider(ball)
    before = water.positions
    with pytest.raises(fx.Error, match="during the call that it interrupts"):
        coupling.step(flip, water, 0.1)
    assert np.array_equal(water.positions, before)
    coupling.step_cloth(0.01)
    assert cloth.positions[1, 1] < 0.2


def test_progress_may_make_a_long_call_of_its_own():
    inner, meshed = [], []
    mesher = fx.Mesher(context=fx.Context(progress=inner.append))
    other, _ = dam()
    water, flip = dam(fx.Context(progress=lambda done: meshed.append((done, mesher.build(other)))))
    flip.step(water, 0.02)
    assert [done for done, _ in meshed] == [0, 0.5]
    assert inner[: len(inner) // 2] == inner[len(inner) // 2 :] != []


def test_threads_change_no_bit_and_paths_only_the_rounding():
    expected = simulate(fx.Context(threads=1))
    shared = fx.Context(threads=2)
    with ThreadPoolExecutor(2) as pool:
        for positions in pool.map(simulate, [shared, shared]):
            np.testing.assert_array_equal(positions, expected)
    np.testing.assert_allclose(simulate(fx.Context(simd="baseline")), expected, atol=1e-4)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_does_not_hang():
    expected = simulate(fx.Context(threads=2))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(simulate, [None]).get(600), expected)


def test_handles_are_neither_copied_nor_confused():
    water, flip = dam()
    with pytest.raises(TypeError):
        copy.copy(water)
    with pytest.raises(fx.Error, match="must be a Particles"):
        flip.step(flip, 0.01)
    with pytest.raises(fx.Error, match="must be a Context"):
        fx.Particles(context=water)
    with pytest.raises(AttributeError, match="gravty"):
        flip.gravty = (0, 0, 0)


def test_unloading_the_library_leaves_openmp_to_its_workers():
    script = r"""
import _ctypes, ctypes, re, sys
_ctypes.dlclose(ctypes.CDLL(sys.argv[1])._handle)
print(*set(re.findall(r"/libg?(omp|fluidfx)\.so", open("/proc/self/maps").read())))
"""
    command = [sys.executable, "-c", script, fx._native._library._name]
    assert subprocess.check_output(command, text=True) == "omp\n"
