"""The mesher against splashsurf, which `pip install pysplashsurf` provides.

The peer runs in $SPLASHSURF_PYTHON, or else in this Python.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fluidfx

from . import dam_break
from .race import THREADS, Race, Run, run_peer

SPACING = 0.01
CELL = 0.5  # Spacings.
REPEATS = 3

# Its lengths are in particle radii. The smoothing is that which its README recommends.
PEER = """
import json, os, sys, time
path, spacing, cell, smooth, repeats, threads = json.loads(sys.argv[1])
os.environ["RAYON_NUM_THREADS"] = str(threads)
import numpy as np, pysplashsurf
positions, velocities = np.load(path)
extras = dict(mesh_cleanup=True, mesh_smoothing_iters=25, mesh_smoothing_weights=True,
              normals_smoothing_iters=10, compute_normals=True,
              attributes_to_interpolate={"velocity": velocities})
times = []
for _ in range(repeats):
    start = time.perf_counter()
    result, _ = pysplashsurf.reconstruction_pipeline(
        positions, particle_radius=spacing / 2, smoothing_length=2.0, cube_size=2 * cell,
        iso_surface_threshold=0.6, **(extras if smooth else {"mesh_smoothing_weights": False}))
    times.append(time.perf_counter() - start)
corners = np.asarray(result.mesh.vertices, float)[result.mesh.triangles]
print(json.dumps({"run": [min(times), len(corners), np.linalg.det(corners).sum() / 6]}))
"""


def run_of(name: str, count: int, seconds: float, triangles: int, volume: float) -> Run:
    fullness = f"{volume / (count * SPACING**3):.3f}"
    return Run(name, 1e3 * seconds, {"triangles": str(triangles), "volume / liquid's": fullness})


def ours(water: fluidfx.Particles, context: fluidfx.Context) -> Run:
    """Each build has a new mesher, because the peer keeps no scratch either."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        mesher = fluidfx.Mesher(cell_size=CELL * SPACING, context=context)
        mesher.build(water)
        times.append(time.perf_counter() - start)
    stats = mesher.stats
    return run_of("libfluidfx", len(water), min(times), stats.triangles, stats.volume)


def theirs(water: fluidfx.Particles, smooth: bool) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/liquid.npy"
        np.save(path, [water.positions, water.velocities])
        arguments = json.dumps([path, SPACING, CELL, smooth, REPEATS, THREADS])
        python = os.environ.get("SPLASHSURF_PYTHON", sys.executable)
        return run_of("splashsurf", len(water), *run_peer([python, "-c", PEER, arguments])["run"])


def race(scene: str, water: fluidfx.Particles, smooth: bool, context: fluidfx.Context) -> Race:
    work = "both smoothed, with normals and velocities" if smooth else "the peer's mesh bare"
    return Race(
        f"Meshing {len(water)} particles {scene}, cells of {CELL} spacings, "
        f"{THREADS} threads; {work}",
        theirs(water, smooth),
        ours(water, context),
    )


def races(_folder: Path, seconds: float | None) -> Iterator[Race]:
    context = fluidfx.Context(threads=THREADS)
    water = dam_break.block_of_water(SPACING, context)
    yield race("on a lattice", water, False, context)
    seconds = seconds or 0.8
    fluidfx.Flip(domain=((0, 0, 0), dam_break.TANK), context=context).step(water, seconds)
    for smooth in (False, True):
        yield race(f"of FLIP at {seconds} s", water, smooth, context)
