"""Each failure is an fx.Error, and the built-in exception that Python code would expect."""

import pickle

import pytest

import fluidfx as fx

BOX = ((0, 0, 0), (1, 1, 1))


def fill(**settings):
    fx.Particles(**settings).fill(fx.Shape.box(*BOX))


def cancel():
    cloth_context = fx.Context(progress=lambda _: True)
    fx.Cloth(fx.Mesh.grid((0, 0, 0), (1, 0, 0), (0, 0, 1), 2, 2), context=cloth_context).step(0.1)


ARGUMENT = (fx.ArgumentError, ValueError)
FORMAT = (fx.FormatError, ValueError, "format")
FILE = (fx.FileError, OSError, "io")
FAILURES = {
    "refused by C": (lambda: fx.Particles(spacing=-1), *ARGUMENT, "argument"),
    "refused by Python": (lambda: fx.Particles(spacing="wide"), *ARGUMENT, "argument"),
    "wrong shape": (lambda: fx.Particles().add([1, 2, 3, 4]), *ARGUMENT, "argument"),
    "too many particles": (lambda: fill(spacing=1e-4), *ARGUMENT, "limit"),
    "memory": (
        lambda: fill(context=fx.Context(memory_limit=1 << 20)),
        *(fx.OutOfMemoryError, MemoryError, "memory"),
    ),
    "missing OBJ": (lambda: fx.Mesh.read("missing.obj"), *FILE),
    "missing PLY": (lambda: fx.Mesh.read("missing.ply"), *FILE),
    "missing folder": (lambda: fx.Preview().write("missing/a.png"), *FILE),
    "broken checkpoint": (lambda: fx.restore_bytes(b"no checkpoint", {}), *FORMAT),
    "broken PLY": (lambda: fx.Mesh.read("broken.ply"), *FORMAT),
    "cancelled": (cancel, fx.Error, Exception, "cancelled"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_has_the_class_of_its_status(name, tmp_path, monkeypatch):
    fail, kind, builtin, status = FAILURES[name]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.ply").write_text("ply\nnonsense\n")
    with pytest.raises(builtin) as caught:
        fail()
    error = caught.value
    assert isinstance(error, fx.Error) and (type(error), error.status) == (kind, status)
    assert str(error) == error.args[0]

    sent = pickle.loads(pickle.dumps(error))  # As from a worker process.
    assert (type(sent), str(sent), sent.status) == (kind, str(error), status)
