import locale
import shutil
import subprocess
import sys

import meshio
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fluidfx import Error, Mesh, Particles

BINARY = pytest.mark.parametrize("extension", ["vtk", "PLY"])
CUBE = np.array(
    [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)], float
)
ODD_NAMES = ["a b", "Größe", "50%20", "uv[0]", "line\nbreak", "METADATA", "ID", "vel", "ä" * 31]


def noise(*shape):
    random = np.random.default_rng(sum(shape))
    return (random.normal(size=shape) * 10.0 ** random.integers(-44, 10, shape)).astype(np.float32)


def liquid(count, first_id=7, **settings):
    particles = Particles(**settings)
    particles.add(noise(count, 3), -noise(count, 3), first_id + np.arange(count)[::-1])
    particles.set_attribute("age", noise(count))
    particles.set_attribute("normal", noise(count, 3))
    particles.set_attribute("stress", noise(count, 9))
    return particles


def surface(count):
    triangles = np.random.default_rng(0).integers(0, max(count, 1), (2 * count, 3))
    mesh = Mesh(
        noise(count, 3), triangles, normals=2 * noise(count, 3), velocities=-noise(count, 3)
    )
    mesh.set_attribute("uv", noise(count, 2))
    return mesh


def assert_same(read, written, *properties):
    for name in (*properties, "velocities", "attribute_names"):
        assert_array_equal(getattr(read, name), getattr(written, name), strict=True)
    for name in written.attribute_names:
        assert_array_equal(read.attribute(name), written.attribute(name), strict=True)


def columns(file, name, *parts):
    """An array of VTK, or its components in PLY."""
    data = file.point_data
    return data[name] if name in data else np.column_stack([data[part] for part in parts])


@BINARY
def test_meshio_reads_our_particles(tmp_path, extension):
    particles = liquid(5000, first_id=2**32 - 9)
    particles.write(tmp_path / f"a.{extension}")
    file = meshio.read(tmp_path / f"a.{extension}")
    assert_array_equal(file.points, particles.positions)
    assert_array_equal(columns(file, "velocity", "vx", "vy", "vz"), particles.velocities)
    assert_array_equal(file.point_data["id"], particles.ids % 2**32)
    assert_array_equal(file.point_data["id_high"], particles.ids // 2**32)
    assert_array_equal(file.point_data["age"], particles.attribute("age"))
    stress = columns(file, "stress", *(f"stress[{i}]" for i in range(9)))
    assert_array_equal(stress, particles.attribute("stress"))
    if extension == "vtk":
        assert_array_equal(file.cells_dict["vertex"].ravel(), range(5000))


@BINARY
def test_meshio_reads_our_meshes(tmp_path, extension):
    mesh = surface(5000)
    mesh.write(tmp_path / f"a.{extension}")
    file = meshio.read(tmp_path / f"a.{extension}")
    assert_array_equal(file.points, mesh.vertices)
    assert_array_equal(file.cells_dict["triangle"], mesh.triangles)
    assert_array_equal(columns(file, "velocity", "vx", "vy", "vz"), mesh.velocities)
    assert_array_equal(columns(file, "normal", "nx", "ny", "nz"), mesh.normals)
    assert_array_equal(columns(file, "uv", "uv[0]", "uv[1]"), mesh.attribute("uv"))


def test_obj_gives_every_float_back(tmp_path):
    mesh = surface(3000)
    mesh.write(tmp_path / "a.OBJ")
    file, read = meshio.read(tmp_path / "a.OBJ"), Mesh.read(tmp_path / "a.OBJ")
    assert_array_equal(file.points.astype(np.float32), mesh.vertices)
    assert_array_equal(file.point_data["obj:vn"].astype(np.float32), mesh.normals)
    assert_array_equal(file.cells_dict["triangle"], mesh.triangles)
    assert_array_equal(read.vertices, mesh.vertices)
    assert_array_equal(read.triangles, mesh.triangles)


@BINARY
@pytest.mark.parametrize(("count", "first_id"), [(0, 0), (1, 5), (3, 2**31), (9, 2**63 - 9)])
def test_a_set_comes_back_the_same(tmp_path, extension, count, first_id):
    particles = liquid(
        count, first_id, spacing=1 / 3, density=13534.1, dimensions=2 if count == 3 else 3
    )
    for index, name in enumerate(ODD_NAMES):
        particles.set_attribute(name, noise(count, 1 + index % 4))
    particles.write(tmp_path / f"a.{extension}")
    read = Particles.read(tmp_path / f"a.{extension}")
    assert_same(read, particles, "positions", "ids", "spacing", "density", "dimensions")
    assert Particles.read(tmp_path / f"a.{extension}", spacing=2).spacing == 2


@BINARY
@pytest.mark.parametrize("mesh", [surface(0), surface(7), Mesh([], []), Mesh(CUBE, [(0, 1, 2)])])
def test_a_mesh_comes_back_the_same(tmp_path, extension, mesh):
    for name in (*ODD_NAMES, "id", "N"):
        mesh.set_attribute(name, noise(len(mesh.vertices), 3))
    mesh.write(tmp_path / f"a.{extension}")
    assert_same(Mesh.read(tmp_path / f"a.{extension}"), mesh, "vertices", "triangles", "normals")


@BINARY
@pytest.mark.parametrize(
    ("make", "name"), [(liquid, "id"), (liquid, "x"), (surface, "velocity"), (surface, "nx")]
)
def test_a_name_that_files_need_is_refused(tmp_path, extension, make, name):
    owner = make(3)
    owner.set_attribute(name, [1, 2, 3])
    with pytest.raises(Error, match=f'attribute "{name}"'):
        owner.write(tmp_path / f"a.{extension}")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not shutil.which("localedef"), reason="needs localedef to make a locale")
