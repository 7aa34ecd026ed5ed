"""Add waves to another program's particle cache, and write its surface as a PLY file a frame."""

import argparse
import math
import re
import sys
from pathlib import Path

import fluidfx as fx


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="folder of numbered particle files")
    parser.add_argument("target", type=Path, help="folder for surface_0001.ply and so on")
    parser.add_argument("--spacing", type=float, help="metres: twice the particles' radius")
    parser.add_argument("--fps", type=float, required=True, help="files per simulated second")
    parser.add_argument("--files", default="*.vtk", help="which files to take (default: *.vtk)")
    parser.add_argument("--tank", type=float, nargs=6, metavar="M", help="lower and upper corner")
    arguments = parser.parse_args()
    if not 0 < arguments.fps < math.inf:
        parser.error("--fps must be positive")
    return arguments


def find_frames(folder: Path, pattern: str) -> list[tuple[int, Path]]:
    """Order the files by the last number in their names, so that 10 comes after 9."""
    frames, sequences = [], set()
    for path in folder.glob(pattern):
        if name := re.fullmatch(r"(.*?)(\d+)(\D*)", path.stem):
            frames.append((int(name[2]), path))
            sequences.add(f"{name[1]}*{name[3]}{path.suffix}")
    if not frames:
        sys.exit(f"{folder} has no numbered files that match {pattern}")
    if len(sequences) > 1:
        sys.exit(f"{folder} has several sequences; give --files one of {sorted(sequences)}")
    return sorted(frames)


def main() -> None:
    arguments = parse_arguments()
    frames = find_frames(arguments.source, arguments.files)
    tank = (arguments.tank[:3], arguments.tank[3:]) if arguments.tank else None
    waves, mesher = fx.Turbulence(domain=tank), fx.Mesher(domain=tank)
    arguments.target.mkdir(parents=True, exist_ok=True)

    previous = frames[0][0] - 1
    for number, path in frames:
        water = fx.Particles.read(path, spacing=arguments.spacing)
        if len(water) and not water.from_file:
            sys.exit(f"{path} has neither ids nor velocities; export one of them")
        waves.match = "id" if "ids" in water.from_file else "velocity"
        waves.step(water, (number - previous) / arguments.fps)
        surface = mesher.build(water, turbulence=waves)
        surface.write(arguments.target / f"surface_{number:04}.ply")
        print(f"{path.name}: {len(water)} particles, matched by {waves.match}: {surface}")
        previous = number


if __name__ == "__main__":
    try:
        main()
    except (fx.Error, OSError) as error:
        sys.exit(str(error))
