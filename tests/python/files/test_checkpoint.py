import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xxhash
from checkpoint_format import File, sealed
from numpy.testing import assert_allclose, assert_array_equal

import fluidfx as fx

SAMPLES = Path(__file__).parents[2] / "fuzz" / "checkpoint"
SAMPLE = SAMPLES / "format1_sph.ffx"
TANK = ((0, 0, 0), (0.3, 0.3, 0.2))
BLOB = (
    [(0.125, 0.03, 0), (0.065, 0.03, 0), (0.095, 0.06, 0), (0.095, 0, 0)]
    + [(0.095, 0.03, z) for z in (0.05, -0.05)],
    [(0, 2, 4), (2, 1, 4), (1, 3, 4), (3, 0, 4), (2, 0, 5), (1, 2, 5), (3, 1, 5), (0, 3, 5)],
)
FLAP = ([(0.14, y, z) for z in (-0.01, 0.09) for y in (0, 0.12)], [(0, 1, 2), (2, 1, 3)])


def grid(side=5, lift=0.125):
    return fx.Mesh.grid((0.03125, lift, 0.015625), (0.15625, 0, 0), (0, 0, 0.078125), side, side)


def plain(mesh):
    return fx.Mesh(mesh.vertices, mesh.triangles)


@pytest.fixture(scope="module")
def shot():
    """Like the handles of tests/scenes/shots.c, which the samples are of."""
    return {
        "water": fx.Particles(),
        "tap": fx.Emitter(),
        "paddle": fx.Shape.box((-0.03125, 0, 0), (0, 0.125, 0.125)),
        "ball": fx.Shape.sphere((0, 0, 0), 0.025),
        "blob": fx.Shape.mesh(fx.Mesh(*BLOB), resolution=8),
        "flap": fx.Shape.mesh(fx.Mesh(*FLAP), shell=True),
        "drain": fx.Shape.half_space((0.1875, 0, 0), (-1, 0, 0)),
        "flip": fx.Flip(domain=TANK),
        "sph": fx.Sph(domain=TANK),
        "sheet": fx.Cloth(grid()),
        "rag": fx.Cloth(plain(grid())),
        "coupling": fx.Coupling(),
        "waves": fx.Turbulence(),
        "mesher": fx.Mesher(),
    }


def parse(data):
    return File(data, edges_and_triangles=(56, 32))


def assert_refused(data, shot, status, words):
    before = fx.save_bytes(shot)
    with pytest.raises(fx.Error, match=words) as raised:
        fx.restore_bytes(data, shot)
    assert raised.value.status == status
    assert fx.save_bytes(shot) == before


SCRIPT = """
import sys
import fluidfx as fx

tank = ((0, 0, 0), (0.3, 0.3, 0.2))
water, flip = fx.Particles(spacing=0.02), fx.Flip(domain=tank, transfer="apic")
tap, rock = fx.Emitter(position=(0.2, 0.2, 0.1)), fx.Shape.sphere((0.15, 0.02, 0.1), 0.05)
shot = {"water": water, "flip": flip, "tap": tap, "rock": rock}
if sys.argv[1] == "start":
    water.fill(fx.Shape.box((0, 0, 0), (0.1, 0.2, 0.2)))
    flip.add_collider(rock)
    first = 0
else:
    first = int(fx.restore("half.ffx", shot))
for frame in range(first, 12):
    if frame == 6 and first == 0:
        fx.save("half.ffx", shot, note=b"6")
    rock.set_pose((-0.004 * frame, 0, 0))
    tap.step(water, 0.01)
    flip.step(water, 0.01)
print(first, len(water), flip.collider_force(rock), water.positions.tobytes().hex())
"""


def test_another_process_resumes_to_the_bit(tmp_path):
    whole, resumed = (
        subprocess.check_output([sys.executable, "-c", SCRIPT, how], cwd=tmp_path).split(b" ", 1)
        for how in ("start", "resume")
    )
    assert (whole[0], resumed[0]) == (b"0", b"6")
    assert int(whole[1].split()[0]) > 500
    assert whole[1] == resumed[1]


