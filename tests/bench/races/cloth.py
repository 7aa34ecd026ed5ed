"""Cloth against Blender's, on a sheet that swings from two corners.

The peer's stiffness is not in SI, so ours is matched by the result: it may stretch no more.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import fluidfx

from .race import THREADS, Race, Run, run_in_blender

SIDE = 100
FPS = 24
SELF_DISTANCE = 0.003
SETTINGS: dict[str, Any] = {"target_substep": 0.0007, "strain_limit": 0.003, "air_density": 1.2}
MARKS = {False: 15, True: 5}  # By self-collision.
STRETCHES = {
    "max_stretch": "largest stretch, %",
    "final_max_stretch": "largest in the last frame, %",
    "final_mean_stretch": "mean in the last frame, %",
}
HEIGHTS = "centre_height_m_each_quarter_second"


def our_sheet(frames: int, self_collision: bool) -> dict[str, Any]:
    """Run the scene of blender_cloth.py, and measure what that does."""
    context = fluidfx.Context(threads=THREADS)
    sheet = fluidfx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), SIDE, SIDE)
    cloth = fluidfx.Cloth(
        sheet, self_collision=self_collision, thickness=SELF_DISTANCE, context=context, **SETTINGS
    )
    cloth.pin([0, SIDE - 1])

    seconds = 0.0
    largest, heights = [], []
    for _ in range(frames):
        start = time.perf_counter()
        cloth.step(1 / FPS)
        seconds += time.perf_counter() - start
        grid = cloth.positions.reshape(SIDE, SIDE, 3)
        lengths = [np.linalg.norm(np.diff(grid, axis=axis), axis=2).ravel() for axis in (0, 1)]
        stretch = np.concatenate(lengths) * (SIDE - 1) - 1
        largest.append(stretch.max())
        heights.append(grid[..., 1].mean())
    return {
        "ms_per_frame": 1e3 * seconds / frames,
        "max_stretch": max(largest),
        "final_max_stretch": largest[-1],
        "final_mean_stretch": stretch.mean(),
        HEIGHTS: heights[FPS // 4 - 1 :: FPS // 4],
    }


def as_run(name: str, result: dict[str, Any]) -> Run:
    evidence = {label: f"{100 * result[key]:.2f}" for key, label in STRETCHES.items()}
    evidence["centre's height each 0.5 s, m"] = " ".join(f"{y:.2f}" for y in result[HEIGHTS][1::2])
    return Run(name, result["ms_per_frame"], evidence)


def races(folder: Path, seconds: float | None) -> Iterator[Race]:
    frames = max(1, round((seconds or 2) * FPS))
    os.environ["OMP_NUM_THREADS"] = str(THREADS)  # The peer's solver ignores Blender's own count.
    for self_collision, mark in MARKS.items():
        options = [f"--frames={frames}", *(["--self-collision"] if self_collision else [])]
        ours = our_sheet(frames, self_collision)
        peer = run_in_blender(folder / "blender_cloth.py", *options)
        looser = [label for key, label in STRETCHES.items() if ours[key] > peer[key]]
        verdict = f"MORE by: {'; '.join(looser)}" if looser else "no more"
        notes = [
            f"The mark is {mark} times, at no more stretch. Ours stretches {verdict}.",
            "Our settings: " + ", ".join(f"{key}={value}" for key, value in SETTINGS.items()),
        ]
        title = f"Cloth of {SIDE} x {SIDE}, {'with' if self_collision else 'no'} self-collision"
        yield Race(
            f"{title}, {frames} steps of 1/{FPS} s, {THREADS} threads",
            as_run(peer["peer"], peer),
            as_run("libfluidfx", ours),
            notes,
        )