def test_a_decimal_comma_in_the_hosts_locale_changes_nothing(tmp_path, monkeypatch):
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    (tmp_path / "map").write_text(
        "<code_set_name> ANSI_X3.4-1968\nCHARMAP\n<U002C> \\x2c\nEND CHARMAP\n"
    )
    command = ["localedef", "-c", "-i", "./source", "-f", "./map", "./comma"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)  # It complains of what is left out.
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "comma")
    try:
        vertices = np.tile(CUBE / 2, (4000, 1))  # Enough for every thread to format some.
        Mesh(vertices, [(0, 1, 2)]).write(tmp_path / "a.obj")
        Particles(spacing=0.25).write(tmp_path / "a.vtk")
        assert_array_equal(Mesh.read(tmp_path / "a.obj").vertices, vertices)
        assert Particles.read(tmp_path / "a.vtk").spacing == 0.25
        assert locale.localeconv()["decimal_point"] == ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def foreign(path, cells=(("vertex", [[0]]),), points=CUBE, **data):
    meshio.write_points_cells(
        path, points, [(kind, np.array(rows, np.int32)) for kind, rows in cells], data
    )
    return path


@pytest.mark.parametrize(
    ("name", "velocity", "id_name"),
    [
        ("a.vtu", ["Velocity"], "ParticleId"),
        ("a.vtk", ["v"], "ID"),
        ("a.ply", ["VX", "VY", "VZ"], "id"),
        ("a.ply", ["v1", "v2", "v3"], "id"),
        ("a.ply", ["velocity_x", "velocity_y", "velocity_z"], "particle_id"),
    ],
)
def test_other_programs_names_are_understood(tmp_path, name, velocity, id_name):
    data = dict(zip(velocity, (-CUBE).T if len(velocity) == 3 else [-CUBE], strict=True))
    data |= {id_name: np.arange(8.0) + 5, "Density": np.arange(8.0)}
    read = Particles.read(foreign(tmp_path / name, **data), spacing=0.1)
    assert_array_equal(read.positions, CUBE)
    assert_array_equal(read.velocities, -CUBE)
    assert_array_equal(read.ids, range(5, 13))
    assert read.from_file == ("velocities", "ids")
    assert read.attribute_names == ("Density",)


def test_texture_coordinates_and_colours_are_attributes(tmp_path):
    path = foreign(
        tmp_path / "a.ply", [("triangle", [(0, 1, 2)])], v=CUBE[:, 0], red=np.full(8, 200, np.uint8)
    )
    path.write_bytes(path.read_bytes().replace(b"uint8 red", b"uchar red"))
    mesh = Mesh.read(path)
    assert mesh.attribute_names == ("v", "red")
    assert_array_equal(mesh.attribute("red"), 200)


@pytest.mark.filterwarnings("error")
def test_text_stl_is_read_in_silence(tmp_path, capfd):
    path = foreign(tmp_path / "a.stl", [("triangle", [(0, 1, 2), (0, 2, 3)])])
    assert len(Mesh.read(path).triangles) == 2
    assert capfd.readouterr() == ("", "")


