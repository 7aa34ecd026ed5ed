"""SPH against SPlisHSPlasH."""

import math
import shlex
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import fluidfx

from . import compression, dam_break
from .peers import PYTHON, SPLISHSPLASH, run_in_python
from .race import Options, Race, Run

SPACING = 0.02
VISCOSITY = 0.01
DENSITY_TOLERANCE = 0.0005
DIVERGENCE_TOLERANCE = 0.001
SOUND_SPEED = math.sqrt(7 * 100e3 / 1000)  # From the peer's Tait stiffness of 100 kPa.
FRAME = 0.01  # Seconds of one of our steps. Times are for this much of the scene.
MOMENTS = 5


@dataclass(frozen=True)
class Case:
    """A method, with the peer's fixed steps and the settings that match the peer's."""

    method: str
    dt: float
    seconds: float
    settings: dict[str, float]


CASES = (
    Case(
        "dfsph",
        0.002,
        0.5,
        {"density_tolerance": DENSITY_TOLERANCE, "divergence_tolerance": DIVERGENCE_TOLERANCE},
    ),
    Case("wcsph", 0.0004, 0.25, {"sound_speed": SOUND_SPEED}),
)


def percentages(values: list[float]) -> str:
    return " ".join(f"{100 * value:.3f}" for value in values)


def our_dam_break(name: str, method: str, frames: int, threads: int, **settings: Any) -> Run:
    """Run the scene of splishsplash.py."""
    context = fluidfx.Context(threads=threads)
    water = dam_break.block_of_water(SPACING, context)
    sph = fluidfx.Sph(
        method=method, domain=((0, 0, 0), dam_break.TANK), context=context, **settings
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

    errors = [compression.measure(*state, SPACING, dam_break.TANK) for state in states]
    evidence = dam_break.evidence_of(water) | {
        "substeps a frame": f"{substeps.mean():.1f}",
        "bytes a particle": f"{context.stats.memory_peak / len(water):.0f}",
        "measured density error, %": percentages([error.density for error in errors]),
        "the same, away from walls": percentages([error.inner_density for error in errors]),
        "measured divergence error, % a ms": percentages([error.rate / 1e3 for error in errors]),
    }
    if method == "dfsph":
        evidence["iterations a frame"] = f"{iterations.mean():.1f}"
        evidence["frames that converged"] = f"{converged.sum():.0f} of {frames}"
    return Run(name, 1e3 * seconds / frames, evidence)


def simulator_command() -> str:
    if SPLISHSPLASH.program:
        return shlex.quote(SPLISHSPLASH.program)
    # The wheel bundles half of OpenGL, and crashes on import unless the system's comes first.
    script = "from pySPlisHSPlasH.scripts.simulator import main; main()"
    return shlex.join(["env", "LD_PRELOAD=libGL.so.1", PYTHON, "-c", script])


def peer_dam_break(case: Case, frames: int, threads: int) -> Run:
    peer = run_in_python(
        "splishsplash.py",
        threads,
        command=simulator_command(),
        solver=case.method,
        spacing=SPACING,
        dt=case.dt,
        duration=frames * FRAME,
        max_error=100 * DENSITY_TOLERANCE,
        threads=threads,
    )
    substeps = FRAME / case.dt
    evidence = {
        "particles": str(peer["particles"]),
        "substeps a frame": f"{substeps:.1f}",
        "bytes a particle": str(peer["bytes_per_particle"]),
    }
    if case.method == "dfsph":
        iterations = peer["mean_pressure_iterations"] + peer["mean_divergence_iterations"]
        evidence["iterations a frame"] = f"{substeps * iterations:.1f}"
    return Run(f"{peer['peer']} {peer['version']}", substeps * peer["ms_per_step"], evidence)


def races(options: Options) -> Iterator[Race]:
    for case in CASES:
        frames = max(1, round((options.seconds or case.seconds) / FRAME))
        scene = case.method, frames, options.threads
        matched = {"viscosity": VISCOSITY, "wall_friction": 0, "max_substep": case.dt}
        yield Race(
            f"{case.method.upper()} dam break, {frames} frames of {1e3 * FRAME:g} ms, "
            f"{options.threads} threads",
            [peer_dam_break(case, frames, options.threads)],
            our_dam_break("libfluidfx", *scene),
            our_dam_break("libfluidfx, matched", *scene, **matched, **case.settings),
            [
                f"The peer takes fixed steps of {1e3 * case.dt:g} ms. The matched run has its "
                "steps, viscosity, walls and tolerances or stiffness.",
                "Our particles keep their true mass; the peer's have 0.8 of it.",
                "The errors are measured without the solver, at evenly spread moments.",
                "The peer's bytes are its whole process; ours are the library's peak.",
            ],
            unit="ms a frame",
        )