def test_a_rollback_brings_back_settings_colliders_and_the_note():
    water, sph = fx.Particles(spacing=0.02), fx.Sph(domain=TANK, viscosity=0.01)
    rock, log = fx.Shape.sphere((0.1, 0, 0.1), 0.05), fx.Shape.box((0, 0, 0), (0.1, 0.1, 0.1))
    shot = {"water": water, "sph": sph, "rock": rock, "log": log}
    water.fill(fx.Shape.box((0, 0, 0), (0.2, 0.1, 0.2)))
    sph.add_collider(rock)
    sph.step(water, 0.02)
    data, force = fx.save_bytes(shot, note=bytearray(b"a\0b")), sph.collider_force(rock)
    assert data == fx.save_bytes(dict(reversed(shot.items())), note=b"a\0b")
    sph.step(water, 0.02)
    wanted = water.positions

    sph.remove_collider(rock)
    sph.add_collider(log)
    sph.viscosity = 0
    water.clear()
    assert fx.restore_bytes(memoryview(b"." + data)[1:], shot) == b"a\0b"
    assert sph.viscosity == 0.01
    assert sph.collider_force(rock) == force != ((0, 0, 0), (0, 0, 0))
    with pytest.raises(fx.Error, match="not a collider"):
        sph.collider_force(log)
    sph.step(water, 0.02)
    assert_array_equal(water.positions, wanted)


def test_a_vertex_that_is_pinned_again_saves_alike_after_a_restore():
    """A game may compare saves to see whether two runs have parted."""
    cloth, resumed = fx.Cloth(grid()), fx.Cloth(grid())
    cloth.pin([0])
    cloth.move_pins([0], [(1, 2, 3)], 1)
    cloth.unpin([0])
    fx.restore_bytes(fx.save_bytes({"cloth": cloth}), {"cloth": resumed})
    cloth.pin([0])
    resumed.pin([0])
    assert fx.save_bytes({"cloth": resumed}) == fx.save_bytes({"cloth": cloth})


@pytest.mark.parametrize("match", ["id", "velocity"])
def test_turbulence_resumes_on_a_cache(match):
    """The liquid lies where its order decides on the origin of the cells, and has imported ids."""
    rng = np.random.default_rng(1)
    start = 20.48 + rng.uniform(-0.06, 0.06, (200, 3))
    velocities, ids = 3 * (start - 20.48)[:, ::-1], 2**40 * np.arange(200)
    waves = fx.Turbulence(match=match, detail=1, rounds=1)
    for frame in range(5):
        order, cache, resumed = rng.permutation(200), fx.Particles(), fx.Turbulence()
        cache.add((start + 0.01 * frame * velocities)[order], velocities[order], ids[order])
        fx.restore_bytes(fx.save_bytes({"waves": waves}), {"waves": resumed})
        waves.step(cache, 0.01)
        resumed.step(cache, 0.01)
        assert_array_equal(resumed.points().positions, waves.points().positions)
    assert waves.stats.points > 100


def test_a_shot_at_its_memory_limit_can_be_saved(tmp_path):
    def fill(context):
        water = fx.Particles(context=context)
        water.fill(fx.Shape.box((0, 0, 0), (0.1, 0.1, 0.1)))
        return water

    roomy = fx.Context()
    wanted, resumed = fill(roomy), fx.Particles()
    shot = {"water": fill(fx.Context(memory_limit=roomy.stats.memory_peak))}
    fx.save(tmp_path / "shot.ffx", shot)
    assert fx.save_bytes(shot) == (tmp_path / "shot.ffx").read_bytes()
    fx.restore(tmp_path / "shot.ffx", {"water": resumed})
    assert_array_equal(resumed.positions, wanted.positions)


def test_bad_arguments(shot, tmp_path):
    for call, words in (
        (lambda: fx.save_bytes([shot["water"]]), "must be a dict"),
        (lambda: fx.save_bytes({"mesh": grid()}), r"shot\['mesh'\] is .* one of Particles, "),
        (lambda: fx.save_bytes({1: shot["water"]}), "name is 1"),
        (lambda: fx.save_bytes({"\udc80": shot["water"]}), "must be valid Unicode"),
        (lambda: fx.save("\ud800", shot), "must be a file's path"),
        (lambda: fx.restore(fx.save_bytes(shot), shot), "^path is .{80} but must be a file's"),
        (lambda: fx.save_bytes({"a": shot["tap"], "b": shot["tap"]}), "listed already"),
        (lambda: fx.save_bytes(shot, note="text"), "note is a str"),
        (lambda: fx.restore_bytes("shot.ffx", shot), "data is a str"),
        (lambda: fx.restore_bytes(b"", shot), "truncated"),
        (lambda: fx.save(shot, "shot.ffx"), "must be a"),
        (lambda: fx.restore(tmp_path / "none.ffx", shot), "No such file"),
    ):
        with pytest.raises(fx.Error, match=words):
            call()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("format1_*.ffx")), ids=lambda path: path.stem)
