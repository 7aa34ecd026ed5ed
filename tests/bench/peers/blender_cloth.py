"""Time Blender's cloth modifier (implicit mass-spring) on a swinging sheet.

Scene, in SI units, y up (Blender's z; the axes are swapped on the way in):
  sheet     1 x 1 m, 100 x 100 vertices joined into quads, flat and at rest in the plane
            y = 0, from (0, 0, 0) to (1, 0, 1)
  pins      the two adjacent corners (0, 0, 0) and (1, 0, 0)
  gravity   9.81 m/s^2 along -y; no obstacles
  time      48 frames of 1/24 s, 5 implicit steps each (the default quality)
  material  Blender's defaults: 0.3 kg per VERTEX, tension and compression 15, shear 5,
            angular bending 0.5, their dampings 5, 5, 5 and 0.5, air viscosity 1
  contact   with --self-collision: 2 iterations per step, distance 3 mm (the default of
            15 mm is more than the 10.1 mm between vertices)

Blender's stiffness and damping numbers are not SI, so match another solver by the
result instead. Stretch is length / rest length - 1 over the quads' edges: the largest
in any frame, and the largest and the mean in the last frame.

Run (tested with Blender 3.4.1; the solver's threads ignore -t, so set both counts):
  OMP_NUM_THREADS=2 blender -b --factory-startup -t 2 --python-exit-code 1 \\
      --python blender_cloth.py -- [--self-collision] | grep '^{'

The time is that of a frame change, which includes Blender's scene update and its
in-memory cache. Set-up and measuring are not timed.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import sys
import time

import bpy
import numpy as np

FPS = 24


def peak_rss_mib() -> float:
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, 1)


def build_sheet(args: argparse.Namespace) -> bpy.types.Object:
    """Replace the start-up scene with the pinned sheet."""
    for item in list(bpy.data.objects):
        bpy.data.objects.remove(item)
    scene = bpy.context.scene
    scene.render.fps = FPS
    scene.gravity = (0, 0, -9.81)

    side = args.side
    vertices = [(i / (side - 1), j / (side - 1), 0) for j in range(side) for i in range(side)]
    corners = (j * side + i for j in range(side - 1) for i in range(side - 1))
    mesh = bpy.data.meshes.new("sheet")
    faces = np.array([(v, v + 1, v + side + 1, v + side) for v in corners])
    if args.triangles:
        faces = faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    mesh.from_pydata(vertices, [], faces.tolist())
    sheet = bpy.data.objects.new("sheet", mesh)
    scene.collection.objects.link(sheet)
    sheet.vertex_groups.new(name="pins").add([0, side - 1], 1.0, "REPLACE")

    cloth = sheet.modifiers.new("cloth", "CLOTH")
    cloth.point_cache.frame_end = args.frames + 1
    cloth.settings.vertex_group_mass = "pins"
    cloth.settings.quality = args.quality
    cloth.settings.mass = args.vertex_mass
    cloth.settings.air_damping = args.air_viscosity
    cloth.collision_settings.use_collision = False
    cloth.collision_settings.use_self_collision = args.self_collision
    cloth.collision_settings.self_distance_min = args.self_distance
    return sheet


def positions(sheet: bpy.types.Object) -> np.ndarray:
    """Return the simulated vertices as a (side, side, 3) array in Blender's axes."""
    vertices = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    flat = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", flat)
    side = round(len(vertices) ** 0.5)
    return flat.reshape(side, side, 3)


def edge_stretch(grid: np.ndarray) -> np.ndarray:
    lengths = [np.linalg.norm(np.diff(grid, axis=axis), axis=2).ravel() for axis in (0, 1)]
    return np.concatenate(lengths) * (len(grid) - 1) - 1


def main() -> None:
    parser = argparse.ArgumentParser(prog="blender_cloth.py", description="Swinging sheet")
    parser.add_argument("--side", type=int, default=100, help="vertices along one side")
    parser.add_argument("--triangles", action="store_true", help="cut each quad in two")
    parser.add_argument("--frames", type=int, default=48)
    parser.add_argument("--quality", type=int, default=5, help="steps per frame")
    parser.add_argument("--vertex-mass", type=float, default=0.3, help="in kg")
    parser.add_argument("--air-viscosity", type=float, default=1.0)
    parser.add_argument("--self-collision", action="store_true")
    parser.add_argument("--self-distance", type=float, default=0.003, help="in m")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    if args.frames < 1 or args.side < 2:
        parser.error("--frames must be at least 1 and --side at least 2")

    bare_rss = peak_rss_mib()
    sheet = build_sheet(args)
    scene = bpy.context.scene
    scene.frame_set(1)
    seconds = cpu_seconds = max_stretch = 0.0
    centre_heights = []
    for frame in range(2, args.frames + 2):
        wall, cpu = time.perf_counter(), time.process_time()
        scene.frame_set(frame)
        seconds += time.perf_counter() - wall
        cpu_seconds += time.process_time() - cpu
        grid = positions(sheet)
        stretch = edge_stretch(grid)
        max_stretch = max(max_stretch, float(stretch.max()))
        centre_heights.append(round(float(grid[..., 2].mean()), 4))

    result = {
        "peer": f"Blender {bpy.app.version_string} cloth",
        "settings": vars(args),
        "threads": scene.render.threads,
        "omp_num_threads": os.environ.get("OMP_NUM_THREADS"),
        "vertices": args.side**2,
        "ms_per_frame": round(1e3 * seconds / args.frames, 1),
        "cores_busy": round(cpu_seconds / seconds, 2),
        "max_stretch": round(max_stretch, 4),
        "final_max_stretch": round(float(stretch.max()), 4),
        "final_mean_stretch": round(float(stretch.mean()), 4),
        "centre_height_m_each_quarter_second": centre_heights[FPS // 4 - 1 :: FPS // 4],
        "peak_rss_mib": peak_rss_mib(),
        "bare_rss_mib": bare_rss,
    }
    print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
