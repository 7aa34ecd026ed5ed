"""close() and `with`, on every kind of handle."""

import threading

import numpy as np
import pytest

import fluidfx as fx

TANK = ((0, 0, 0), (0.4, 0.4, 0.4))


def sheet(context):
    return fx.Mesh.grid((0, 0.3, 0), (0.1, 0, 0), (0, 0, 0.1), 4, 4, context=context)


def dam(context):
    water = fx.Particles(context=context)
    water.fill(fx.Shape.box((0, 0, 0), (0.2, 0.2, 0.2)))
    return water, fx.Flip(domain=TANK, max_substep=0.01, context=context)


# How to make each, and an attribute that calls the library.
HANDLES = {
    fx.Cloth: (lambda c: fx.Cloth(sheet(c), context=c), "positions"),
    fx.Context: (lambda c: fx.Context(), "threads"),
    fx.Coupling: (lambda c: fx.Coupling(context=c), "stats"),
    fx.Emitter: (lambda c: fx.Emitter(context=c), "radius"),
    fx.Flip: (lambda c: fx.Flip(domain=TANK, context=c), "gravity"),
    fx.Mesh: (sheet, "vertex_count"),
    fx.Mesher: (lambda c: fx.Mesher(context=c), "stats"),
    fx.Particles: (lambda c: fx.Particles(context=c), "ids"),
    fx.Preview: (lambda c: fx.Preview(context=c), "pixels"),
    fx.Shape: (lambda c: fx.Shape.box(*TANK, context=c), "bounds"),
    fx.Sph: (lambda c: fx.Sph(domain=TANK, context=c), "stats"),
    fx.Turbulence: (lambda c: fx.Turbulence(context=c), "stats"),
}


def test_the_table_has_every_handle():
    assert set(HANDLES) == {kind for kind in vars(fx).values() if hasattr(kind, "close")}


@pytest.mark.parametrize("kind", HANDLES)
def test_a_with_block_frees_the_handle_and_later_use_is_refused(kind):
    make, attribute = HANDLES[kind]
    context = fx.Context()
    with make(context) as handle:
        getattr(handle, attribute)
        assert not handle.closed
    assert handle.closed and context.stats.memory_used == 0
    assert repr(handle) == f"<closed {kind.__name__}>"
    handle.close()
    with pytest.raises(fx.ArgumentError, match=f"this {kind.__name__} is closed"):
        getattr(handle, attribute)
    with pytest.raises(ValueError, match="is closed"), handle:
        pass


def test_a_closed_handle_is_refused_as_an_argument():
    context = fx.Context()
    water, flip = dam(context)
    water.close()
    with pytest.raises(fx.ArgumentError, match="this Particles is closed"):
        flip.step(water, 0.01)
    with pytest.raises(fx.ArgumentError, match="this Particles is closed"):
        fx.save_bytes({"water": water})
    context.close()
    for make in (fx.Particles, sheet):
        with pytest.raises(fx.ArgumentError, match="this Context is closed"):
            make(context=context)


@pytest.mark.parametrize("dt", [-1, 0.01])
def test_a_kept_traceback_does_not_keep_the_memory(dt):
    context = fx.Context(progress=lambda _: 1 / 0)
    water, flip = dam(context)
    with pytest.raises((fx.Error, ZeroDivisionError)) as caught, water, flip:
        flip.step(water, dt)
    assert caught.tb and context.stats.memory_used == 0


def test_a_solver_keeps_a_closed_collider():
    context = fx.Context()
    cloth = fx.Cloth(sheet(None))
    with fx.Shape.box((-1, 0, -1), (1, 0.28, 1), context=context) as table:
        cloth.add_collider(table)
    cloth.step(0.3)
    assert cloth.positions[:, 1].min() > 0.27 and context.stats.memory_used > 0
    cloth.close()
    assert context.stats.memory_used == 0


def test_handles_outlive_their_closed_context():
    seen = []
    with fx.Context(progress=seen.append) as context:
        water, flip = dam(context)
        mesher = fx.Mesher(context=context)
    saved = fx.save_bytes({"water": water})
    flip.step(water, 0.02)
    assert seen == [0, 0.5]
    assert mesher.build(water).triangle_count > 0
    fx.restore_bytes(saved, {"water": water})
    assert not water.velocities.any()


@pytest.mark.parametrize("from_another_thread", [False, True])
def test_a_running_call_keeps_the_handles_that_are_closed_under_it(from_another_thread):
    def close():
        flip.close()
        water.close()

    def progress(_):
        if from_another_thread:
            thread = threading.Thread(target=close)
            thread.start()
            thread.join()
        else:
            close()
        held.append(context.stats.memory_used)

    held = []
    context = fx.Context(progress=progress)
    water, flip = dam(context)
    before = context.stats.memory_used
    flip.step(water, 0.04)
    assert len(held) == 4 and np.min(held) >= before
    assert flip.closed and context.stats.memory_used == 0