def test_the_samples_hold_what_the_manual_says(path, shot):
    fields = parse(path.read_bytes()).fields
    assert fx.restore(path, shot) == b"frame 2"
    water, sheet = shot["water"], shot["sheet"]
    assert water.spacing == 0.02
    assert_array_equal(water.ids, fields["water.ids"])
    assert_array_equal(water.positions.T.ravel(), fields["water.positions"])
    assert_array_equal(water.velocities.T.ravel(), fields["water.velocities"])
    assert_array_equal(water.attribute("dye").T.ravel(), fields["water.dye"])
    assert_array_equal(sheet.positions.ravel(), fields["sheet.positions"])
    assert list(sheet.pins) == [fields[f"sheet.pin {k}"] for k in range(sheet.stats.pins)]
    assert_allclose(shot["ball"].pose[0], fields["ball.pose"][:3], rtol=1e-6)
    points = shot["waves"].points()
    assert_array_equal(points.ids, fields["waves.ids"])
    assert_allclose(points.attribute("height"), 0.04 * fields["waves.points"][12::15], rtol=1e-6)
    vertices, triangles = np.array(BLOB[0], "<f4"), np.array(BLOB[1], "<u4")
    seed = xxhash.xxh64_intdigest(vertices.tobytes())
    assert fields["blob.fingerprint"] == xxhash.xxh64_intdigest(triangles.tobytes(), seed)

    again = parse(fx.save_bytes(shot, note=bytes(200_000))).fields  # In several blocks.
    assert_array_equal(again["sheet.warm start"], fields["sheet.warm start"])


@pytest.mark.parametrize(
    ("name", "other", "words"),
    [
        ("tap", None, 'holds an emitter "tap", but nothing is listed'),
        ("oil", fx.Particles, '"oil" is listed, but the checkpoint holds nothing'),
        ("tap", fx.Particles, '"tap" is a particle set, but was saved as an emitter'),
        ("ball", lambda: fx.Shape.box(*TANK), '"ball" is unlike .* a box, not a sphere'),
        ("ball", lambda: fx.Shape.sphere((0, 0, 0), 0.026), "of another size or place"),
        ("blob", lambda: fx.Shape.mesh(fx.Mesh(*BLOB), resolution=9), "resolution is 9, not 8"),
        ("blob", lambda: fx.Shape.mesh(fx.Mesh(*BLOB), shell=True), "a shell, not a solid mesh"),
        ("flap", lambda: fx.Shape.mesh(fx.Mesh(FLAP[0], FLAP[1][:1]), shell=True), "triangles"),
        ("sheet", lambda: fx.Cloth(grid(side=6)), '"sheet" .* 36 vertices, not 25'),
        ("sheet", lambda: fx.Cloth(grid(lift=0.126)), "other vertices or triangles"),
        ("sheet", lambda: fx.Cloth(plain(grid())), "made in another way"),
    ],
)
def test_unlike_handles_are_refused(name, other, words, shot):
    fx.restore(SAMPLES / "format1_device.ffx", shot)
    others = {key: handle for key, handle in shot.items() if key != name}
    if other:
        others[name] = other()
    before = fx.save_bytes(shot)
    with pytest.raises(fx.Error, match=words) as raised:
        fx.restore(SAMPLE, others)
    assert raised.value.status == "argument"
    assert fx.save_bytes(shot) == before


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("file.format", 2, "has format 2, but .* reads format 1"),
        ("file.count", 13, "more after its last record"),
        ("file.count", 2**32 - 1, "too short to hold a record"),
        ("file.note length", 2**63, "too short to hold the note"),
        ("tap.kind", 10, '"tap" is of kind 10'),
        ("tap.config size", 1000, "if a later one wrote it"),
        ("tap.progress", 1e9, "the remainder is 1e.09"),
        ("water.config", 0, '"water" is broken in the checkpoint: spacing is 0'),
        ("water.count", 2**62, "too short to hold the ids"),
        ("water.admitted", 1000, "is 1000 but must be at most"),
        ("water.next id", 3, "not below the next id"),
        ("water.ids", 1, "id 1 occurs twice"),
        ("water.positions", np.nan, "positions is NaN"),
        ("water.velocities", 1e30, "velocities is NaN or beyond"),
        ("water.ffx.sph.pressure", np.inf, "ffx.sph.pressure is NaN or beyond"),
        ("water.attribute count", 33, "at most 32"),
        ("water.dye components", 10, "at most 9"),
        ("water.attribute 0", 0, "holds a zero"),
        ("ball.pose", 1, "no unit quaternion"),
        ("ball.inertia", 0, "positive definite"),
        ("ball.deformed", 1, "deformed is 1"),
        ("blob.vertices", np.nan, "vertices is NaN"),
        ("sph.config", np.nan, '"sph" is broken in the checkpoint: method is'),
        ("sph.collider 0", 14, "record 14, which is not a shape"),
        ("sph.collider 0", 2, "record 2, which is not a shape"),
        ("sph.collider 1", 7, "already a collider"),
        ("sph.collider 0 flags", 5, "flags is 5"),
        ("mesher.collider 0", 4, "solids and shells are mixed up"),
        ("sheet.pin 3", 25, "a pin is 25"),
        ("sheet.pin 1", 0, "a pin is 0"),
        ("sheet.pin 0 time", -1, "a pin's time"),
        ("sheet.carries", np.nan, "carried motion"),
        ("coupling.cloths", 9, "already in this coupling"),
        ("coupling.shapes 0", np.nan, "triangles is NaN"),
        ("waves.ids", 0, "occurs twice"),
        ("waves.points", 1e9, "points are out of range"),
        ("waves.particle count", 2**29, "too short"),
    ],
)
def test_hostile_content_is_refused(field, value, words, shot):
    fx.restore(SAMPLES / "format1_device.ffx", shot)
    file = parse(SAMPLE.read_bytes())
    file.fields[field][:] = value
    assert_refused(file.sealed(), shot, "format", words)


