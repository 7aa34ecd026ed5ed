"""Time an installed SPlisHSPlasH simulator on a 3D dam break; print one JSON line.

The scene (metres, y up, d = particle spacing, 0.02 by default):

* Closed tank from (0, 0, 0) to (3, 2, 1), free-slip walls, gravity 9.81.
* Water at rest in the unit cube at the origin, one particle at the centre of
  each cell of side d: (i + 0.5, j + 0.5, k + 0.5) * d. That is 125,000 by default.
* Cubic spline kernel with support radius 2 d, rest density 1000, explicit
  viscosity 0.01, no surface tension, fixed time step.
* DFSPH: 0.5 s in steps of 2 ms, with the peer's default tolerances: mean density
  error 0.01 %, 2 to 100 iterations; mean divergence error 0.1 % per step, 1 to
  100 iterations. Its own dam break example relaxes the first to 0.05 %.
* WCSPH: 0.25 s in steps of 0.4 ms; p = max(0, 100 kPa * ((rho / rho0)^7 - 1)).

Two conventions of the peer matter to anyone reproducing the scene:

* It gives a particle the mass 0.8 * rho0 * d^3. The block therefore starts at
  80 % of rest density and settles before it spreads, and a particle at rest
  density has about 40 neighbours. Use the same mass for a like-for-like run.
* It expects particles a whole spacing from a wall, so the wall mesh written
  here lies d / 2 outside the tank on every side.

``ms_per_step`` is the simulator's own step timer, which leaves out set-up.
``peak_rss_mb`` (MiB) covers the whole process, set-up included.

Tested on Linux with a source build of version 2.16.0 (single precision, AVX2,
OpenMP), and with the wheels 2.19.0 and 3.0.0 of the PyPI package
``pysplishsplash``, whose ``splash`` imports tkinter even when headless. The
changelog says that Linux wheels are built without AVX since 2.15.1, so prefer
a source build for speed comparisons. Versions before 2.16 use another scene
format and would ignore the solver settings.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

TANK = (3.0, 2.0, 1.0)
BLOCK = (1.0, 1.0, 1.0)
WCSPH_STIFFNESS = 100_000.0

# The peer's numbers for its methods.
SOLVERS = {"dfsph": 4, "wcsph": 0}
BOUNDARIES = {"akinci2012": 0, "bender2019": 2}

DEFAULT_DT = {"dfsph": 0.002, "wcsph": 0.0004}
DEFAULT_DURATION = {"dfsph": 0.5, "wcsph": 0.25}
# The volume map overestimates density along the tank's edges, which WCSPH cannot absorb.
DEFAULT_BOUNDARY = {"dfsph": "bender2019", "wcsph": "akinci2012"}

# Outward-facing triangles; corners are numbered from 1 with z varying fastest.
BOX_FACES = (
    (1, 2, 4), (1, 4, 3), (5, 7, 8), (5, 8, 6), (1, 5, 6), (1, 6, 2),
    (3, 4, 8), (3, 8, 7), (1, 3, 7), (1, 7, 5), (2, 6, 8), (2, 8, 4),
)  # fmt: skip


class BenchmarkError(Exception):
    """The simulator could not be run, or its report could not be read."""


@dataclass(frozen=True)
class Case:
    """The settings of one run."""

    solver: str
    boundary: str
    spacing: float
    dt: float
    steps: int
    threads: int
    max_error: float = 0.01


def tank_obj(spacing: float) -> str:
    """Return the wall mesh as Wavefront OBJ text."""
    margin = spacing / 2
    corners = itertools.product(*((-margin, side + margin) for side in TANK))
    lines = [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in corners]
    lines += [f"f {a} {b} {c}" for a, b, c in BOX_FACES]
    return "\n".join(lines) + "\n"


def scene(case: Case, mesh_name: str) -> dict[str, object]:
    """Return the scene in the peer's JSON format."""
    radius = case.spacing / 2
    return {
        "Configuration": {
            "particleRadius": radius,
            "simulationMethod": SOLVERS[case.solver],
            "boundaryHandlingMethod": BOUNDARIES[case.boundary],
            "gravitation": [0.0, -9.81, 0.0],
            "cflMethod": 0,
            "timeStepSize": case.dt,
            # Half a step short, so that rounding cannot add or drop a step.
            "stopAt": (case.steps - 0.5) * case.dt,
            "DFSPH": {
                "minIterations": 2,
                "maxIterations": 100,
                "maxError": case.max_error,
                "enableDivergenceSolver": True,
                "maxIterationsV": 100,
                "maxErrorV": 0.1,
            },
            "WCSPH": {"stiffness": WCSPH_STIFFNESS, "exponent": 7.0},
        },
        "Materials": [
            {
                "id": "Fluid",
                "density0": 1000.0,
                "viscosityMethod": 1,
                "Standard viscosity": {"viscosity": 0.01},
            }
        ],
        "RigidBodies": [
            {
                "geometryFile": mesh_name,
                "isDynamic": False,
                "isWall": True,
                "mapInvert": True,
                "mapThickness": 0.0,
                "mapResolution": [30, 20, 15],
            }
        ],
        # The peer places the outermost particles one spacing inside this box.
        "FluidBlocks": [
            {
                "denseMode": 0,
                "start": [-radius] * 3,
                "end": [side + radius for side in BLOCK],
            }
        ],
    }


