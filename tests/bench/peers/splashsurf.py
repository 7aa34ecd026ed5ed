"""Time splashsurf's meshing of given particles. Prints one line of JSON.

Needs `pip install pysplashsurf` (tested with 0.14.1). RAYON_NUM_THREADS sets its threads. The
smoothing length, the threshold and the smoothing are those that its README recommends.
"""

import argparse
import json
import time
from importlib.metadata import version

import numpy as np
import pysplashsurf


def main() -> None:
    parser = argparse.ArgumentParser(description="Meshing by splashsurf")
    parser.add_argument("--particles", required=True, help=".npy of positions and velocities")
    parser.add_argument("--spacing", type=float, required=True, help="of the particles, in m")
    parser.add_argument("--cell", type=float, default=0.5, help="in spacings")
    parser.add_argument("--smooth", action="store_true", help="and give normals and velocities")
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    args = parser.parse_args()

    positions, velocities = np.load(args.particles)
    smoothing = {
        "mesh_cleanup": True,
        "mesh_smoothing_iters": 25,
        "mesh_smoothing_weights": True,
        "normals_smoothing_iters": 10,
        "compute_normals": True,
        "attributes_to_interpolate": {"velocity": velocities},
    }
    times = []
    for _ in range(args.repeats):
        start = time.perf_counter()
        surface, _ = pysplashsurf.reconstruction_pipeline(
            positions,
            particle_radius=args.spacing / 2,
            smoothing_length=2.0,  # This and cube_size are in particle radii.
            cube_size=2 * args.cell,
            iso_surface_threshold=0.6,
            **(smoothing if args.smooth else {"mesh_smoothing_weights": False}),
        )
        times.append(time.perf_counter() - start)
    corners = np.asarray(surface.mesh.vertices, float)[surface.mesh.triangles]
    result = {
        "peer": f"splashsurf {version('pysplashsurf')}",
        "seconds": min(times),
        "triangles": len(corners),
        "volume": np.linalg.det(corners).sum() / 6,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
