"""SPH against SPlisHSPlasH, and against a step of Mantaflow's FLIP as a yardstick.

The peer's command is $SPLASH, or else the `splash` that `pip install pysplishsplash` provides.
"""

import math
import os
import shlex
import shutil
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import fluidfx

from . import compression, dam_break
from .race import THREADS, Race, Run, require, run_peer

SPACING = 0.02
VISCOSITY = 0.01
DENSITY_TOLERANCE = 0.0005
DIVERGENCE_TOLERANCE = 0.001
SOUND_SPEED = math.sqrt(7 * 100e3 / 1000)  # From the peer's Tait stiffness of 100 kPa.
FRAME = 0.01  # Seconds of one call. The peer's steps are our substeps.
MOMENTS = 5


@dataclass(frozen=True)
class Case:
    """A method, with the peer's fixed steps and the settings that match the peer's."""

    method: str
    dt: float
    seconds: float
    settings: dict[str, float]
    mark: float  # The most that our step may take, in Mantaflow steps.


# The peer's AVX2 build took 1.53 and 0.75 Mantaflow steps. The marks are 4 and 7 times as fast.
CASES = (
    Case(
        "dfsph",
        0.002,
        0.5,
        {"density_tolerance": DENSITY_TOLERANCE, "divergence_tolerance": DIVERGENCE_TOLERANCE},
        0.38,
    ),
    Case("wcsph", 0.0004, 0.25, {"sound_speed": SOUND_SPEED}, 0.11),
)


def percentages(values: list[float]) -> str:
    return " ".join(f"{100 * value:.3f}" for value in values)


def our_dam_break(case: Case, frames: int) -> Run:
    """Run the scene of splishsplash.py."""
    context = fluidfx.Context(threads=THREADS)
    water = dam_break.block_of_water(SPACING, context)
    sph = fluidfx.Sph(
        method=case.method,
        domain=((0, 0, 0), dam_break.TANK),
        viscosity=VISCOSITY,
        wall_friction=0,
        max_substep=case.dt,
        context=context,
        **case.settings,
    )

    moments = {math.ceil(frames * (moment + 1) / MOMENTS) for moment in range(MOMENTS)}
    seconds = 0.0
    stats, states = [], []
    for frame in range(1, frames + 1):
        start = time.perf_counter()
        sph.step(water, FRAME)
        seconds += time.perf_counter() - start
        last = sph.stats
        stats.append((last.substeps, last.iterations, last.converged))
        if frame in moments:
            states.append((water.positions, water.velocities))
    substeps, iterations, converged = np.transpose(stats)
    steps = round(frames * FRAME / case.dt)

    errors = [compression.measure(*state, SPACING, dam_break.TANK) for state in states]
    evidence = dam_break.evidence_of(water) | {
        "substeps a step": f"{substeps.sum() / steps:.2f}",
        "bytes a particle": f"{context.stats.memory_peak / len(water):.0f}",
        "measured density error, %": percentages([error.density for error in errors]),
        "the same, away from walls": percentages([error.inner_density for error in errors]),
        "measured divergence error, % a step": percentages([e.rate * case.dt for e in errors]),
    }
    if case.method == "dfsph":
        evidence["iterations a step"] = f"{iterations.sum() / steps:.1f}"
        evidence["frames that converged"] = f"{converged.sum():.0f} of {frames}"
    return Run("libfluidfx", 1e3 * seconds / steps, evidence)


def peer_dam_break(script: Path, splash: str, case: Case, steps: int) -> Run:
    require(script)
    # The wheel bundles half of OpenGL, and crashes on import unless the system's comes first.
    command = shlex.join(["env", "LD_PRELOAD=libGL.so.1", splash])
    options = {
        "command": command,
        "solver": case.method,
        "spacing": SPACING,
        "dt": case.dt,
        "duration": steps * case.dt,
        "max-error": 100 * DENSITY_TOLERANCE,
        "threads": THREADS,
    }
    peer = run_peer([sys.executable, str(script), *(f"--{k}={v}" for k, v in options.items())])
    evidence = {
        "particles": str(peer["particles"]),
        "substeps a step": "1.00",
        "bytes a particle": str(peer["bytes_per_particle"]),
    }
    if case.method == "dfsph":
        iterations = peer["mean_pressure_iterations"] + peer["mean_divergence_iterations"]
        evidence["iterations a step"] = f"{iterations:.1f}"
    return Run(f"{peer['peer']} {peer['version']}", peer["ms_per_step"], evidence)


def races(folder: Path, seconds: float | None) -> Iterator[Race]:
    splash = shutil.which(os.environ.get("SPLASH", "splash"))
    mantaflow = dam_break.run_mantaflow(folder, 32, seconds)["ms_per_step"]
    for case in CASES:
        frames = max(1, round((seconds or case.seconds) / FRAME))
        steps = round(frames * FRAME / case.dt)
        ours = our_dam_break(case, frames)
        peer = peer_dam_break(folder / "splishsplash.py", splash, case, steps) if splash else None
        notes = [
            f"Our step is {ours.ms_per_step / mantaflow:.3f} of Mantaflow's at 32 cells a metre "
            f"({mantaflow:.0f} ms); the mark is {case.mark}.",
            "Our particles keep their true mass; the peer's have 0.8 of it.",
            "The errors are measured without the solver, at evenly spread moments.",
            "The peer's bytes are its whole process; ours are the library's peak."
            if peer
            else "SPlisHSPlasH did not run: install pysplishsplash, and set SPLASH to its command.",
        ]
        title = f"{case.method.upper()} dam break, {steps} steps of {1e3 * case.dt:g} ms"
        yield Race(f"{title}, {THREADS} threads", peer, ours, notes)
