"""The mesher against splashsurf."""

import tempfile
import time
from collections.abc import Iterator

import numpy as np

import fluidfx

from . import dam_break
from .peers import run_in_python
from .race import Options, Race, Run

SPACING = 0.01
CELL = 0.5  # Spacings: our default, which the peer is given too.
REPEATS = 3


def run_of(name: str, count: int, seconds: float, triangles: int, volume: float) -> Run:
    fullness = f"{volume / (count * SPACING**3):.3f}"
    return Run(name, 1e3 * seconds, {"triangles": str(triangles), "volume / liquid's": fullness})


def ours(water: fluidfx.Particles, context: fluidfx.Context) -> Run:
    """Each build has a new mesher, because the peer keeps no scratch either."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        mesher = fluidfx.Mesher(context=context)
        mesher.build(water)
        times.append(time.perf_counter() - start)
    stats = mesher.stats
    return run_of("libfluidfx", len(water), min(times), stats.triangles, stats.volume)


def theirs(water: fluidfx.Particles, smooth: bool, threads: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/liquid.npy"
        np.save(path, [water.positions, water.velocities])
        peer = run_in_python(
            "splashsurf.py",
            threads,
            particles=path,
            spacing=SPACING,
            cell=CELL,
            smooth=smooth,
            repeats=REPEATS,
        )
    return run_of(peer["peer"], len(water), peer["seconds"], peer["triangles"], peer["volume"])


def race(scene: str, water: fluidfx.Particles, smooth: bool, context: fluidfx.Context) -> Race:
    work = "both smoothed, with normals and velocities" if smooth else "the peer's mesh bare"
    return Race(
        f"Meshing {len(water)} particles {scene}, cells of {CELL} spacings, "
        f"{context.threads} threads; {work}",
        [theirs(water, smooth, context.threads)],
        ours(water, context),
        unit="ms",
    )


def races(options: Options) -> Iterator[Race]:
    context = fluidfx.Context(threads=options.threads)
    water = dam_break.block_of_water(SPACING, context)
    yield race("on a lattice", water, False, context)
    seconds = options.seconds or 0.8
    fluidfx.Flip(domain=((0, 0, 0), dam_break.TANK), context=context).step(water, seconds)
    for smooth in (False, True):
        yield race(f"of FLIP at {seconds} s", water, smooth, context)
