"""Turbulence against its authors' code in Mantaflow, on the very same particles."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import fluidfx

from . import dam_break
from .race import THREADS, Race, Run, run_in_blender


def evenness(points: np.ndarray, spacing: float) -> dict[str, str]:
    """Describe the distances from a sample of the points to their nearest neighbours."""
    sample = points[:: len(points) // 1000 + 1]
    nearest = [np.partition(np.linalg.norm(points - p, axis=1), 1)[1] / spacing for p in sample]
    return {
        "nearest point, in spacings": f"{np.mean(nearest):.2f}",
        "its deviation over its mean": f"{np.std(nearest) / np.mean(nearest):.2f}",
    }


def our_run(dump: Path, peer: dict[str, Any], rounds: int) -> Run:
    """Follow the dumped particles with the peer's point spacing and waves."""
    context = fluidfx.Context(threads=THREADS)
    cell, dt, settings = peer["cell_m"], peer["frame_s"], peer["parameters"]
    waves = fluidfx.Turbulence(
        domain=((0, 0, 0), dam_break.TANK),
        detail=cell / 2 / peer["spacing_m"],
        rounds=rounds,
        speed=settings["waveSpeed"] * settings["dt"] * cell / dt,
        wavelength=2 * np.pi * cell / settings["waveSeedFrequency"],
        strength=4 / 3,  # Sources of a quarter of a cell.
        max_height=settings["waveMaxAmplitude"] * cell,
        context=context,
    )
    seconds, counts = [], []
    for path in sorted(dump.glob("coarse_*.npy")):
        water = fluidfx.Particles(spacing=cell / 2, context=context)
        water.add(np.load(path))  # Rows keep their particle, so the generated ids match.
        start = time.perf_counter()
        waves.step(water, dt)
        fine = waves.points()
        seconds.append(time.perf_counter() - start)
        counts.append(len(fine))
    evidence = {
        "points": f"{np.mean(counts[1:]):.0f}",
        "ms a frame": f"{1e3 * np.mean(seconds[1:]):.1f}",
        "ms for the first": f"{1e3 * seconds[0]:.0f}",
    } | evenness(fine.positions, peer["spacing_m"])
    return Run("libfluidfx", 1e6 * sum(seconds[1:]) / sum(counts[1:]), evidence)


def races(folder: Path, seconds: float | None) -> Iterator[Race]:
    for cells in (16, 32):
        with tempfile.TemporaryDirectory() as name:
            dump = Path(name)
            arguments = ["--cells-per-metre", str(cells), "--dump", name]
            if seconds is not None:  # The peer's frames shorten with its cells.
                arguments += ["--frames", str(max(1, round(seconds * cells * 3.75)))]
            peer = run_in_blender(folder / "mantaflow_turbulence.py", *arguments)
            evidence = {
                "points": f"{peer['points_mean']}",
                "ms a frame": f"{peer['ms_per_frame']:.1f}",
                "ms for the first": f"{peer['init_ms']}",
            } | evenness(np.load(max(dump.glob("surface_*.npy"))), peer["spacing_m"])
            peers_rounds = peer["parameters"]["nbSurfaceMaintenanceIterations"]
            for rounds in (peers_rounds, fluidfx.Turbulence().rounds, 2):
                yield Race(
                    f"Turbulence on a dam break, {cells} cells a metre, {peer['frames']} frames, "
                    f"{rounds} rounds against {peers_rounds}, {THREADS} threads",
                    Run("Mantaflow", peer["us_per_point_frame"], evidence),
                    our_run(dump, peer, rounds),
                    unit="microseconds a point and frame",
                )
