import numpy as np
import pytest

from fluidfx import Error
from fluidfx.mesh import Mesh
from fluidfx.shape import Shape

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


def test_a_mesh_returns_read_only_copies():
    mesh = Mesh(CORNERS, np.asfortranarray(FACES))
    assert np.array_equal(mesh.vertices, CORNERS)
    assert np.array_equal(mesh.triangles, FACES)
    assert mesh.bounds == ((0, 0, 0), (1, 1, 1))
    assert not mesh.vertices.flags.writeable
    assert Mesh([], []).triangles.shape == (0, 3)


@pytest.mark.parametrize("size", [1e-12, 1, 1e11])
def test_normals_are_weighted_by_area_until_some_are_given(size):
    roof = np.array([(0, 0, 0), (1, 0, 0), (0, 3, 0), (0, 0, 4), (9, 9, 9)]) * size
    mesh = Mesh(roof, [(0, 1, 2), (0, 3, 1)])
    expected = [(0, 0.8, 0.6), (0, 0.8, 0.6), (0, 0, 1), (0, 1, 0), (0, 0, 0)]
    assert np.allclose(mesh.normals, expected)
    mesh.normals = np.full((5, 3), 2)
    assert (mesh.normals == 2).all()


def test_vertices_carry_velocities_and_attributes():
    assert not Mesh(CORNERS, FACES).velocities.any()
    mesh = Mesh(CORNERS, FACES, velocities=FACES)
    mesh.set_attribute("wet", [1, 2, 3, 4])
    mesh.set_attribute("uv", np.eye(4, 2))
    assert np.array_equal(mesh.velocities, FACES)
    assert np.array_equal(mesh.attribute("uv"), np.eye(4, 2))
    mesh.remove_attribute("wet")
    assert mesh.attribute_names == ("uv",)


def test_a_grid_is_numbered_row_by_row():
    sheet = Mesh.grid((1, 0, 0), (2, 0, 0), (0, 0, 3), columns=3, rows=4)
    assert tuple(sheet.vertices[2 * 3 + 1]) == (2, 0, 2)
    assert len(sheet.triangles) == 12


def test_obj_is_read_from_any_path(tmp_path):
    path = tmp_path / "Fels ä.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    assert Mesh.read(path).triangles.tolist() == [[0, 1, 2]]
    path.write_text("v 0 0 0\nv 1 0\n")
    with pytest.raises(Error, match="line 2") as failure:
        Mesh.read(str(path))
    assert failure.value.status == "format"


@pytest.mark.parametrize(
    ("make", "distance"),
    [
        (lambda: Shape.box((0, 0, 0), (1, 1, 1)), 2),
        (lambda: Shape.sphere((0, 0, 0), 0.5), 2.5),
        (lambda: Shape.capsule((0, 0, 0), (0, 1, 0), 0.5), 1.5),
        (lambda: Shape.cylinder((0, 0, 0), (0, 1, 0), 0.5), 2),
        (lambda: Shape.half_space((0, 4, 0), (0, 2, 0)), -1),
    ],
)
def test_each_shape_measures_a_point_above_it(make, distance):
    shape = make()
    assert shape.distances([(0, 3, 0)]) == pytest.approx([distance])
    assert shape.normals([(0, 3, 0)])[0] == pytest.approx([0, 1, 0])


def test_a_mesh_shape_outlives_its_mesh():
    solid = Shape.mesh(Mesh(CORNERS, FACES), resolution=32)
    distances = solid.distances([(0.2, 0.05, 0.2), (0.2, -0.05, 0.2)])
    assert distances == pytest.approx([-0.05, 0.05], abs=1e-4)


def test_pose_and_velocity():
    box = Shape.box((0, 0, 0), (2, 1, 1))
    box.set_pose((5, 0, 0), (0, 0, 1, 1), teleport=True)
    box.set_velocity((1, 2, 3), angular=(4, 5, 6))
    assert box.pose[1] == pytest.approx((0, 0, 0.5**0.5, 0.5**0.5))
    assert box.velocity == ((1, 2, 3), (4, 5, 6))
    assert np.allclose(box.bounds, ((4, 0, 0), (5, 2, 1)), atol=1e-6)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Mesh(CORNERS, [(0, 1, 4)]), "index 4"),
        (lambda: Mesh(CORNERS, [(0, 1, -1)]), "triangles"),
        (lambda: Mesh(CORNERS, [(0, 1, 2, 3)]), "shape"),
        (lambda: Mesh.grid((0, 0, 0), (1, 0, 0), (0, 1, 0), -2, 2), "columns"),
        (lambda: Mesh(CORNERS, FACES, normals=CORNERS[:3]), "normals has 3"),
        (lambda: Mesh(CORNERS, FACES, velocities=np.full((4, 3), np.nan)), "velocities"),
        (lambda: Mesh(CORNERS, FACES).set_attribute("wet", [1]), "need 4"),
        (lambda: Mesh(CORNERS, FACES).attribute("wet"), "wet"),
        (lambda: Mesh.read(None), "path"),
        (Shape, "box"),
        (lambda: Shape.sphere((0, 0, 0), -1), "radius"),
        (lambda: Shape.mesh("rock.obj"), "Mesh"),
        (lambda: Shape.mesh(Mesh(CORNERS, FACES), cells=9), "resolution"),
        (lambda: Shape.mesh(Mesh(CORNERS, FACES[:1])), "no volume"),
        (lambda: Shape.sphere((0, 0, 0), 1).set_pose((0, np.nan, 0)), "position"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(Error, match=words):
        call()
