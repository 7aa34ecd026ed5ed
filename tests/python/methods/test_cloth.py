import numpy as np
import pytest

from fluidfx import Error
from fluidfx.cloth import Cloth
from fluidfx.mesh import Mesh

VERTICES = np.array([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], np.float32)
TRIANGLES = [(0, 1, 2), (0, 2, 3)]


def square(**settings):
    return Cloth(Mesh(VERTICES, TRIANGLES), **settings)


def test_falls_freely_and_keeps_the_vertex_order():
    cloth = square(areal_density=0.3, gravity=(0, 0, -2))
    cloth.step(1.0)
    np.testing.assert_allclose(cloth.positions, VERTICES - (0, 0, 1), atol=0.003)
    np.testing.assert_allclose(cloth.masses, (0.1, 0.05, 0.1, 0.05), rtol=1e-6)
    np.testing.assert_array_equal(cloth.mesh().vertices, cloth.positions)
    np.testing.assert_array_equal(cloth.mesh().velocities, cloth.velocities)
    np.testing.assert_array_equal(cloth.mesh().triangles, TRIANGLES)
    assert cloth.stats.advanced == 1.0
    assert cloth.stats.stage_times["springs"] > 0


def test_pins_carry_the_weight_and_the_wind():
    cloth = square()
    cloth.pin(range(4))
    cloth.step(0.1)
    assert cloth.pin_force == pytest.approx((0, -0.2 * 9.81, 0), rel=1e-4)
    cloth.configure(areal_density=0.4, air_density=1.0, normal_drag=1.0, wind=(0, 2, 0))
    cloth.step(0.1)
    assert cloth.pin_force == pytest.approx((0, 2 - 0.4 * 9.81, 0), rel=1e-4)
    cloth.unpin([1, 2])
    assert cloth.stats.pins == 2


@pytest.mark.parametrize("method", ["xpbd", "forces"])
def test_pins_move_keep_a_velocity_and_let_go(method):
    cloth = square(method=method, gravity=(0, 0, 0))
    cloth.pin(range(4))
    cloth.move_pins(range(4), VERTICES + np.array([0, 1, 0]), 0.2)
    cloth.step(0.05)
    np.testing.assert_allclose(cloth.positions[:, 1], 0.25, rtol=1e-5)
    cloth.step(0.3)
    np.testing.assert_array_equal(cloth.positions[:, 1], 1)
    cloth.set_pin_velocities(range(4), [(0, -2, 0)] * 4)
    cloth.step(0.25)
    cloth.unpin(range(4))
    cloth.step(0.25)
    np.testing.assert_allclose(cloth.positions, VERTICES, atol=1e-5)


def test_forces_act_until_they_are_removed():
    cloth = square()
    assert cloth.method == "xpbd"
    lift = np.outer(cloth.masses, (0, 9.81, 0))
    cloth.forces = lift
    cloth.step(0.1)
    cloth.step(0.1)
    np.testing.assert_allclose(cloth.forces, lift, rtol=1e-6)
    np.testing.assert_allclose(cloth.velocities, 0, atol=1e-5)
    cloth.forces = None
    cloth.step(0.1)
    assert not cloth.forces.any()
    np.testing.assert_allclose(cloth.velocities[:, 1], -0.981, rtol=1e-4)


def test_a_target_substep_takes_fewer_substeps():
    cloth = Cloth(Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), 30, 30), target_substep=0.001)
    cloth.step(0.01)
    assert cloth.stats.substeps == 10


def test_samples_follow_assigned_positions_and_velocities():
    cloth = square()
    cloth.positions = 2 * VERTICES
    cloth.velocities = VERTICES
    samples = cloth.sample(0.1)
    assert 400 < len(samples) < 550
    np.testing.assert_allclose(samples.velocities, samples.positions / 2, atol=1e-6)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda cloth: cloth.pin([4]), "indices"),
        (lambda cloth: cloth.pin([-1]), "indices"),
        (lambda cloth: cloth.step(float("nan")), "dt"),
        (lambda cloth: cloth.move_pins([0], [(0, 1, 0)], 1), "not pinned"),
        (lambda cloth: cloth.set_pin_velocities([0, 1], [(0, 1, 0)]), "one for each"),
        (lambda cloth: setattr(cloth, "forces", VERTICES[:3]), "count"),
        (lambda cloth: cloth.configure(target_substep=1), "target_substep"),
        (lambda cloth: cloth.sample(-1), "spacing"),
        (lambda cloth: cloth.configure(wind=(1, 0, 0)), "air_density"),
        (lambda cloth: setattr(cloth, "positions", VERTICES[:3]), "count"),
        (lambda cloth: Cloth(cloth), "Mesh"),
    ],
)
def test_bad_input_names_the_cause(call, words):
    cloth = square()
    with pytest.raises(Error, match=words):
        call(cloth)
    np.testing.assert_array_equal(cloth.positions, VERTICES)
