"""The example programs in Python, against physics."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import fluidfx as fx

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", ["", *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run_example


def winding_numbers(mesh, points):
    """The solid angle of the mesh from each point, over 4 pi (Van Oosterom and Strackee 1983)."""
    corners = mesh.vertices[mesh.triangles] - points[:, None, None]
    units = corners / np.linalg.norm(corners, axis=-1, keepdims=True)
    cosines = (units * np.roll(units, 1, axis=-2)).sum(axis=(-2, -1))
    return np.abs(np.arctan2(np.linalg.det(units), 1 + cosines).sum(axis=1)) / (2 * np.pi)


def test_the_bag_holds_and_weighs_what_the_tap_poured(run, tmp_path, monkeypatch):
    drawn = []
    for name in ("draw_mesh", "draw_particles"):
        draw = getattr(fx.Preview, name)

        def record(preview, thing, draw=draw, **style):
            drawn.append(thing)
            draw(preview, thing, **style)

        monkeypatch.setattr(fx.Preview, name, record)
    report = run("fill_bag.py", tmp_path / "bag.png")
    litres, weight, load = map(float, re.findall(r"\d+\.\d", report))

    assert litres == pytest.approx(1000 * np.pi * 0.04**2, rel=0.02)  # At 1 m/s for 1 s.
    assert weight == pytest.approx(9.81 * litres, rel=0.02)
    assert load == pytest.approx(weight, rel=0.03)
    bag, water = drawn
    assert winding_numbers(bag, water.positions).min() > 0.5  # Outside, it is less.
    assert (tmp_path / "bag.png").read_bytes().startswith(b"\x89PNG")


def test_the_sewn_dress_stays_on_its_walker(run, tmp_path):
    report = run("walk_dress.py", tmp_path / "dress.png", "--seconds", 1.5)
    welded, sewn, way, strain, clearance = map(float, re.findall(r"-?\d+\.?\d*", report))

    assert welded == sewn
    assert way == pytest.approx(1.25, abs=0.05)
    assert strain < 20  # Twice the limit.
    assert clearance > 0
    assert (tmp_path / "dress.png").read_bytes().startswith(b"\x89PNG")


def test_a_resumed_shot_gives_the_same_meshes(run, tmp_path):
    def surfaces(folder):
        return [path.read_bytes() for path in sorted((tmp_path / folder).glob("*.ply"))]

    run("cached_shot.py", tmp_path / "whole", "--frames", 8)
    run("cached_shot.py", tmp_path / "cut", "--frames", 4, "--smoothing", 0)
    rough = surfaces("cut")
    report = run("cached_shot.py", tmp_path / "cut", "--frames", 8)

    assert re.findall("restored|simulated", report) == ["restored"] * 4 + ["simulated"] * 4
    assert len(set(surfaces("whole"))) == 8
    assert surfaces("cut") == surfaces("whole")
    assert not set(rough) & set(surfaces("cut"))


def test_mujoco_pours_from_a_cup_and_its_crates_float_and_collide(run, tmp_path):
    report = run("mujoco_pour.py", tmp_path / "pour.png")
    poured, borne, left, *crates, touched = map(float, re.findall(r"-?\d+\.\d+", report))
    weights, lifts, heights = np.reshape(crates, (2, 3)).T

    assert borne == pytest.approx(poured, rel=0.05)
    assert abs(left) < 0.02 * poured
    assert lifts == pytest.approx(weights, rel=0.05)
    level = 0.144 + (poured + weights.sum()) / 9810 / (0.72 * 0.36)
    draughts = weights / 9810 / 0.12**2
    assert heights == pytest.approx(level - draughts + 0.03, abs=0.004)  # A third of a spacing.
    assert touched > 0
    assert (tmp_path / "pour.png").read_bytes().startswith(b"\x89PNG")
