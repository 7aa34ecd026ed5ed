from pathlib import Path

import pytest

import fluidfx as fx


@pytest.fixture(autouse=True)
def children_import_this_package(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(fx.__file__).parents[1]))
