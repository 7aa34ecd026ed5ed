"""The benchmarks' own measure of compression, against flows whose answer is known."""

import numpy as np
import pytest

from races import compression

SPACING = 0.1


def lattice(side):
    return (np.indices((side,) * 3).reshape(3, -1).T + 0.5) / side


def test_a_full_box_has_its_true_density_up_to_the_corners():
    for side in (10, 11):
        points = lattice(side)
        measured = compression.measure(points, 0 * points, SPACING, (1, 1, 1))
        assert 1 + measured.density == pytest.approx((side * SPACING) ** 3, rel=0.005)
        assert measured.rate == 0


def test_the_rate_is_the_convergence_of_the_flow():
    points = lattice(20)
    flow = np.zeros_like(points)
    flow[:, 0] = np.sin(np.pi * points[:, 0])
    measured = compression.measure(points, flow, SPACING / 2, (1, 1, 1))
    # The mean of max(-pi cos(pi x), 0) is 1.
    assert measured.rate == pytest.approx(1, rel=0.03)
