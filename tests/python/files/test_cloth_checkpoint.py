"""Checkpoints of cloth with welds and ties."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from checkpoint_format import File
from garments import FRAME, panels
from numpy.testing import assert_array_equal

import fluidfx as fx

SPLIT_SEAM = Path(__file__).parents[2] / "fuzz" / "checkpoint" / "split_seam.ffx"
TANK = ((0, 0, 0), (0.375, 0.25, 0.25))


def wet_shot(gap, context=None, **settings):
    """Two panels, with two faces repeated. The coupling's record comes first in a file."""
    mesh, pairs = panels(gap, side=3, size=0.125)
    triangles = np.vstack([mesh.triangles, mesh.triangles[:2, ::-1]])
    mesh = fx.Mesh(np.add(mesh.vertices, (0.0625, 0.125, 0.0625)), triangles)
    shot = {
        "a_coupling": fx.Coupling(context=context),
        "cloth": fx.Cloth(mesh, context=context, **settings),
        "sph": fx.Sph(domain=TANK, context=context),
        "water": fx.Particles(spacing=0.03125, context=context),
    }
    shot["water"].fill(fx.Shape.box((0.09375, 0.14, 0.09375), (0.15625, 0.2025, 0.15625)))
    shot["a_coupling"].add_cloth(shot["cloth"])
    return shot, pairs


def dressed_shot(gap, context=None):
    shot, pairs = wet_shot(gap, context)
    rail = fx.Mesh.grid((0, 0.1, 0), (0.07, 0, 0), (0, 0, 0.25), 2, 3)
    return shot | {"body": fx.Shape.mesh(rail, shell=True, context=context)}, pairs


def dress(shot, pairs):
    cloth = shot["cloth"]
    cloth.attach([0, 6], shot["body"])
    cloth.pin([11, 17])
    cloth.set_skin(cloth.positions, np.where(np.arange(18) == 4, 0.01, np.inf))
    cloth.forces = np.random.default_rng(0).normal(size=(18, 3)) * 1e-3
    cloth.sew(pairs)


def play(shot, frames):
    for _ in range(frames):
        shot["a_coupling"].step(shot["sph"], shot["water"], FRAME)
    return fx.save_bytes(shot)


def test_a_split_seam_from_before_welding_opens_as_it_was_saved():
    fields = File(SPLIT_SEAM.read_bytes(), edges_and_triangles=(32, 18)).fields
    (shot, pairs), (as_given, _) = wet_shot(0), wet_shot(0, weld=False)
    play(shot, 1)
    welded = fx.save_bytes(shot)
    for each in shot, as_given:
        fx.restore(SPLIT_SEAM, each)
    cloth = shot["cloth"]
    assert_array_equal(cloth.positions.ravel(), fields["cloth.positions"])
    assert_array_equal(cloth.velocities.ravel(), fields["cloth.velocities"])
    assert (cloth.positions[pairs[:, 0]] != cloth.positions[pairs[:, 1]]).any(axis=1).all()
    assert cloth.masses.sum() == pytest.approx(0.2 * 2.25 * 0.125**2)
    again = File(fx.save_bytes(shot), edges_and_triangles=(32, 18)).fields
    assert_array_equal(again["a_coupling.parts 0"], fields["a_coupling.parts 0"])
    assert play(shot, 3) == play(as_given, 3)

    fx.restore_bytes(welded, shot)
    assert fx.save_bytes(shot) == welded
    assert_array_equal(*cloth.positions[pairs.T])


@pytest.mark.parametrize("gap", [0, 0.001, 0.03])
def test_a_dressed_cloth_resumes_to_the_bit_before_and_after_its_seam_closes(gap, context=None):
    shot, pairs = dressed_shot(gap, context)
    dress(shot, pairs)
    saves = [fx.save_bytes(shot)] + [play(shot, 1) for _ in range(6)]
    for first in 5, 0, 2, 1, 4:
        for target in shot, dressed_shot(gap, context)[0]:
            fx.restore_bytes(saves[first], target)
            assert fx.save_bytes(target) == saves[first]
            assert play(target, 1) == saves[first + 1]


def test_it_does_so_on_a_device_too():
    """In a process of its own, since OpenCL drivers install signal handlers."""
    paths = os.pathsep.join(sys.path)
    subprocess.run([sys.executable, __file__], env=os.environ | {"PYTHONPATH": paths}, check=True)


def test_a_cloth_that_is_sewn_outside_its_coupling_is_sampled_anew():
    shot, pairs = wet_shot(0.001)
    shot["cloth"].pin(range(18))
    play(shot, 2)
    shot["cloth"].sew(pairs)
    shot["cloth"].step(FRAME)
    assert shot["cloth"].stats.stitches == 0
    resumed, _ = wet_shot(0.001)
    fx.restore_bytes(fx.save_bytes(shot), resumed)
    assert play(resumed, 2) == play(shot, 2)


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("copy count", 18, "welded copies is 18"),
        ("copies", 9, "weld of vertex 9 is impossible"),
        ("copies", [9, 9, 2, 12, 12, 9, 15, 15, 8], "weld of vertex 12 is impossible"),
        ("repeats", 18, "a repeated face is 18"),
        ("sewn shape", np.nan, "sewn shape is NaN"),
        ("pin 0", 9, "a pin is on a welded copy"),
        ("pin 0", 0, "pinned and attached"),
        ("skin", -1, "a skin's distance"),
        ("attachment 1 vertex", 0, "attachment of vertex 0 is impossible"),
        ("attachment 1 vertex", 9, "which no triangle uses"),
        ("attachment 0 collider", 1, "an attachment's collider is 1"),
        ("attachment 0 facet", 4, "attachment of vertex 0 is impossible"),
        ("attachment 0 place", np.inf, "an attachment's point"),
        ("stitches", 18, "a stitched vertex is 18"),
        ("stitches", 1, "stitched to itself"),
    ],
)
def test_broken_welds_and_ties_are_refused(field, value, words):
    shot, pairs = dressed_shot(0.001)
    before = fx.save_bytes(shot)
    dress(shot, pairs)
    shot["cloth"].step(1e-4)
    shot["cloth"].sew([(1, 10)])
    file = File(fx.save_bytes(shot), edges_and_triangles=(30, 16))
    file.fields[f"cloth.{field}"][:] = value
    fx.restore_bytes(before, shot)
    with pytest.raises(fx.Error, match=words) as raised:
        fx.restore_bytes(file.sealed(), shot)
    assert raised.value.status == "format"
    assert fx.save_bytes(shot) == before


if __name__ == "__main__" and fx.devices():
    device = fx.Context(device="opencl")
    test_a_dressed_cloth_resumes_to_the_bit_before_and_after_its_seam_closes(0.03, device)
