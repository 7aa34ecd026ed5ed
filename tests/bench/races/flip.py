"""FLIP against the Mantaflow in Blender."""

import time
from collections.abc import Iterator

import numpy as np

import fluidfx

from . import dam_break
from .peers import run_in_blender
from .race import Options, Race, Run


def our_dam_break(cell: float, dt: float, steps: int, threads: int) -> Run:
    """Run the scene of mantaflow_flip.py with default settings."""
    context = fluidfx.Context(threads=threads)
    water = dam_break.block_of_water(cell / 2, context)
    jitter = np.random.default_rng(0).uniform(-0.025 * cell, 0.025 * cell, (len(water), 3))
    water.positions = water.positions + jitter
    flip = fluidfx.Flip(domain=((0, 0, 0), dam_break.TANK), context=context)

    seconds = 0.0
    stats = []
    for _ in range(steps):
        start = time.perf_counter()
        flip.step(water, dt)
        seconds += time.perf_counter() - start
        last = flip.stats
        stats.append((last.substeps, last.iterations, last.residual))
    substeps, iterations, residuals = np.transpose(stats)

    evidence = dam_break.evidence_of(water) | {
        "tolerance on |div u| dt": f"{flip.tolerance:.1e}",
        "largest residual": f"{residuals.max():.1e}",
        "substeps a step": f"{substeps.mean():.2f}",
        "iterations a step": f"{iterations.mean():.1f}",
        "bytes a particle": f"{context.stats.memory_peak / len(water):.0f}",
    }
    return Run("libfluidfx", 1e3 * seconds / steps, evidence)


def races(options: Options) -> Iterator[Race]:
    for cells in (32, 64):
        peer = run_in_blender(
            "mantaflow_flip.py", options.threads, cells_per_metre=cells, seconds=options.seconds
        )
        end, dt, steps = peer["final"], peer["dt_s"], peer["steps"]
        evidence = dam_break.evidence(
            end["particles"], end["front_m"], end["centre_height_m"], end["energy_ratio"]
        ) | {"tolerance on |div u| dt": f"{peer['settings']['tolerance']:.1e}"}
        yield Race(
            f"FLIP dam break, {cells} cells a metre, {steps} steps of 1/{1 / dt:.0f} s, "
            f"{options.threads} threads",
            [Run(peer["peer"], peer["ms_per_step"], evidence)],
            our_dam_break(1 / cells, dt, steps, options.threads),
        )
