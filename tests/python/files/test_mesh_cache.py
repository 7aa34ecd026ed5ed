"""The files in splishsplash/ are frames of a tiny dam break, as SPlisHSPlasH 2.19 exported them."""

import runpy
import shutil
import sys
from pathlib import Path

import meshio
import numpy as np
import pytest

from fluidfx import Mesh, Particles

EXPORT = Path(__file__).parent / "splishsplash"
EXAMPLE = Path(__file__).parents[3] / "examples" / "mesh_cache.py"


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run_example(source):
        options = ["--spacing", "0.05", "--fps", "30", "--tank", "0", "0", "0", "0.4", "0.4", "0.2"]
        monkeypatch.setattr(sys, "argv", ["", str(source), str(tmp_path / "out"), *options])
        runpy.run_path(str(EXAMPLE), run_name="__main__")

    return run_example


def test_an_export_of_splishsplash_is_read():
    water = Particles.read(EXPORT / "ParticleData_Fluid_9.vtk", spacing=0.05)
    assert water.from_file == ("velocities", "ids")
    assert sorted(water.ids) == list(range(64))
    assert water.attribute_names == ("density",)
    assert 0.1 < water.stats.max_speed < 3


@pytest.mark.parametrize("match", ["id", "velocity"])
def test_the_example_meshes_it_in_order(tmp_path, run, capsys, match):
    source = shutil.copytree(EXPORT, tmp_path / "in")
    if match == "velocity":
        for path in source.iterdir():
            file = meshio.read(path)
            del file.point_data["id"]
            file.write(path)
    run(source)
    for number, line in zip((9, 10, 11), capsys.readouterr().out.splitlines(), strict=True):
        assert f"_{number}.vtk: 64 particles, matched by {match}" in line
        mesh = Mesh.read(tmp_path / "out" / f"surface_{number:04}.ply")
        volume = np.linalg.det(mesh.vertices[mesh.triangles]).sum() / 6
        assert volume == pytest.approx(64 * 0.05**3, rel=0.3)


def test_the_example_does_not_mix_sequences(tmp_path, run):
    with pytest.raises(SystemExit, match="no numbered files"):
        run(tmp_path)
    (tmp_path / "water_1.vtk").touch()
    (tmp_path / "oil_2.vtk").touch()
    with pytest.raises(SystemExit, match=r"oil_\*\.vtk"):
        run(tmp_path)
