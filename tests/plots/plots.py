"""Draws the plots of docs/validation.md: plots.py TEST_PROGRAMS IMAGES [PLOT...].

Each curve is what one case of a C test gives to `scene_plot`. A run is kept beside its program
until that is built anew.
"""

import io
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

PROGRAMS, IMAGES = map(Path, sys.argv[1:3])
TRUTH = {"color": "black", "linewidth": 1, "linestyle": "--", "zorder": 3}
COLOURS = {"FLIP": "#0072b2", "dfsph": "#d55e00", "wcsph": "#009e73", "muller": "#cc79a7"}


def curves(program, test, case):
    """Returns each curve's x and y by its name. A case that misses its tolerance is drawn too."""
    path = PROGRAMS / program
    log = Path(f"{path}.{test}.{case}.curves")
    if not log.exists() or log.stat().st_mtime < path.stat().st_mtime:
        print(f"  RUN {program}: {test}, case {case}", flush=True)
        chosen = {"FFX_TEST_ONLY": test, "FFX_TEST_CASE": str(case)}
        shown = {"FFX_TEST_CURVES": "1", "FFX_TEST_FIGURES": "1"}
        done = subprocess.run(path, env=os.environ | chosen | shown, capture_output=True, text=True)
        if "Checks: 1," not in done.stdout or "Errors: 0" not in done.stdout:
            sys.exit(f"That is not one case that runs to its end:\n{done.stdout}{done.stderr}")
        log.write_text(done.stdout)
    points = defaultdict(list)
    for line in log.read_text().splitlines():
        if line.startswith("curve "):
            _, name, x, y = line.split()
            points[name].append((float(x), float(y)))
    return {name: np.array(rows).T for name, rows in points.items()}


def by_solver(program, test, **cases):
    for solver, case in cases.items():
        yield curves(program, test, case), {"label": solver, "color": COLOURS[solver]}


def surge(figure):
    front, height = figure.subplots(1, 2)
    for run, style in (
        *by_solver("flip/test_flip", "martin_and_moyce", FLIP=1),
        *by_solver("validate/sph", "martin_and_moyce", dfsph=1, wcsph=3),
    ):
        front.plot(*run["front"], **style)
        height.plot(*run["height"], **style)
    # Four readings of Martin and Moyce (1952). Their heights are in tests/scenes/liquid/liquid.c.
    readings = {"color": "black", "markersize": 3, "label": "Martin and Moyce"}
    front.plot((1.19, 1.83, 2.51, 3.33), (1.44, 2.11, 3.00, 4.11), "o", **readings)
    height.plot(*run["experiment"], "o", **readings)
    time = r"time × $\sqrt{2g/a}$"  # noqa: RUF001
    front.set(title="Front", xlabel=time, ylabel="distance from the back wall / a")
    height.set(title="Height at the back wall", xlabel=time, ylabel="height / 2a")


def at_rest(figure):
    pool, box = figure.subplots(1, 2)
    for run, style in by_solver("validate/sph", "depth_and_pressure", wcsph=3, dfsph=1):
        depth, pressure = run["pressure"]
        pool.plot(depth, pressure / 1000, ".", markersize=2, alpha=0.6, **style)
    pool.plot((0, 0.4), (0, 9.81 * 0.4), label=r"$\rho g h$", **TRUTH)
    pool.set(title="Pressure of each particle", xlabel="depth, m", ylabel="kPa")

    for run, style in (
        *by_solver("validate/flip_bodies", "light_box", FLIP=0),
        *by_solver("validate/sph_solids", "light_box", dfsph=0),
    ):
        time, draught = run["draught"]
        box.plot(time, 1000 * draught, linewidth=1, **style)
    box.axhline(20, label="Archimedes", **TRUTH)
    box.set(title="A light box, dropped in", xlabel="time, s", ylabel="draught, mm", ylim=(-10, 50))


def viscosity(figure):
    film, channel = figure.subplots(1, 2)
    # Both come in units of the distance from the floor to the fastest layer.
    for axes, test, width in ((film, "nusselts_profile", 1), (channel, "poiseuilles_profile", 2)):
        for run, style in by_solver("validate/sph_viscosity", test, dfsph=0, wcsph=1):
            height, speed = run["speed"]
            marker = "o" if style["label"] == "dfsph" else "+"
            axes.plot(speed, height / width, marker, fillstyle="none", **style)
        height = np.linspace(0, width, 50)
        axes.plot(height * (2 - height), height / width, label="theory", **TRUTH)
        axes.set(xlabel="speed / the highest in theory", xlim=(0, 1.2))
    film.set(title="Honey on a slope", ylabel="height / depth")
    channel.set(title="Honey between plates", ylabel="distance from one plate / gap")


def drop(figure):
    axes = figure.subplots()
    for run, style in by_solver("validate/sph_tension", "rayleigh", dfsph=3, wcsph=4, muller=5):
        time, stretch = run["stretch"]
        axes.plot(np.r_[0, time], np.r_[0, stretch / stretch.max()], **style)
    time = np.linspace(0, 1.05, 100)
    axes.plot(time, np.sin(2 * np.pi * time), label="Rayleigh, undamped", **TRUTH)
    axes.set(title="An oscillating drop", xlabel="time / Rayleigh's period")
    axes.set(ylabel="elongation / its greatest")


def ripple(figure):
    axes = figure.subplots()
    for case, spacings in enumerate((24, 12, 6)):
        seconds, height = curves("turbulence/test_turbulence_waves", "plane_wave", case)["height"]
        period = spacings * 0.01 / 0.25  # The test's point spacing and speed.
        axes.plot(np.r_[0, seconds / period], np.r_[1, height], label=f"{spacings} points a wave")
    time = np.linspace(0, 0.85, 100)
    axes.plot(time, np.cos(2 * np.pi * time), label="set speed, undamped", **TRUTH)
    axes.set(title="A standing ripple", xlabel="time / (wavelength / speed)")
    axes.set(ylabel="height / the first")


def strip(figure):
    axes = figure.subplots()
    for case, (mesh, marker) in {0: ("grid", "o"), 2: ("triangles", "+")}.items():
        x, y = curves("cloth/test_cloth", "catenary", case)["strip"]
        axes.plot(x, y, marker, markersize=5, fillstyle="none", label=mesh)
    x = np.linspace(x.min(), x.max(), 100)
    axes.plot(x, 0.3 * (np.cosh(x / 0.3) - np.cosh(x[0] / 0.3)), label="catenary", **TRUTH)
    axes.set(title="A hanging strip", xlabel="distance from the middle, m", ylabel="height, m")


def hammock(figure):
    axes = figure.subplots()
    for run, style in by_solver("validate/coupling", "hammock", FLIP=4, dfsph=0):
        axes.plot(*run["carried"], linewidth=1, **style)
    axes.axhline(1, label="weight", **TRUTH)
    axes.set(title="20 litres fall into a hammock", xlabel="time, s")
    axes.set(ylabel="force on the pins / weight", xlim=(0, 3))


def draw(plot):
    figure = Figure(dpi=96, layout="constrained")
    plot(figure)
    figure.set_size_inches(3 + 3 * len(figure.axes), 3.3)
    for axes in figure.axes:
        axes.legend(frameon=False, fontsize=9)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture := io.BytesIO())
    # With a palette the file has a third of the size.
    image = Image.open(picture).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
    image.save(IMAGES / f"validation_{plot.__name__}.png", optimize=True)


for plot in (surge, at_rest, viscosity, drop, strip, hammock, ripple):
    if plot.__name__ in sys.argv[3:] or not sys.argv[3:]:
        draw(plot)
