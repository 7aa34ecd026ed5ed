import numpy as np
import pytest

import fluidfx as fx

TANK = ((0, 0, 0), (0.4, 0.6, 0.2))


def block(upper=(0.4, 0.2, 0.2)):
    water = fx.Particles(spacing=0.02)
    water.fill(fx.Shape.box((0, 0, 0), upper), velocity=(1, 0, 0))
    return water


def volume_of_closed(mesh):
    triangles = mesh.triangles.astype(np.int64)
    starts, ends = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    edges = np.sort(starts << 32 | ends)
    assert (np.diff(edges) > 0).all()
    assert (edges == np.sort(ends << 32 | starts)).all()
    return np.linalg.det(mesh.vertices[triangles].astype(float)).sum() / 6


@pytest.mark.parametrize("solver", [fx.Flip, fx.Sph])
def test_a_splash_is_closed_and_holds_its_volume(solver):
    water = block((0.16, 0.3, 0.2))
    solver(domain=TANK).step(water, 0.3)
    mesher = fx.Mesher(domain=TANK)
    mesh = mesher.build(water)
    assert volume_of_closed(mesh) == pytest.approx(len(water) * 0.02**3, rel=0.05)
    stats = mesher.stats
    assert stats.volume == pytest.approx(volume_of_closed(mesh))
    assert (stats.vertices, stats.triangles) == (len(mesh.vertices), len(mesh.triangles))
    assert mesh.normals.shape == mesh.velocities.shape == mesh.vertices.shape
    assert stats.stage_times["contour"] > 0


def test_attributes_reach_the_vertices_on_request():
    water = block()
    water.set_attribute("tint", np.c_[water.positions, np.full(len(water), 7)])
    with pytest.raises(fx.Error, match="tint"):
        fx.Mesher().build(water).attribute("tint")
    mesh = fx.Mesher(attributes=True).build(water)
    assert mesh.attribute("tint")[:, :3] == pytest.approx(mesh.vertices, abs=0.02)
    assert mesh.attribute("tint")[:, 3] == pytest.approx(7, rel=1e-5)
    assert np.allclose(mesh.velocities, (1, 0, 0), atol=1e-5)


def test_waves_move_each_vertex_outwards_by_its_height():
    water = block((0.16, 0.2, 0.2))
    flip, waves = fx.Flip(domain=TANK), fx.Turbulence(domain=TANK)
    for _ in range(10):
        flip.step(water, 1 / 60)
        waves.step(water, 1 / 60)
    mesher = fx.Mesher(domain=TANK)
    mesh = mesher.build(water, turbulence=waves)
    mesher.cell_size = mesher.stats.cell_size
    calm = mesher.build(water)
    heights = mesh.attribute("height")
    assert heights.min() < -1e-4 < 1e-4 < heights.max()
    assert np.allclose(heights, ((mesh.vertices - calm.vertices) * calm.normals).sum(1), atol=1e-6)
    assert volume_of_closed(mesh) == pytest.approx(volume_of_closed(calm), rel=0.02)
    with pytest.raises(fx.Error, match="height"):
        calm.attribute("height")


@pytest.mark.parametrize(("asked", "used"), [(0, 0.01), (0.02, 0.02), (0.017, 0.016), (9, 0.04)])
def test_the_cell_size_is_rounded_down(asked, used):
    mesher = fx.Mesher(cell_size=asked)
    mesher.build(block())
    assert mesher.stats.cell_size == pytest.approx(used)


def test_a_collider_is_cut_out_until_it_is_removed():
    water, mesher = block(), fx.Mesher(domain=TANK)
    step = fx.Shape.box((-1, -1, -1), (0.1, 0.1, 1))
    water.remove_inside(step)
    mesher.add_collider(step)
    mesh = mesher.build(water)
    assert volume_of_closed(mesh) == pytest.approx(0.014, rel=0.01)
    assert mesh.vertices[:, :2].max(axis=1).min() == pytest.approx(0.1, abs=1e-5)
    mesher.remove_collider(step)
    with pytest.raises(fx.Error):
        mesher.remove_collider(step)


def funnel():
    """An open pyramid on its tip, and the normals of its faces, which point into it."""
    corners = np.array([(0, 0, 0), (1, 1, 0), (0, 1, 1), (-1, 1, 0), (0, 1, -1)]) * 0.5
    faces = fx.Mesh(corners, [(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 1)])
    inwards = np.array([(x, 1, z) for x in (-1, 1) for z in (-1, 1)]) / np.sqrt(3)
    return fx.Shape.mesh(faces, shell=True), inwards


@pytest.mark.parametrize("solver", [fx.Flip, fx.Sph])
def test_the_mesh_stays_in_a_cup_that_is_a_shell(solver):
    (cup, inwards), water = funnel(), fx.Particles(spacing=0.02)
    cup.friction = 0.9  # On slippery walls it runs up as a film that is too thin to mesh.
    water.fill(fx.Shape.sphere((0, 0.21, 0), 0.1))
    flow, waves, mesher = solver(domain=((-1, -1, -1), (1, 1, 1))), fx.Turbulence(), fx.Mesher()
    for each in flow, waves, mesher:
        each.add_collider(cup)
    for _ in range(20):
        flow.step(water, 1 / 60)
        waves.step(water, 1 / 60)
    assert water.positions[:, 1].max() < 0.48  # Below the rim.
    for mesh in mesher.build(water), mesher.build(water, turbulence=waves):
        assert (mesh.vertices @ inwards.T).min() > -2e-4
        assert volume_of_closed(mesh) == pytest.approx(len(water) * 0.02**3, rel=0.05)
    mesher.remove_collider(cup)
    assert (mesher.build(water).vertices @ inwards.T).min() < -2e-3


def test_a_shell_under_water_leaves_no_trace():
    water, mesher = block(), fx.Mesher(domain=TANK)
    plain = mesher.build(water)
    plate = fx.Mesh.grid((0.1, 0.052, 0.05), (0.2, 0.07, 0), (0, 0, 0.1), 2, 2)
    mesher.add_collider(fx.Shape.mesh(plate, shell=True))
    assert np.array_equal(mesher.build(water).vertices, plain.vertices)


def test_bad_input_is_refused():
    shape = fx.Shape.box((0, 0, 0), (1, 0.01, 1))
    with pytest.raises(fx.Error, match="smoothing"):
        fx.Mesher(smoothing=-1)
    with pytest.raises(fx.Error, match="Particles"):
        fx.Mesher().build(shape)
    with pytest.raises(fx.Error, match="Turbulence"):
        fx.Mesher().build(block(), turbulence=shape)
    assert fx.Mesher().build(fx.Particles()).vertices.shape == (0, 3)
