"""Make the README's pictures: simulate, export PLY sequences, and have Blender render them."""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import fluidfx as fx

FRAME_SECONDS = 1 / 60
EXPORTED_FRAMES = 3  # The last of a shot. The very last is rendered.

Frame = dict[str, fx.Mesh]


def dam_break(frames: int) -> Iterator[Frame]:
    tank = ((0, 0, 0), (1.6, 1, 0.9))
    water = fx.Particles(spacing=0.02)
    water.fill(fx.Shape.box((0, 0, 0), (0.5, 0.36, 0.6)))
    water.fill(fx.Shape.box((0, 0, 0), (1.6, 0.08, 0.9)))
    flip = fx.Flip(domain=tank, transfer="apic")
    waves = fx.Turbulence(
        domain=tank, detail=3, strength=5 / 3, max_height=0.016, curvature_radius=0.35
    )
    mesher = fx.Mesher(domain=tank)
    for frame in range(frames):
        flip.step(water, FRAME_SECONDS)
        waves.step(water, FRAME_SECONDS)
        if frame >= frames - EXPORTED_FRAMES:
            yield {"plain": mesher.build(water), "waves": mesher.build(water, turbulence=waves)}


def hammock(frames: int) -> Iterator[Frame]:
    room, side = ((-0.6, 0, -0.6), (0.6, 1.2, 0.6)), 33
    sheet = fx.Mesh.grid((-0.24, 0.3, -0.24), (0, 0, 0.48), (0.48, 0, 0), side, side)
    cloth = fx.Cloth(sheet, air_density=1.2, bend_stiffness=1e-3)
    cloth.pin([0, side - 1, side * side - side, side * side - 1])
    coupling = fx.Coupling()
    coupling.add_cloth(cloth)
    water, sph = fx.Particles(spacing=0.008), fx.Sph(domain=room, viscosity=5e-4)
    water.fill(fx.Shape.cylinder((0, 0.305, 0), (0, 0.345, 0), 0.12))
    tap = fx.Emitter(position=(-0.12, 0.5, -0.04), velocity=(0.6, -1.4, 0.2), radius=0.02)
    mesher = fx.Mesher(domain=room)
    for frame in range(frames):
        if frame >= frames - 24:  # Once the pool has settled.
            tap.step(water, FRAME_SECONDS)
        coupling.step(sph, water, FRAME_SECONDS)
        if frame >= frames - EXPORTED_FRAMES:
            yield {"poured": mesher.build(water), "cloth": cloth.mesh()}


def export(shot: Iterator[Frame], folder: Path) -> None:
    """Write each sequence, and beside each file what Blender has to find in it."""
    for number, frame in enumerate(shot, 1):
        for name, mesh in frame.items():
            path = folder / f"{name}_{number:04}.ply"
            mesh.write(path)
            facts = [len(mesh.vertices), len(mesh.triangles), mesh.bounds]
            path.with_suffix(".json").write_text(json.dumps(facts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the sequences and the pictures")
    parser.add_argument("--width", type=int, default=640, help="in pixels (default: 640)")
    parser.add_argument("--samples", type=int, default=32, help="a pixel (default: 32)")
    arguments = parser.parse_args()
    if not shutil.which("blender"):
        sys.exit("blender is not on the PATH")

    arguments.folder.mkdir(parents=True, exist_ok=True)
    export(dam_break(frames=90), arguments.folder)
    export(hammock(frames=75), arguments.folder)
    script = Path(__file__).parent / "support" / "render.py"
    blender = ["blender", "--background", "--factory-startup", "--python-exit-code", "1"]
    given = [arguments.folder.resolve(), arguments.width, arguments.samples]
    sys.exit(subprocess.call([*blender, "--python", script, "--", *map(str, given)]))


if __name__ == "__main__":
    main()
