"""Sew a dress from two flat panels round a body, walk it, and draw it."""

import argparse
import sys

import numpy as np
from numpy.typing import NDArray

import fluidfx as fx

Points = NDArray[np.float64]

FPS = 60
SPEED, STRIDE = 1.0, 1.1  # m/s along z, and seconds for two steps.
HIP, KNEE, SHOULDER, HEM = 0.92, 0.5, 1.46, 0.5  # Heights, in metres.
COLUMNS, ROWS = 21, 33  # The vertices of a panel.
AROUND = 16  # Those of a ring of the body.

# Rings of the body: a height, and the radii along x and z.
TORSO = [
    *((0.82, 0.1, 0.06), (0.88, 0.17, 0.11), (0.98, 0.17, 0.11), (1.1, 0.13, 0.09)),
    *((1.28, 0.16, 0.11), (1.39, 0.18, 0.08), (1.44, 0.13, 0.06), (1.48, 0.045, 0.045)),
    *((1.53, 0.045, 0.045), (1.58, 0.075, 0.085), (1.68, 0.08, 0.09), (1.74, 0.04, 0.05)),
]
LEG = [
    (y, r, r) for y, r in ((0.02, 0.035), (0.34, 0.055), (KNEE, 0.05), (0.62, 0.062), (0.95, 0.075))
]


def quads(columns: int, rows: int, *, closed: bool = False) -> NDArray[np.int64]:
    row, column = np.mgrid[: rows - 1, : columns if closed else columns - 1].reshape(2, -1)
    here, beside = row * columns + column, row * columns + (column + 1) % columns
    return np.column_stack([here, beside, beside + columns, here + columns])


def loft(rings: list[tuple[float, float, float]], x: float) -> fx.Mesh:
    """Return a closed part of the body."""
    angles = np.linspace(0, -2 * np.pi, AROUND, endpoint=False)
    vertices = [(x + a * np.cos(t), y, b * np.sin(t)) for y, a, b in rings for t in angles]
    sides, cap = quads(AROUND, len(rings), closed=True), np.arange(AROUND)
    corners = [*sides.flat, *cap[::-1], *(cap + len(vertices) - AROUND)]
    return fx.Mesh.polygons(vertices, corners, [4] * len(sides) + [AROUND] * 2)


def cut_dress() -> tuple[fx.Mesh, NDArray[np.int64], NDArray[np.int64]]:
    """Return a panel before and one behind the body, the pairs to sew, and the straps' vertices."""
    down, across = np.mgrid[0 : 1 : ROWS * 1j, -1 : 1 : COLUMNS * 1j].reshape(2, -1)
    x = across * np.interp(down, (0, 0.2, 0.4, 1), (0.17, 0.235, 0.225, 0.42))
    neckline = 0.09 * (1 - (across / 0.5) ** 2).clip(0) * (1 - 3 * down).clip(0)
    front = np.column_stack([x, SHOULDER + (HEM - SHOULDER) * down - neckline, 0.16 + 0 * x])
    faces, count = quads(COLUMNS, ROWS), len(front)
    corners = [*faces[:, ::-1].flat, *(faces + count).flat]
    mesh = fx.Mesh.polygons(np.vstack([front, front * (1, 1, -1)]), corners, [4] * 2 * len(faces))
    mesh.set_attribute("uv", np.tile(np.column_stack([(across + 1) / 2, 1 - down]), (2, 1)))

    straps = np.flatnonzero((down == 0) & (abs(across) > 0.45))
    sides = np.flatnonzero((down > 0.18) & (abs(across) == 1))  # Armholes stay open.
    sewn = np.concatenate([straps, sides])
    return mesh, np.column_stack([sewn, sewn + count]), straps


def turned(points: Points, axes: tuple[int, int], height: float, angles: Points) -> Points:
    """Turn each point by its own angle, in the plane of two axes, about a joint at this height."""
    arms, (a, b) = points.copy(), axes
    arms[:, 1] -= height
    moved = (arms[:, a] + 1j * arms[:, b]) * np.exp(1j * angles)
    arms[:, a], arms[:, b] = moved.real, moved.imag
    arms[:, 1] += height
    return arms


def animate(rest: Points, side: int, time: float) -> Points:
    """Return the vertices of the torso (side 0) or of a leg (-1 or 1), `time` into the walk."""
    height, pace = rest[:, 1], min(time / 0.5, 1)
    phase = 2 * np.pi * time / STRIDE + (np.pi if side < 0 else 0)
    if side == 0:
        points = turned(rest, (0, 2), 0, 0.4 * pace * np.sin(phase) * (height - 1.15))
    else:
        bend = 0.4 * pace * (1 - np.cos(phase + 0.6)) * np.interp(height, (0.34, 0.62), (1, 0))
        swing = 0.4 * pace * np.sin(phase) + 0 * height
        points = turned(turned(rest, (1, 2), KNEE, bend), (1, 2), HIP, swing)
    points[:, 2] += SPEED * (time - 0.25 if pace == 1 else time**2)
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the PNG file to write")
    parser.add_argument("--seconds", type=float, default=3, help="of walking (default: 3)")
    arguments = parser.parse_args()

    parts = {0: loft(TORSO, 0), -1: loft(LEG, -0.09), 1: loft(LEG, 0.09)}
    body = {side: fx.Shape.mesh(mesh) for side, mesh in parts.items()}
    panels, pairs, straps = cut_dress()
    dress = fx.Cloth(panels, gravity=(0, 0, 0), air_density=1.2)  # It would fall off unsewn.
    for shape in body.values():
        dress.add_collider(shape)

    dress.sew(pairs)
    for _ in range(FPS // 2):
        dress.step(1 / FPS)
    dress.gravity = (0, -9.81, 0)
    for _ in range(FPS // 2):
        dress.step(1 / FPS)
    dress.attach(straps, body[0])  # So that they cannot slip off the shoulders.

    strain = 0.0
    for frame in range(1, round(arguments.seconds * FPS) + 1):
        for side, shape in body.items():  # Where the body is to be at the end of the step.
            shape.vertices = animate(parts[side].vertices.astype(float), side, frame / FPS)
        dress.step(1 / FPS)
        strain = max(strain, dress.stats.max_strain)

    clearance = min(shape.distances(dress.positions).min() for shape in body.values())
    print(
        f"{len(pairs) - dress.stats.stitches} of {len(pairs)} stitches are welded. The dress has "
        f"gone {dress.positions[:, 2].mean():.2f} m, stretched by at most {100 * strain:.1f}%, and "
        f"ends {1000 * clearance:.1f} mm clear of the body."
    )

    preview, z = fx.Preview(width=480, height=720), body[0].vertices[:, 2].mean()
    preview.frame_box(((-0.3, 0, z - 0.3), (0.3, 1.75, z + 0.3)), direction=(-1, -0.2, -0.8))
    for shape in body.values():
        preview.draw_shape(shape, color=(0.8, 0.75, 0.7))
    preview.draw_mesh(dress.mesh(), color=(0.75, 0.2, 0.25))
    preview.write(arguments.picture)


if __name__ == "__main__":
    try:
        main()
    except fx.Error as error:
        sys.exit(str(error))
