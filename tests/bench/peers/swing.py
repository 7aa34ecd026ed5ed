"""The scene and the measures of blender_cloth.py, for the other solvers. Needs only NumPy."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

SIDE = 100
FPS = 24
FRAMES = 48
PINS = [0, SIDE - 1]
THICKNESS = 0.2 / (SIDE - 1)


def vertices() -> np.ndarray:
    x, z = np.meshgrid(np.linspace(0, 1, SIDE), np.linspace(0, 1, SIDE))
    return np.stack([x, np.zeros_like(x), z], axis=-1).reshape(-1, 3)


def triangles() -> np.ndarray:
    first = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    return np.asarray(first + np.array([0, 1, SIDE + 1, 0, SIDE + 1, SIDE])).reshape(-1, 3)


def measure(
    step: Callable[[], object], positions: Callable[[], np.ndarray], frames: int
) -> dict[str, Any]:
    """Call step once a frame, and return its cost with the evidence of what it computed."""
    seconds = 0.0
    largest, heights = [], []
    for _ in range(frames):
        start = time.perf_counter()
        step()
        seconds += time.perf_counter() - start
        grid = positions().reshape(SIDE, SIDE, 3)
        lengths = [np.linalg.norm(np.diff(grid, axis=axis), axis=2).ravel() for axis in (0, 1)]
        stretch = np.concatenate(lengths) * (SIDE - 1) - 1
        largest.append(float(stretch.max()))
        heights.append(float(grid[..., 1].mean()))
    return {
        "ms_per_frame": 1e3 * seconds / frames,
        "max_stretch": max(largest),
        "final_max_stretch": largest[-1],
        "final_mean_stretch": float(stretch.mean()),
        "centre_height_m_each_quarter_second": heights[FPS // 4 - 1 :: FPS // 4],
    }
