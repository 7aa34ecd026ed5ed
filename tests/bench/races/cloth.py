"""Cloth against Blender's and Newton's: a sheet that swings from two corners, and a drape.

Each solver has its own default fabric, as Blender's stiffness is not in SI. So read the times
together with the stretch and the crossings.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import fluidfx
from peers import drape

from .peers import BLENDER, NEWTON, run_in_blender, run_in_python
from .race import Options, Race, Run

SIDE = 100
FPS = 24
STRETCHES = {
    "max_stretch": "largest stretch, %",
    "final_max_stretch": "largest in the last frame, %",
    "final_mean_stretch": "mean in the last frame, %",
}
HEIGHTS = "centre_height_m_each_quarter_second"


def heights_of(result: dict[str, Any]) -> dict[str, str]:
    return {"centre's height each 0.5 s, m": " ".join(f"{y:.2f}" for y in result[HEIGHTS][1::2])}


def our_swing(frames: int, triangles: bool, threads: int) -> dict[str, Any]:
    """Run the scene of blender_cloth.py, and measure what that script does."""
    sheet = fluidfx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), SIDE, SIDE)
    if triangles:  # Only a mesh from Mesh.grid is known to be a grid.
        sheet = fluidfx.Mesh(sheet.vertices, sheet.triangles)
    cloth = fluidfx.Cloth(sheet, context=fluidfx.Context(threads=threads))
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
        "peer": "libfluidfx",
        "ms_per_frame": 1e3 * seconds / frames,
        "max_stretch": max(largest),
        "final_max_stretch": largest[-1],
        "final_mean_stretch": stretch.mean(),
        HEIGHTS: heights[FPS // 4 - 1 :: FPS // 4],
    }


def swing_run(result: dict[str, Any]) -> Run:
    evidence = {label: f"{100 * result[key]:.2f}" for key, label in STRETCHES.items()}
    return Run(result["peer"], result["ms_per_frame"], evidence | heights_of(result))


def swing_races(options: Options) -> Iterator[Race]:
    frames = max(1, round((options.seconds or 2) * FPS))
    for triangles in (False, True):
        ours = our_swing(frames, triangles, options.threads)
        peer = run_in_blender(
            "blender_cloth.py",
            options.threads,
            frames=frames,
            self_collision=True,
            triangles=triangles,
        )
        yield Race(
            f"Swinging sheet of {SIDE} x {SIDE} in {'triangles' if triangles else 'quads'}, "
            f"{frames} steps of 1/{FPS} s, {options.threads} threads",
            [swing_run(peer)],
            swing_run(ours),
            notes=["Both have self-collision on, but the sheet hardly meets itself in this scene."],
        )


def our_drape(frames: int) -> dict[str, Any]:
    """Run the scene of drape.py."""
    context = fluidfx.Context(threads=1)
    corner = (-0.5, drape.DROP_HEIGHT, -0.5)
    sheet = fluidfx.Mesh.grid(corner, (1, 0, 0), (0, 0, 1), drape.SIDE, drape.SIDE)
    cloth = fluidfx.Cloth(sheet, context=context)
    sphere = fluidfx.Shape.sphere(drape.SPHERE_CENTRE, drape.SPHERE_RADIUS, context=context)
    cloth.add_collider(sphere)
    cloth.add_collider(fluidfx.Shape.box((-3, -1, -3), (3, 0, 3), context=context))
    result = drape.measure(
        lambda: cloth.step(1 / drape.FPS), lambda: cloth.positions, sheet.triangles, frames
    )
    return {"solver": "libfluidfx", **result}


def drape_run(result: dict[str, Any]) -> Run:
    evidence = {
        "the slowest step": f"{result['cpu_ms_slowest_frame']:.1f}",
        "mean strain, %": f"{100 * result['mean_strain']:.2f}",
        "largest strain, %": f"{100 * result['max_strain']:.1f}",
        "most crossings in a frame": str(result["most_crossings"]),
        "tested frames with crossings": result["tested_frames_with_crossings"],
        "least gap to the solids, mm": f"{1e3 * result['least_gap_to_solids_m']:.2f}",
    }
    return Run(result["solver"], result["cpu_ms_per_frame"], evidence | heights_of(result))


def drape_races(options: Options) -> Iterator[Race]:
    """All get one thread, because Newton uses no more on a CPU."""
    frames = max(1, round(options.seconds * drape.FPS)) if options.seconds else drape.FRAMES
    peers = []
    if BLENDER.is_installed:
        peers.append(run_in_blender("blender_drape.py", 1, frames=frames))
    if NEWTON.is_installed:
        peers.append(run_in_python("newton_drape.py", 1, frames=frames))
    yield Race(
        f"Sheet of {drape.SIDE} x {drape.SIDE} draped over a sphere, "
        f"{frames} steps of 1/{drape.FPS} s, 1 thread",
        [drape_run(peer) for peer in peers],
        drape_run(our_drape(frames)),
        unit="ms of CPU time a step",
    )
