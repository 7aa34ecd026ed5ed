"""Time Mantaflow's surface turbulence (Mercier et al. 2015) over a FLIP dam break.

The coarse liquid is the default scene of mantaflow_flip.py, which must lie beside this
file: a 1 m cube of water in a 3 x 2 x 1 m tank, cell size h = 1/32 m, 8 particles per
cell, steps of 1/120 s. One frame is one FLIP step followed by one turbulence call, and
only that call is timed. The first call builds the surface and is reported apart;
48 frames (0.4 s) follow it.

The parameters are those of Mantaflow's example scene:
  outer, inner radius  h, h / 2 (31.25 and 15.6 mm)
  point spacing        pi * (outer + inner) / 12 = 0.393 h (12.3 mm) nominal; the
                       nearest neighbour ends up about 15 mm away
  neighbourhoods       0.75 h for normals and smoothing, 0.825 h for waves
  maintenance          6 iterations per frame, 36 in the first call
  waves                one explicit step per frame, no substeps, 0.005 long on a clock
                       of their own. Per frame: travel 0.16 h (0.6 m/s), damping 2.5e-4
  wave height          at most 0.5 h; seeds at most half of that, growing by 5 % of
                       their limit per frame where the curvature measure exceeds
                       0.025 h (blended over +-0.01 h)

Mantaflow's turbulence code assumes a cubic tank, as long as the longest side. It
therefore misses the wall at z = 1 m and covers that side of the liquid with points as
well ("points_behind_wall"), and it clears search grids that span the whole cube.
Compare solvers by the time per point.

Run (tested with Blender 3.4.1; -t is the thread count):
  blender -b --factory-startup -t 2 --python-exit-code 1 \\
      --python mantaflow_turbulence.py -- [--dump FOLDER] | grep '^{'

--dump writes coarse_NNNN.npy (the input) and surface_NNNN.npy (the displaced points)
for every frame, 0000 being the first call: float32, shape (n, 3), in metres. A coarse
particle keeps its row from frame to frame.
"""

from __future__ import annotations

import argparse
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))
from mantaflow_flip import (  # noqa: E402
    TANK_M,
    DamBreak,
    load_manta,
    peak_rss_mib,
    script_arguments,
)

PARAMETERS = {  # lengths in cells
    "outerRadius": 1.0,
    "surfaceDensity": 12,
    "nbSurfaceMaintenanceIterations": 6,
    "dt": 0.005,
    "waveSpeed": 32.0,
    "waveDamping": 0.05,
    "waveMaxAmplitude": 0.5,
    "waveMaxFrequency": 128.0,
    "waveMaxSeedingAmplitude": 0.5,
    "waveSeedFrequency": 4.0,
    "waveSeedStepSizeRatioOfMax": 0.05,
    "waveSeedingCurvatureThresholdRegionCenter": 0.025,
    "waveSeedingCurvatureThresholdRegionRadius": 0.01,
}
WAVE_CHANNELS = ("H", "DtH", "Source", "Seed", "SeedAmplitude")


class FineSurface:
    """The fine points over a dam break. Mantaflow supports only one per process."""

    def __init__(self, dam: DamBreak) -> None:
        manta = self.manta = dam.manta
        points = dam.solver.create(manta.BasicParticleSystem)
        self.displaced = dam.solver.create(manta.BasicParticleSystem)
        self.state: dict[str, Any] = {
            "res": max(dam.grid),
            "flags": dam.flags,
            "coarseParts": dam.particles,
            "coarsePartsPrevPos": dam.particles.create(manta.PdataVec3),
            "surfPoints": points,
            "surfacePointsDisplaced": self.displaced,
            "surfaceNormals": points.create(manta.PdataVec3),
        }
        for channel in WAVE_CHANNELS:
            self.state[f"surfaceWave{channel}"] = points.create(manta.PdataReal)

        # The surface does not follow particles marked as new, and the mark stays until
        # the next seeding. Seeding from an empty grid clears it and adds nothing.
        empty = dam.solver.create(manta.FlagGrid)
        manta.sampleFlagsWithParticles(
            flags=empty, parts=dam.particles, discretization=1, randomness=0
        )

    def update(self) -> tuple[float, float]:
        """Run one frame and return its wall and processor time in seconds."""
        wall, cpu = time.perf_counter(), time.process_time()
        self.manta.particleSurfaceTurbulence(**self.state, **PARAMETERS)
        return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="mantaflow_turbulence.py", description="Surface turbulence over a dam break"
    )
    parser.add_argument("--cells-per-metre", type=int, default=32)
    parser.add_argument("--frames", type=int, default=48)
    parser.add_argument("--dump", type=Path, metavar="FOLDER")
    args = parser.parse_args(script_arguments())
    if args.frames < 1:
        parser.error("--frames must be at least 1")

    manta = load_manta()
    bare_rss = peak_rss_mib()
    dam = DamBreak(manta, args.cells_per_metre)
    surface = FineSurface(dam)
    timings, counts = [], []
    for frame in range(args.frames + 1):
        dam.step()
        timings.append(surface.update())
        counts.append(surface.displaced.pySize())
        if args.dump:
            args.dump.mkdir(parents=True, exist_ok=True)
            np.save(args.dump / f"coarse_{frame:04d}.npy", dam.positions_m(dam.particles))
            np.save(args.dump / f"surface_{frame:04d}.npy", dam.positions_m(surface.displaced))

    seconds, cpu_seconds = (sum(column) for column in zip(*timings[1:], strict=True))
    peak_rss = peak_rss_mib()
    points = dam.positions_m(surface.displaced)
    spacing = 1.5 * math.pi * PARAMETERS["outerRadius"] / PARAMETERS["surfaceDensity"]
    result = {
        "peer": f"Mantaflow surface turbulence, Blender {bpy.app.version_string}",
        "threads": bpy.context.scene.render.threads,
        "cell_m": dam.cell_m,
        "frame_s": dam.dt_s,
        "frames": args.frames,
        "spacing_m": round(spacing * dam.cell_m, 5),
        "coarse_particles": dam.particles.pySize(),
        "points_first": counts[0],
        "points_mean": round(sum(counts[1:]) / args.frames),
        "points_last": counts[-1],
        "points_behind_wall": int((points[:, 2] > TANK_M[2]).sum()),
        "init_ms": round(1e3 * timings[0][0]),
        "ms_per_frame": round(1e3 * seconds / args.frames, 1),
        "us_per_point_frame": round(1e6 * seconds / sum(counts[1:]), 2),
        "cores_busy": round(cpu_seconds / seconds, 2),
        "peak_rss_mib": peak_rss,
        "bare_rss_mib": bare_rss,
        "parameters": PARAMETERS,
    }
    print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
