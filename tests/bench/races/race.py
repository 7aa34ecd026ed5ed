"""What every race shares: running a peer's script, and the table of results."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

THREADS = 2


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
    peer: Run | None
    ours: Run
    notes: Sequence[str] = ()
    unit: str = "ms a step"

    def table(self) -> str:
        runs = [self.peer, self.ours] if self.peer else [self.ours]
        rows = {
            "": [run.name for run in runs],
            self.unit: [f"{run.ms_per_step:.2f}" for run in runs],
        }
        for label in (label for run in runs for label in run.evidence):
            rows[label] = [run.evidence.get(label, "") for run in runs]
        lines = [
            f"{label:<36}" + "".join(f"{cell:>30}" for cell in row) for label, row in rows.items()
        ]
        if self.peer:
            ratio = self.peer.ms_per_step / self.ours.ms_per_step
            lines.append(f"libfluidfx is {ratio:.1f} times as fast")
        return "\n".join(["", self.title, *lines, *self.notes])


def require(script: Path) -> None:
    if not script.is_file():
        raise PeerError(f"{script} is missing; set PEERS to the folder that holds it")


def run_peer(command: list[str]) -> dict[str, Any]:
    """Return the last line of JSON that a command prints."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    results = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode != 0 or not results:
        raise PeerError(f"{' '.join(command)} gave no result:\n{done.stdout}{done.stderr}")
    return dict(json.loads(results[-1]))


def run_in_blender(script: Path, *arguments: str) -> dict[str, Any]:
    require(script)
    if not shutil.which("blender"):
        raise PeerError(f"{script.name} needs blender on the PATH; on Debian: apt install blender")
    blender = ["blender", "-b", "--factory-startup", "-t", str(THREADS), "--python-exit-code", "1"]
    return run_peer([*blender, "--python", str(script), "--", *arguments])
