"""A cloth that jumps goes on as if it had been in the new place all along."""

import numpy as np
import pytest
from garments import FRAME, panels, run
from numpy.testing import assert_allclose, assert_array_equal

import fluidfx as fx


def rotated(quaternion, vectors):
    axis, w = quaternion[:3], quaternion[3]
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors)


def swinging_scene():
    cloth, ball = fx.Cloth(panels(0)[0]), fx.Shape.sphere((0.3, -0.15, 0.1), 0.1)
    cloth.add_collider(ball)
    cloth.pin([0, 30])
    cloth.move_pins([0], [(0, 0.1, 0)], 0.3)
    cloth.set_pin_velocities([30], [(0, 0.2, 0)])
    cloth.set_skin(cloth.positions, 0.1)
    run(cloth, 9)
    return cloth, ball


@pytest.mark.parametrize("seed", range(6))
def test_a_scene_that_jumps_goes_on_alike(seed):
    rng = np.random.default_rng(seed)
    shift, rotation = rng.uniform(-2, 2, 3), rng.normal(size=4)
    rotation /= np.linalg.norm(rotation)
    (still, _), (cloth, ball) = swinging_scene(), swinging_scene()
    cloth.teleport(shift, 3 * rotation)
    ball.set_pose(shift, rotation)  # This alone would sweep it.
    cloth.gravity = rotated(rotation, np.array(still.gravity))
    assert_allclose(cloth.positions, rotated(rotation, still.positions) + shift, atol=1e-6)
    assert_allclose(cloth.velocities, rotated(rotation, still.velocities), atol=1e-6)
    assert_allclose(run(cloth, 6), rotated(rotation, run(still, 6)) + shift, atol=2e-3)


@pytest.mark.parametrize("by_vertices", [False, True])
def test_a_body_that_jumps_along_sweeps_its_own_motion(by_vertices):
    """It rises by ten thicknesses a frame, so without a sweep it would leave the cloth behind."""
    plate = fx.Mesh.grid((-0.25, -0.005, -0.25), (1, 0, 0), (0, 0, 0.75), 3, 3)
    cloth, body = fx.Cloth(panels(0)[0], thickness=0.002), fx.Shape.mesh(plate, shell=True)
    cloth.add_collider(body)
    shift, rotation = np.zeros(3), np.array([0.0, 0, 0, 1])
    for frame in range(8):
        if frame == 4:
            shift, rotation = np.array([3.0, -1, 2]), np.array([0, 0.6, 0, 0.8])
            cloth.teleport((0, 0, 0), rotation)
            cloth.step(0)
            cloth.teleport(shift)
            resumed = {"cloth": fx.Cloth(panels(0)[0]), "body": fx.Shape.mesh(plate, shell=True)}
            fx.restore_bytes(fx.save_bytes({"cloth": cloth, "body": body}), resumed)
            cloth, body = resumed.values()
        place = np.add(shift, (0, 0.02 * frame, 0))
        if by_vertices:
            body.vertices = rotated(rotation, plate.vertices) + place
        else:
            body.set_pose(place, rotation)
        cloth.step(FRAME)
        heights = cloth.positions[:, 1] - (place[1] - 0.005)
        assert 0 < heights.min() <= heights.max() < 0.02


def test_a_collider_that_jumps_otherwise_is_not_swept():
    cloth, ball = fx.Cloth(panels(0)[0], gravity=(0, 0, 0)), fx.Shape.sphere((0.25, -1, 0.1), 0.1)
    cloth.add_collider(ball)
    run(cloth, 2)
    cloth.teleport((0, 1, 0))
    ball.set_pose((0, 3, 0))
    assert_array_equal(run(cloth, 1)[:, 1], 1)


def test_a_collider_is_swept_again_after_the_jump():
    cloth = fx.Cloth(panels(0)[0], gravity=(0, 0, 0))
    ball = fx.Shape.sphere((0.25, -0.2, 0.125), 0.1)
    cloth.add_collider(ball)
    run(cloth, 2)
    cloth.teleport((0, 0, 0))
    run(cloth, 1)
    ball.set_pose((0, 0.35, 0))
    cloth.step(6 * FRAME)
    assert cloth.positions[:, 1].max() > 0.24


def test_bad_arguments_change_nothing():
    cloth, ball = swinging_scene()
    shot = {"cloth": cloth, "ball": ball}
    before, positions = fx.save_bytes(shot), cloth.positions
    for call, words in (
        (lambda: cloth.teleport((0, np.nan, 0)), "position"),
        (lambda: cloth.teleport((0, 0, 0), (0, 0, 0, 0)), "rotation is"),
        (lambda: cloth.set_skin(positions[1:], 1), "71 rows"),
        (lambda: cloth.set_skin(positions), "max_distances is missing"),
        (lambda: cloth.set_skin(positions, [1, 2]), r"shape \(2,\)"),
        (lambda: cloth.set_skin(positions, -1), r"max_distances\[0\] is -1"),
        (lambda: cloth.set_skin(positions * np.nan, 1), "targets"),
        (lambda: cloth.attach([72], ball), r"indices\[0\] is 72"),
        (lambda: cloth.attach([0], None), "shape"),
    ):
        with pytest.raises(fx.Error, match=words):
            call()
    assert fx.save_bytes(shot) == before


def test_a_vertex_has_a_pin_or_an_attachment():
    cloth, ball = swinging_scene()
    cloth.attach([0], ball)
    assert_array_equal(cloth.pins, [30])
    cloth.pin([0])
    assert_array_equal(cloth.pins, [0, 30])
