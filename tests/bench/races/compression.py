"""How compressed a liquid in a box is, from its positions and velocities alone.

Nothing here comes from a solver. The sums use the cubic spline with a support of two spacings,
each particle has the volume spacing**3, and a wall is the mirror image of the liquid next to it.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# SPlisHSPlasH ignores the divergence of particles with fewer neighbours than this.
FULL_NEIGHBOURHOOD = 20


class Compression(NamedTuple):
    """Means over the particles, in which expansion counts as 0."""

    density: float  # rho / rho0 - 1
    rate: float  # (d rho / dt) / rho0 in 1/s, over particles with a full neighbourhood
    inner_density: float  # As density, over the particles that are 1.5 spacings from the walls


def with_mirror_images(x: Floats, v: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Append images behind the walls, and theirs at the edges. Lengths are in supports."""
    for axis, upper in itertools.product(range(3), (False, True)):
        wall = size[axis] * upper
        near = np.abs(x[:, axis] - wall) < 1
        image_x, image_v = x[near], v[near]
        image_x[:, axis] = 2 * wall - image_x[:, axis]
        image_v[:, axis] *= -1
        x, v = np.concatenate([x, image_x]), np.concatenate([v, image_v])
    return x, v


def close_pairs(x: Floats, count: int) -> Iterator[tuple[Indices, Indices]]:
    """Yield in batches each i < count and j, itself included, that are less than 1 apart."""
    cells = np.floor(x - x.min(axis=0)).astype(np.intp) + 1
    _, rows, columns = cells.max(axis=0) + 2
    keys = (cells[:, 0] * rows + cells[:, 1]) * columns + cells[:, 2]
    order = np.argsort(keys)
    sorted_keys, coordinates = keys[order], x.T.copy()
    for dx, dy in itertools.product((-1, 0, 1), repeat=2):
        middle = keys[:count] + (dx * rows + dy) * columns
        first = np.searchsorted(sorted_keys, middle - 1)
        lengths = np.searchsorted(sorted_keys, middle + 2) - first
        i = np.repeat(np.arange(count), lengths)
        j = order[np.arange(len(i)) + (first + lengths - np.cumsum(lengths))[i]]
        close = sum((along[i] - along[j]) ** 2 for along in coordinates) < 1
        yield i[close], j[close]


def measure(
    positions: ArrayLike, velocities: ArrayLike, spacing: float, size: ArrayLike
) -> Compression:
    """Measure a liquid in the box from the origin to `size`."""
    x, v, box = (np.asarray(a, float) / (2 * spacing) for a in (positions, velocities, size))
    count = len(x)
    inland = np.minimum(x, box - x).min(axis=1) >= 0.75
    x, v = with_mirror_images(x, v, box)
    density, rate, neighbours = np.zeros((3, count))
    for i, j in close_pairs(x, count):
        apart = x[i] - x[j]
        q = np.linalg.norm(apart, axis=1)
        outer, inner = 1 - q, np.maximum(0.5 - q, 0)
        # The kernel's 8 / pi and a particle's volume of 1 / 8 leave 1 / pi.
        kernel = (2 * outer**3 - 8 * inner**3) / np.pi
        slope = (24 * inner**2 - 6 * outer**2) / np.pi
        separating = ((v[i] - v[j]) * apart).sum(axis=1) / np.maximum(q, 1e-12)
        density += np.bincount(i, kernel, count)
        rate += np.bincount(i, slope * separating, count)
        neighbours += np.bincount(i[i != j], minlength=count)
    full = neighbours >= FULL_NEIGHBOURHOOD
    excess = np.maximum(density - 1, 0)
    return Compression(
        float(excess.mean()), float(np.maximum(rate[full], 0).mean()), float(excess[inland].mean())
    )
