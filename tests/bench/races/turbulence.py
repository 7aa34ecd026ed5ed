"""Turbulence against its authors' code in Mantaflow, on the very same particles."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import fluidfx

from . import dam_break
from .peers import run_in_blender
from .race import Options, Race, Run


def evenness(points: np.ndarray, spacing: float) -> dict[str, str]:
    """Describe the distances from a sample of the points to their nearest neighbours."""
    sample = points[:: len(points) // 1000 + 1]
    nearest = [np.partition(np.linalg.norm(points - p, axis=1), 1)[1] / spacing for p in sample]
    return {
        "nearest point, the peer's spacings": f"{np.mean(nearest):.2f}",
        "its deviation over its mean": f"{np.std(nearest) / np.mean(nearest):.2f}",
    }


def matched_settings(peer: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that give the peer's point spacing, rounds and waves."""
    cell, dt, theirs = peer["cell_m"], peer["frame_s"], peer["parameters"]
    return {
        "detail": cell / 2 / peer["spacing_m"],
        "rounds": theirs["nbSurfaceMaintenanceIterations"],
        "speed": theirs["waveSpeed"] * theirs["dt"] * cell / dt,
        "wavelength": 2 * np.pi * cell / theirs["waveSeedFrequency"],
        "strength": 4 / 3,  # Sources of a quarter of a cell.
        "max_height": theirs["waveMaxAmplitude"] * cell,
    }


def our_run(name: str, dump: Path, peer: dict[str, Any], threads: int, **settings: Any) -> Run:
    """Follow the particles that the peer dumped."""
    context = fluidfx.Context(threads=threads)
    waves = fluidfx.Turbulence(domain=((0, 0, 0), dam_break.TANK), context=context, **settings)
    seconds, counts = [], []
    for path in sorted(dump.glob("coarse_*.npy")):
        water = fluidfx.Particles(spacing=peer["cell_m"] / 2, context=context)
        water.add(np.load(path))  # Rows keep their particle, so the generated ids match.
        start = time.perf_counter()
        waves.step(water, peer["frame_s"])
        fine = waves.points()
        seconds.append(time.perf_counter() - start)
        counts.append(len(fine))
    evidence = {
        "points": f"{np.mean(counts[1:]):.0f}",
        "ms a frame": f"{1e3 * np.mean(seconds[1:]):.1f}",
        "ms for the first": f"{1e3 * seconds[0]:.0f}",
    } | evenness(fine.positions, peer["spacing_m"])
    return Run(name, 1e6 * sum(seconds[1:]) / sum(counts[1:]), evidence)


def races(options: Options) -> Iterator[Race]:
    for cells in (16, 32):
        # The peer's frames shorten with its cells.
        frames = options.seconds and max(1, round(options.seconds * cells * 3.75))
        with tempfile.TemporaryDirectory() as folder:
            dump, threads = Path(folder), options.threads
            peer = run_in_blender(
                "mantaflow_turbulence.py", threads, cells_per_metre=cells, dump=dump, frames=frames
            )
            evidence = {
                "points": f"{peer['points_mean']}",
                "ms a frame": f"{peer['ms_per_frame']:.1f}",
                "ms for the first": f"{peer['init_ms']}",
            } | evenness(np.load(max(dump.glob("surface_*.npy"))), peer["spacing_m"])
            yield Race(
                f"Turbulence on a dam break, {cells} cells a metre, {peer['frames']} frames, "
                f"{threads} threads",
                [Run("Mantaflow", peer["us_per_point_frame"], evidence)],
                our_run("libfluidfx", dump, peer, threads),
                our_run("libfluidfx, matched", dump, peer, threads, **matched_settings(peer)),
                ["The matched run has the peer's point spacing, rounds and waves."],
                unit="microseconds a point and frame",
            )
