"""Race libfluidfx against other solvers, on their scenes and in one run.

Each peer is a script in the given folder that prints its result as a line of JSON. To add one,
write a function that yields its races, and list it in RACES.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import fluidfx

THREADS = 2
GRAVITY = 9.81


class PeerError(Exception):
    """A peer could not be run."""


@dataclass
class Run:
    """One solver's time, and the figures that show what it computed in that time."""

    name: str
    ms_per_step: float
    evidence: dict[str, str]


@dataclass
class Race:
    title: str
    peer: Run
    ours: Run

    def table(self) -> str:
        runs = (self.peer, self.ours)
        rows = {
            "": [run.name for run in runs],
            "ms a step": [f"{run.ms_per_step:.2f}" for run in runs],
        }
        for label in self.peer.evidence | self.ours.evidence:
            rows[label] = [run.evidence.get(label, "") for run in runs]
        lines = [f"{label:<28}{peer:>32}{ours:>14}" for label, (peer, ours) in rows.items()]
        ratio = self.peer.ms_per_step / self.ours.ms_per_step
        return "\n".join(["", self.title, *lines, f"libfluidfx is {ratio:.1f} times as fast"])


def run_peer(command: list[str]) -> dict[str, Any]:
    """Return the last line of JSON that a command prints."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    results = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode != 0 or not results:
        raise PeerError(f"{' '.join(command)} gave no result:\n{done.stdout}{done.stderr}")
    return dict(json.loads(results[-1]))


def run_in_blender(script: Path, *arguments: str) -> dict[str, Any]:
    if not script.is_file():
        raise PeerError(f"{script} is missing; set PEERS to the folder that holds it")
    if not shutil.which("blender"):
        raise PeerError(f"{script.name} needs blender on the PATH; on Debian: apt install blender")
    blender = ["blender", "-b", "--factory-startup", "-t", str(THREADS), "--python-exit-code", "1"]
    return run_peer([*blender, "--python", str(script), "--", *arguments])


def dam_break_evidence(
    particles: int, front: float, height: float, energy: float
) -> dict[str, str]:
    return {
        "particles": str(particles),
        "front, m": f"{front:.3f}",
        "centre of mass height, m": f"{height:.4f}",
        "energy / initial": f"{energy:.4f}",
    }


def our_dam_break(cell: float, dt: float, steps: int) -> Run:
    """Run the scene of mantaflow_flip.py with default settings."""
    context = fluidfx.Context(threads=THREADS)
    water = fluidfx.Particles(spacing=cell / 2, context=context)
    water.fill(fluidfx.Shape.box((0, 0, 0), (1, 1, 1), context=context))
    jitter = np.random.default_rng(0).uniform(-0.025 * cell, 0.025 * cell, (len(water), 3))
    water.positions = water.positions + jitter
    flip = fluidfx.Flip(domain=((0, 0, 0), (3, 2, 1)), context=context)

    seconds = 0.0
    stats = []
    for _ in range(steps):
        start = time.perf_counter()
        flip.step(water, dt)
        seconds += time.perf_counter() - start
        last = flip.stats
        stats.append((last.substeps, last.iterations, last.residual))
    substeps, iterations, residuals = np.transpose(stats)

    positions, velocities = water.positions.astype(float), water.velocities.astype(float)
    front, height = float(np.quantile(positions[:, 0], 0.999)), float(positions[:, 1].mean())
    energy = GRAVITY * height + 0.5 * float((velocities**2).sum(axis=1).mean())
    evidence = dam_break_evidence(len(water), front, height, energy / (GRAVITY / 2)) | {
        "tolerance on |div u| dt": f"{flip.tolerance:.1e}",
        "largest residual": f"{residuals.max():.1e}",
        "substeps a step": f"{substeps.mean():.2f}",
        "iterations a step": f"{iterations.mean():.1f}",
        "bytes a particle": f"{context.stats.memory_peak / len(water):.0f}",
    }
    return Run("libfluidfx", 1e3 * seconds / steps, evidence)


def flip_races(folder: Path, seconds: float | None) -> Iterator[Race]:
    duration = [] if seconds is None else ["--seconds", str(seconds)]
    for cells in (32, 64):
        peer = run_in_blender(
            folder / "mantaflow_flip.py", "--cells-per-metre", str(cells), *duration
        )
        end, dt, steps = peer["final"], peer["dt_s"], peer["steps"]
        evidence = dam_break_evidence(
            end["particles"], end["front_m"], end["centre_height_m"], end["energy_ratio"]
        ) | {"tolerance on |div u| dt": f"{peer['settings']['tolerance']:.1e}"}
        yield Race(
            f"FLIP dam break, {cells} cells a metre, {steps} steps of 1/{1 / dt:.0f} s, "
            f"{THREADS} threads",
            Run(peer["peer"], peer["ms_per_step"], evidence),
            our_dam_break(1 / cells, dt, steps),
        )


RACES: dict[str, Callable[[Path, float | None], Iterator[Race]]] = {"flip": flip_races}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the peers' scripts lie")
    parser.add_argument("--only", default="", help=f"a word in the names {', '.join(RACES)}")
    parser.add_argument("--seconds", type=float, help="simulate this long, not the whole scene")
    arguments = parser.parse_args()
    try:
        for name, races in RACES.items():
            if arguments.only in name:
                for race in races(arguments.folder, arguments.seconds):
                    print(race.table(), flush=True)
    except PeerError as error:
        sys.exit(f"peers.py: {error}")


if __name__ == "__main__":
    main()
