"""The OpenCL device as a Python program meets it. Each case has a process of its own."""

import os
import subprocess
import sys
import textwrap

PRELUDE = """
import os
import numpy as np
import fluidfx as fx

TANK = ((0, 0, 0), (0.3, 0.3, 0.12))

def dam(context):
    water = fx.Particles(context=context)
    water.fill(fx.Shape.box((0, 0, 0), (0.12, 0.12, 0.12)))
    sph = fx.Sph(domain=TANK, context=context)
    sph.step(water, 0.02)
    return water, sph

def failure(call):
    try:
        call()
    except fx.Error as error:
        return f"{error.status}: {error}"
"""


def run(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(code)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


WITHOUT_A_DEVICE = """
    assert fx.devices() == []
    assert len(dam(None)[0]) == 216
    print(failure(lambda: fx.Context(device="opencl")))
"""


def test_without_a_loader_the_cpu_works_and_the_device_is_refused(tmp_path):
    said = run(WITHOUT_A_DEVICE, FFX_OPENCL_LOADER=str(tmp_path / "absent.so"))
    assert said.startswith("unsupported") and "absent.so" in said


def test_without_a_driver_the_device_is_refused(tmp_path):
    said = run(WITHOUT_A_DEVICE, OCL_ICD_VENDORS=str(tmp_path))
    assert said.startswith("unsupported") and "no device" in said


def test_what_runs_on_the_cpu_takes_particles_from_the_device(tmp_path):
    run(
        """
        context = fx.Context(device="opencl", device_index=fx.devices()[-1].index)
        assert context.stats.device == "opencl"

        def to_file(water):
            water.write(os.environ["FILE"])
            return fx.Particles.read(os.environ["FILE"]).velocities

        def flipped(water):
            fx.Flip(domain=TANK, context=context).step(water, 0.01)
            return water.positions

        def rippled(water):
            waves = fx.Turbulence(domain=TANK, context=context)
            waves.step(water, 0.01)
            return waves.points().positions

        def drawn(water):
            preview = fx.Preview(width=64, height=48, context=context)
            preview.frame_box(TANK, (0, 0, -1))
            preview.draw_particles(water)
            return preview.pixels

        def meshed(water):
            return fx.Mesher(context=context).build(water).vertices

        def refilled(water):
            water.fill(fx.Shape.box((0, 0, 0), (0.2, 0.12, 0.12)))
            return water.positions

        for use in to_file, flipped, rippled, drawn, meshed, refilled:
            on_device, on_host = dam(context)[0], dam(context)[0]
            on_host.positions = on_host.positions
            assert np.array_equal(use(on_device), use(on_host)), use.__name__
        assert context.stats.launches > 0
        """,
        FILE=str(tmp_path / "water.vtk"),
    )


def test_threads_share_a_device_and_a_forked_child_is_refused():
    said = run(
        """
        from concurrent.futures import ThreadPoolExecutor

        context = fx.Context(device="opencl")
        with ThreadPoolExecutor(3) as pool:
            ends = list(pool.map(lambda _: dam(context)[0].positions, range(3)))
        assert np.array_equal(ends[0], ends[1]) and np.array_equal(ends[0], ends[2])

        water, sph = dam(context)
        if os.fork() == 0:
            print(failure(lambda: sph.step(water, 0.01)), flush=True)
            del water, sph, context
            os._exit(len(dam(None)[0]) != 216)
        assert os.wait()[1] == 0
        """
    )
    assert said.startswith("device") and "forked" in said