def simulate(command: list[str], case: Case) -> str:
    """Run the simulator headless in a temporary folder and return its output."""
    with tempfile.TemporaryDirectory(prefix="splishsplash-") as name:
        # The peer resolves relative paths against its own location.
        folder = Path(name).resolve()
        mesh_file = folder / "tank.obj"
        scene_file = folder / "dam_break.json"
        mesh_file.write_text(tank_obj(case.spacing), encoding="utf-8")
        scene_file.write_text(json.dumps(scene(case, mesh_file.name)), encoding="utf-8")
        options = ["--no-gui", "--no-cache", "--output-dir", str(folder / "output")]
        try:
            done = subprocess.run(
                [*command, *options, str(scene_file)],
                env={**os.environ, "OMP_NUM_THREADS": str(case.threads)},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except OSError as error:
            raise BenchmarkError(f"cannot run {command[0]}: {error}") from error
    if done.returncode != 0:
        raise BenchmarkError(f"exit status {done.returncode}\n{done.stdout[-2000:]}")
    return done.stdout


def figures(log: str, label: str) -> dict[str, float]:
    """Collect the log lines of the form ``label: name: number``."""
    pattern = rf"{label}: (.+): (\d[\d.e+-]*)"
    return {name: float(value) for name, value in re.findall(pattern, log)}


def children_peak_rss() -> int:
    """Return the largest resident size, in bytes, of any finished child process."""
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def summarise(log: str, case: Case, peak_rss: int) -> dict[str, object]:
    """Turn the simulator's output into the result record."""
    totals = figures(log, "Time sum")
    means = figures(log, "Average time")
    counts = figures(log, "Average number")
    found = re.search(r"Number of fluid particles: (\d+)", log)
    if found is None or "SimStep" not in totals or "SimStep" not in means:
        raise BenchmarkError(f"no timing report in the output\n{log[-2000:]}")
    particles = int(found[1])
    ms_per_step = means["SimStep"]
    steps = round(totals["SimStep"] / ms_per_step)
    if steps != case.steps:
        raise BenchmarkError(f"asked for {case.steps} steps, but {steps} were run")
    version = re.search(r"SPlisHSPlasH version: (\S+)", log)
    phases = ("neighborhood_search", "precomputeValues", "computeDFSPHFactor",
              "divergenceSolve", "pressureSolve")  # fmt: skip
    return {
        "peer": "SPlisHSPlasH",
        "version": version[1] if version else None,
        "solver": case.solver,
        "boundary": case.boundary,
        "particles": particles,
        "dt": case.dt,
        "steps": steps,
        "threads": case.threads,
        "ms_per_step": round(ms_per_step, 2),
        "ns_per_particle_step": round(ms_per_step * 1e6 / particles),
        "peak_rss_mb": round(peak_rss / 2**20, 1),
        "bytes_per_particle": round(peak_rss / particles),
        "max_error_percent": case.max_error if case.solver == "dfsph" else None,
        "mean_pressure_iterations": counts.get("DFSPH - iterations"),
        "mean_divergence_iterations": counts.get("DFSPH - iterationsV"),
        "phase_ms": {name: round(means[name], 2) for name in phases if name in means},
    }


def positive(text: str) -> float:
    """Parse a finite number greater than zero."""
    value = float(text)
    if not 0 < value < float("inf"):
        raise argparse.ArgumentTypeError("must be a positive number")
    return value


def main() -> None:
    """Run the case named on the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--command", type=shlex.split, default="splash", help="default: %(default)s")
    add("--solver", choices=SOLVERS, default="dfsph", help="default: %(default)s")
    add("--boundary", choices=BOUNDARIES, help="default: by solver")
    add("--spacing", type=positive, default=0.02, help="metres; default: %(default)s")
    add("--dt", type=positive, help="seconds; default: by solver, scaled with the spacing")
    add("--duration", type=positive, help="seconds; default: by solver")
    add("--max-error", type=positive, default=Case.max_error, help="DFSPH density error, percent")
    add("--threads", type=int, default=1, help="default: %(default)s")
    args = parser.parse_args()
    if not args.command:
        parser.error("--command must not be empty")
    if args.threads < 1:
        parser.error("--threads must be at least 1")

    dt = args.dt or DEFAULT_DT[args.solver] * (args.spacing / 0.02)
    steps = max(1, round((args.duration or DEFAULT_DURATION[args.solver]) / dt))
    boundary = args.boundary or DEFAULT_BOUNDARY[args.solver]
    case = Case(args.solver, boundary, args.spacing, dt, steps, args.threads, args.max_error)
    try:
        log = simulate(args.command, case)
        print(json.dumps(summarise(log, case, children_peak_rss())))
    except BenchmarkError as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
