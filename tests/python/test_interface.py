"""The package's conventions, held against each class."""

import copy
import inspect
import pickle

import numpy as np
import pytest

import fluidfx as fx

TANK = ((0, 0, 0), (1, 1, 0.3))
SHEET = fx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), 3, 2)
NEEDS = {
    fx.Cloth: {"mesh": SHEET},
    fx.Coupling: {},
    fx.Emitter: {},
    fx.Flip: {"domain": TANK},
    fx.Mesher: {},
    fx.Particles: {},
    fx.Preview: {},
    fx.Sph: {"domain": TANK},
    fx.Turbulence: {},
}
each_class = pytest.mark.parametrize("kind", NEEDS)


def test_all_that_is_public_is_listed_and_documented():
    public = {name for name, value in vars(fx).items() if not inspect.ismodule(value)}
    assert {name for name in public if not name.startswith("_")} == set(fx.__all__)
    for name in fx.__all__:
        owner = getattr(fx, name)
        assert owner.__doc__, name
        if inspect.isclass(owner) and not issubclass(owner, fx.Error | fx.Device):
            members = [member for member in dir(owner) if not member.startswith("_")]
            assert [member for member in members if not getattr(owner, member).__doc__] == []


@each_class
def test_the_signature_has_each_setting_with_its_default(kind):
    handle = kind(**NEEDS[kind])
    parameters = dict(inspect.signature(kind).parameters)
    assert parameters.pop("context").default is None
    for name in NEEDS[kind]:
        assert parameters.pop(name).default is inspect.Parameter.empty
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    assert defaults == {name: getattr(handle, name) for name in defaults}
    assert repr(kind(**NEEDS[kind], **defaults)) == repr(handle)
    assert set(defaults) <= set(inspect.get_annotations(kind))  # For type checkers.


@each_class
def test_misspellings_and_copies_are_refused(kind):
    handle = kind(**NEEDS[kind])
    with pytest.raises(fx.Error, match="no setting 'sped'"):
        kind(**NEEDS[kind], sped=1)
    with pytest.raises(AttributeError, match="sped"):
        handle.sped = 1
    for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
        with pytest.raises(TypeError, match="cannot be copied"):
            duplicate(handle)


def test_settings_read_back_as_they_were_written():
    flip = fx.Flip(domain=TANK, cell_size=0.03)
    assert (flip.domain, flip.cell_size, flip.gravity) == (TANK, 0.03, (0, -9.81, 0))
    third = np.float32(1 / 3)
    assert np.float32(fx.Emitter(radius=third).radius) == third
    mesher = fx.Mesher(domain=TANK)
    mesher.domain = None
    assert mesher.domain is None
    with pytest.raises(fx.Error, match="Sph needs a domain"):
        fx.Sph()


def test_a_context_gives_its_settings_and_keeps_them():
    context = fx.Context(threads=3, simd="baseline", memory_limit=1 << 40)
    assert repr(context) == "<Context threads=3, device='cpu', simd='baseline'>"
    assert context.memory_limit == 1 << 40
    with pytest.raises(AttributeError, match="fixed"):
        context.threads = 1


def test_reprs_show_the_contents_and_what_is_not_the_default():
    cloth = fx.Cloth(SHEET, friction=0.6)
    cloth.pin([5, 1])
    assert cloth.pins.tolist() == [1, 5]
    assert (SHEET.vertex_count, SHEET.triangle_count) == (6, 4)
    assert repr(cloth) == "<Cloth vertices=6, pins=2, friction=0.6>"
    assert repr(fx.Particles(spacing=0.05)) == "<Particles count=0, spacing=0.05>"
    assert repr(fx.Coupling()) == "<Coupling>"
    assert repr(fx.Shape.box(*TANK)) == "<Shape bounds=((0.0, 0.0, 0.0), (1.0, 1.0, 0.3))>"


def test_stats_are_plain_snapshots():
    cloth = fx.Cloth(SHEET)
    cloth.step(0.01)
    stats = cloth.stats
    cloth.step(0.02)
    assert stats.advanced == 0.01
    assert vars(pickle.loads(pickle.dumps(stats))) == vars(stats)
    for name in ("advanced", "advansed"):
        with pytest.raises(AttributeError, match="read-only"):
            setattr(stats, name, 1)
    assert fx.Flip(domain=TANK).stats.converged and fx.Sph(domain=TANK).stats.converged


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("damping", "0.5"),
        ("damping", np.complex64(0.5j)),
        ("gravity", ("0", "-1", "0")),
        ("gravity", np.ones(3) * 1j),
        ("gravity", (0, 10**400, 0)),
        ("gravity", (0, (1, 2), 0)),
        ("tethers", np.ones(2)),
        ("method", np.array(["xpbd", "forces"])),
    ],
)
def test_values_of_the_wrong_type_are_named(name, value):
    with pytest.raises(fx.Error, match=name):
        fx.Cloth(SHEET, **{name: value})