def test_a_pin_that_is_all_but_due_stays_finite(shot):
    file = parse((SAMPLES / "format1_device.ffx").read_bytes())
    file.fields["sheet.pin 0 time"][:] = 1e-320
    fx.restore_bytes(file.sealed(), shot)
    assert np.isfinite(shot["sheet"].velocities).all()


def test_sparse_ids_are_checked_too():
    shot = {"water": fx.Particles()}
    shot["water"].add(np.zeros((3, 3)), ids=[5, 2**62, 2**63 - 1])
    file = parse(fx.save_bytes(shot))
    fx.restore_bytes(file.sealed(), shot)
    file.fields["water.ids"][0] = 2**62
    assert_refused(file.sealed(), shot, "format", "occurs twice")


def test_configs_can_grow():
    shot = {"tap": fx.Emitter(position=(1, 2, 3), velocity=(4, 5, 6), radius=7)}
    data = fx.save_bytes(shot)

    later = parse(data)
    later.fields["tap.length"] += 4
    assert_refused(sealed(later.data + bytes(4)), shot, "format", "longer than this release knows")

    earlier = parse(data)  # From when the config had only a position.
    lost = int(earlier.fields["tap.config size"][0]) - 16
    earlier.fields["tap.length"] -= lost
    earlier.fields["tap.config size"] -= lost
    end = earlier.offsets["tap.config"] + 12
    fx.restore_bytes(sealed(earlier.data[:end] + earlier.data[end + lost :]), shot)
    tap = shot["tap"]
    assert (tap.position, tap.velocity, tap.radius) == ((1, 2, 3), (0, -1, 0), 0)


def test_a_cup_that_was_saved_as_a_solid_opens_into_its_shell():
    """The sample is from before such a mesh was refused."""
    corners = [
        (x, y, z) for y in (0, 0.25) for x, z in ((0, 0), (0.125, 0), (0.125, 0.125), (0, 0.125))
    ]
    sides = [index for i in range(4) for index in (i, i + 4, (i + 1) % 4 + 4, (i + 1) % 4)]
    mesh = fx.Mesh.polygons(corners, [*sides, 0, 1, 2, 3], [4] * 5)
    with pytest.raises(fx.Error, match=r"opening 0\.125 m wide.* set shell"):
        fx.Shape.mesh(mesh)
    cup, water, flip = fx.Shape.mesh(mesh, shell=True), fx.Particles(), fx.Flip(domain=TANK)
    note = fx.restore(SAMPLES / "solid_cup.ffx", {"cup": cup, "water": water, "flip": flip})
    assert (note, len(water), cup.mass) == (b"cup", 27, 2)
    assert_allclose(cup.pose[0], (0.125, 0.03125, 0.03125))
    flip.step(water, 1 / 60)
    assert len(water) == 27
    flip.remove_collider(cup)  # Raises unless the restore made it a collider.
