"""Cloth against Blender's and Newton's: a sheet that swings from two corners, and a drape.

Each solver has its own default fabric, as Blender's stiffness is not in SI. So read the times
together with the stretch and the crossings.
"""

from collections.abc import Iterator
from typing import Any

import fluidfx
from peers import drape, swing

from .peers import BLENDER, NEWTON, run_in_blender, run_in_python
from .race import Options, Race, Run

STRETCHES = {
    "max_stretch": "largest stretch, %",
    "final_max_stretch": "largest in the last frame, %",
    "final_mean_stretch": "mean in the last frame, %",
}
HEIGHTS = "centre_height_m_each_quarter_second"


def heights_of(result: dict[str, Any]) -> dict[str, str]:
    return {"centre's height each 0.5 s, m": " ".join(f"{y:.2f}" for y in result[HEIGHTS][1::2])}


def our_swing(frames: int, triangles: bool, threads: int) -> dict[str, Any]:
    """Run the scene of swing.py."""
    sheet = fluidfx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), swing.SIDE, swing.SIDE)
    if triangles:  # Only a mesh from Mesh.grid is known to be a grid.
        sheet = fluidfx.Mesh(sheet.vertices, sheet.triangles)
    cloth = fluidfx.Cloth(sheet, context=fluidfx.Context(threads=threads))
    cloth.pin(swing.PINS)
    result = swing.measure(lambda: cloth.step(1 / swing.FPS), lambda: cloth.positions, frames)
    return {"peer": "libfluidfx", **result}


def swing_run(result: dict[str, Any]) -> Run:
    evidence = {label: f"{100 * result[key]:.2f}" for key, label in STRETCHES.items()}
    return Run(result["peer"], result["ms_per_frame"], evidence | heights_of(result))


def swing_races(options: Options) -> Iterator[Race]:
    """Newton's cloth is always of triangles."""
    frames = max(1, round(options.seconds * swing.FPS)) if options.seconds else swing.FRAMES
    for triangles in (False, True):
        peers = []
        notes = ["All have self-collision on, but the sheet hardly meets itself in this scene."]
        if BLENDER.is_installed:
            settings = {"frames": frames, "self_collision": True, "triangles": triangles}
            peers.append(run_in_blender("blender_cloth.py", options.threads, **settings))
        if triangles and NEWTON.is_installed:
            peers.append(run_in_python("newton_swing.py", options.threads, frames=frames))
            notes.append("Newton uses one thread on a CPU. --threads=1 gives the others as many.")
        if peers:
            yield Race(
                f"Swinging sheet of {swing.SIDE} x {swing.SIDE} in "
                f"{'triangles' if triangles else 'quads'}, "
                f"{frames} steps of 1/{swing.FPS} s, {options.threads} threads",
                [swing_run(peer) for peer in peers],
                swing_run(our_swing(frames, triangles, options.threads)),
                notes=notes,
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