def test_bare_points_need_a_spacing(tmp_path):
    (tmp_path / "a.obj").write_text("\ufeffv 1 2 3\r\nv 4 5 6\r\n", encoding="utf-8")
    with pytest.raises(Error, match="pass spacing"):
        Particles.read(tmp_path / "a.obj")
    read = Particles.read(tmp_path / "a.obj", spacing=0.5)
    assert (read.positions.tolist(), read.from_file) == ([[1, 2, 3], [4, 5, 6]], ())


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("id", np.zeros(8, int), "unique"),
        ("id", np.arange(8) - 1, "between 0"),
        ("id", np.arange(8) / 2, "integers"),
        ("velocity", CUBE + np.inf, "velocities"),
        ("heat", np.full(8, np.nan), '"heat"'),
        ("wide", np.zeros((8, 10)), '"wide"'),
    ],
)
def test_point_data_that_do_not_fit_can_be_left_out(tmp_path, name, values, words):
    path = foreign(tmp_path / "a.vtu", **{name: values, "age": np.ones(8)})
    with pytest.raises(Error, match=f"a.vtu.*{words}.*fields"):
        Particles.read(path, spacing=1)
    assert Particles.read(path, spacing=1, fields=["age"]).attribute_names == ("age",)


@pytest.mark.parametrize(
    ("cells", "triangles", "volume"),
    [
        ([("tetra", [(0, 1, 3, 4)]), ("triangle", [(0, 1, 3)])], 4, 1 / 6),
        ([("pyramid", [(0, 1, 2, 3, 4)]), ("tetra", [(1, 2, 4, 5)])], 8, 1 / 2),
        ([("wedge", [(0, 1, 2, 4, 5, 6), (0, 2, 3, 4, 6, 7)])], 12, 1),
        ([("hexahedron", [range(8)]), ("line", [(0, 1)])], 12, 1),
    ],
)
def test_volume_cells_give_their_boundary(tmp_path, cells, triangles, volume):
    mesh = Mesh.read(foreign(tmp_path / "a.vtu", cells, CUBE + 1))
    assert len(mesh.triangles) == triangles
    assert np.linalg.det(mesh.vertices[mesh.triangles]).sum() / 6 == pytest.approx(volume, rel=1e-5)


def test_concave_polygons_keep_their_outline(tmp_path):
    points = np.array([(0, 0, 0), (1, 1, 0), (2, 0, 0), (2, 3, 0), (0, 3, 0)], float)
    cells = [("polygon", [range(5)]), ("quad", [(0, 2, 3, 4)])]
    mesh = Mesh.read(foreign(tmp_path / "a.ply", cells, points))
    a, b, c = mesh.vertices[mesh.triangles].swapaxes(0, 1)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert (areas > 0).all() and areas.sum() == 5 + 6


@BINARY
def test_a_file_that_is_cut_short_is_an_error(tmp_path, extension, capfd):
    path = tmp_path / f"a.{extension}"
    Mesh(CUBE[:3], [(0, 1, 2), (2, 1, 0)]).write(path)
    whole = path.read_bytes()
    for length in range(len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(Error, match=path.name) as failure:
            Mesh.read(path)
        assert failure.value.status == "format"
    assert capfd.readouterr() == ("", "")


def test_failures_name_their_cause(tmp_path, monkeypatch):
    (tmp_path / "poly.vtk").write_text("# vtk DataFile Version 4.2\n\nASCII\nDATASET POLYDATA\n")
    (tmp_path / "a.bgeo").touch()
    liquid(3).write(tmp_path / "a.ply")
    for call, words, status in [
        (lambda: Mesh.read(tmp_path / "poly.vtk"), "POLYDATA", "format"),
        (lambda: Mesh.read(tmp_path / "a.bgeo"), "file format", "format"),
        (lambda: Mesh.read(tmp_path / "a.ply"), "no faces", "format"),
        (lambda: Mesh.read(tmp_path / "none.ply"), "No such file", "io"),
        (lambda: Particles.read(tmp_path), "directory", "io"),
        (lambda: Particles.read(tmp_path / "a.ply", fields=["agee"]), "'age'", "argument"),
        (lambda: Particles.read(tmp_path / "a.ply", spacing=-1), "spacing", "argument"),
        (lambda: liquid(3).write(tmp_path / "a.obj"), ".vtk or .ply", "argument"),
        (lambda: liquid(3).write(None), "path", "argument"),
        (lambda: Mesh.polygons(CUBE, [0, 1, 2, 3], [3]), "add up to 3", "argument"),
        (lambda: Mesh.polygons(CUBE, [0, 1], [2]), "at least 3", "argument"),
        (lambda: Mesh.polygons(CUBE, [0, 1, 8], [3]), "8 vertices", "argument"),
    ]:
        with pytest.raises(Error, match=words) as failure:
            call()
        assert failure.value.status == status
    monkeypatch.setitem(sys.modules, "meshio", None)
    with pytest.raises(Error, match="pip install meshio"):
        Particles.read(tmp_path / "a.ply")


def test_a_long_path_leaves_room_for_the_cause(tmp_path):
    with pytest.raises(Error, match="No such file"):
        Mesh.read(tmp_path / ("folder/" * 500) / "rock.obj")
