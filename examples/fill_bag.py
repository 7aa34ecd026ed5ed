"""Fill a cloth bag from a tap, weigh it by the force on the pins at its rim, and draw it."""

import argparse
import sys

import numpy as np

import fluidfx as fx

ROOM = ((-0.3, 0, -0.3), (0.3, 0.7, 0.3))
RIM, RADIUS, DEPTH = 0.5, 0.14, 0.3  # Of the bag, in metres.
AROUND, RINGS = 20, 10  # Its vertices.
FPS = 30


def sew_bag() -> fx.Mesh:
    """Return half an ellipsoid, whose first vertices are the rim. Quads drape as woven fabric."""
    ring, turn = np.mgrid[:RINGS, :AROUND].reshape(2, -1)
    slope, angle = ring / RINGS * np.pi / 2, turn / AROUND * 2 * np.pi
    radius, height = RADIUS * np.cos(slope), RIM - DEPTH * np.sin(slope)
    vertices = np.column_stack([radius * np.cos(angle), height, radius * np.sin(angle)])

    here, beside = ring * AROUND + turn, ring * AROUND + (turn + 1) % AROUND
    quads = np.column_stack([here, beside, beside + AROUND, here + AROUND])[:-AROUND]
    bottom = here[-AROUND:]
    return fx.Mesh.polygons(vertices, [*quads.flat, *bottom], [4] * len(quads) + [AROUND])


def fill(bag: fx.Cloth, water: fx.Particles) -> float:
    """Pour for a second, wait for two, and return the pins' mean load in the last one, in N."""
    tap = fx.Emitter(position=(0, RIM + 0.1, 0), velocity=(0, -1, 0), radius=0.04)
    sph, coupling = fx.Sph(domain=ROOM), fx.Coupling()
    coupling.add_cloth(bag)

    loads = []
    for frame in range(3 * FPS):
        if frame < FPS:
            tap.step(water, 1 / FPS)
        coupling.step(sph, water, 1 / FPS)  # In place of sph.step and bag.step.
        loads.append(-bag.pin_force[1])
    return float(np.mean(loads[-FPS:]))  # The bag still bounces.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the PNG file to write")
    arguments = parser.parse_args()

    water = fx.Particles(spacing=0.02)
    bag = fx.Cloth(sew_bag(), stretch_stiffness=2000)
    bag.pin(range(AROUND))
    load = fill(bag, water)

    poured = len(water) * water.spacing**3
    weight = -bag.gravity[1] * (poured * water.density + bag.masses.sum())
    print(
        f"The bag and {1000 * poured:.1f} litres weigh {weight:.1f} N. The pins bear {load:.1f} N."
    )

    preview = fx.Preview(width=480, height=480)
    preview.frame_box(bag.mesh().bounds, direction=(-0.25, -1.6, -1))
    preview.draw_tank(ROOM)
    preview.draw_mesh(bag.mesh(), color=(0.9, 0.8, 0.6))
    # Drawn at the default radius, the water would bulge further through the cloth.
    preview.draw_particles(water, radius=0.7 * water.spacing)
    preview.write(arguments.picture)


if __name__ == "__main__":
    try:
        main()
    except fx.Error as error:
        sys.exit(str(error))
