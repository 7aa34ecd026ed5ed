import math

import numpy as np
import pytest

from fluidfx import Error
from fluidfx.mesh import Mesh
from fluidfx.particles import Particles
from fluidfx.preview import Preview
from fluidfx.shape import Shape

RED, GREEN = (1, 0, 0), (0, 1, 0)


def flat_view() -> Preview:
    """40 pixels a metre, with the origin in the middle."""
    return Preview(
        width=120,
        height=80,
        projection="orthographic",
        field_of_view=2 * math.atan(1 / 3),
        background=(0, 0, 0),
    )


def test_pixels_are_a_read_only_rgba_array() -> None:
    pixels = Preview(width=5, height=3, background=(1, 0, 0.2)).pixels
    assert pixels.shape == (3, 5, 4)
    assert pixels.dtype == np.uint8
    assert (pixels == (255, 0, 51, 255)).all()
    assert not pixels.flags.writeable


def test_things_land_where_the_camera_says() -> None:
    preview = flat_view()
    preview.draw_shape(Shape.box((0, 0, 0), (1, 0.5, 1)), RED)
    corners = [(-1, -1, 0), (0, -1, 0), (0, 0, 0), (-1, 0, 0)]
    preview.draw_mesh(Mesh(corners, [(0, 1, 2), (0, 2, 3)]), GREEN)
    expected = np.zeros((80, 120, 3), bool)
    expected[20:40, 60:100, 0] = expected[40:80, 20:60, 1] = True
    assert np.array_equal(preview.pixels[..., :3] > 0, expected)
    preview.clear()
    assert not preview.pixels[..., :3].any()


def test_style_keywords_reach_the_library() -> None:
    water = Particles()
    water.add([(0, 0, 0)])
    preview = flat_view()
    preview.draw_particles(water, look="spheres", color=GREEN, radius=0.5)
    assert not preview.pixels[..., 0].any()
    assert (preview.pixels[..., 1] > 50).sum() == pytest.approx(math.pi * 20**2, rel=0.04)


def test_frame_box_moves_the_camera() -> None:
    preview = flat_view()
    tank = ((10, 10), (13, 12))
    preview.frame_box(tank, (0, 0, -1))
    assert preview.target == pytest.approx((11.5, 11, 0))
    preview.draw_tank(tank)
    columns = np.flatnonzero(preview.pixels[..., 0].any(axis=0))
    assert columns[-1] - columns[0] == pytest.approx(120 / 1.05, abs=2)


def test_bad_input_is_named() -> None:
    preview = flat_view()
    with pytest.raises(Error, match="width"):
        preview.width = 0
    with pytest.raises(Error, match="look"):
        preview.draw_particles(Particles(), look="foam")
    with pytest.raises(Error, match="colour"):
        preview.draw_particles(Particles(), colour=RED)
    with pytest.raises(Error, match="color"):
        preview.draw_shape(Shape.sphere((0, 0, 0), 1), (255, 0, 0))
    with pytest.raises(Error, match="must be a Mesh"):
        preview.draw_mesh(Particles(), RED)
    assert preview.width == 120
