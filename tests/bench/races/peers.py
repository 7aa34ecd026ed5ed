"""The other solvers: whether each is installed, and how its scripts in ../peers are run."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).resolve().parents[1] / "peers"
PYTHON = os.environ.get("PEER_PYTHON") or sys.executable


class PeerError(Exception):
    """A peer is installed, but gave no result."""


@dataclass(frozen=True)
class Peer:
    name: str
    how: str  # To install it.
    program: str | None = None  # It is installed if this is on the PATH,
    module: str | None = None  # or if PYTHON has this.

    @property
    def is_installed(self) -> bool:
        if self.program and shutil.which(self.program):
            return True
        if not self.module or not shutil.which(PYTHON):
            return False
        find = f"import importlib.util as u; raise SystemExit(not u.find_spec({self.module!r}))"
        return subprocess.run([PYTHON, "-c", find], check=False).returncode == 0


def _from_pypi(package: str) -> str:
    return f"pip install {package}, here or for the Python that PEER_PYTHON names"


BLENDER = Peer("Blender", "apt install blender python3-numpy", program="blender")
NEWTON = Peer("Newton", _from_pypi("newton"), module="newton")
SPLASHSURF = Peer("splashsurf", _from_pypi("pysplashsurf"), module="pysplashsurf")
# SPLASH may name the simulator of a build from source.
SPLISHSPLASH = Peer(
    "SPlisHSPlasH", _from_pypi("pysplishsplash"), os.environ.get("SPLASH"), "pysplishsplash"
)


def _run(command: list[str], threads: int, options: dict[str, object]) -> dict[str, Any]:
    """Return the last line of JSON that it prints. True makes a flag, and None no option."""
    for name, value in options.items():
        if value is not None and value is not False:
            command.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    # Blender's cloth ignores Blender's own count of threads, and splashsurf uses Rayon.
    limits = {"OMP_NUM_THREADS": str(threads), "RAYON_NUM_THREADS": str(threads)}
    done = subprocess.run(
        command, env=os.environ | limits, capture_output=True, text=True, check=False
    )
    results = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode != 0 or not results:
        raise PeerError(f"{' '.join(command)} gave no result:\n{done.stdout}{done.stderr}")
    return dict(json.loads(results[-1]))


def run_in_python(script: str, threads: int, /, **options: object) -> dict[str, Any]:
    return _run([PYTHON, str(SCRIPTS / script)], threads, options)


def run_in_blender(script: str, threads: int, /, **options: object) -> dict[str, Any]:
    blender = ["blender", "-b", "--factory-startup", "-t", str(threads), "--python-exit-code", "1"]
    return _run([*blender, "--python", str(SCRIPTS / script), "--"], threads, options)
