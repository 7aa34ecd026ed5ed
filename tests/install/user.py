"""A user's script, which is run and type-checked against the installed package."""

import importlib.metadata
from pathlib import Path

import fluidfx as fx

water = fx.Particles(spacing=0.05)
water.fill(fx.Shape.box((0.4, 0.5, 0.4), (0.6, 0.7, 0.6)))
flip = fx.Flip(domain=((0, 0, 0), (1, 1, 1)))
flip.step(water, 0.1)
assert abs(water.velocities[:, 1].mean() + 0.981) < 0.05

print(fx.__version__, importlib.metadata.version("fluidfx"), sep="\n")
maps = Path("/proc/self/maps").read_text().splitlines()
print(*{line[line.index("/") :] for line in maps if "libfluidfx.so" in line})


def mistakes() -> None:
    """Strict checking reports an ignore that is not needed, so each of these must be seen."""
    flip.step(flip, 0.1)  # type: ignore[arg-type]
    flip.stats.substeps.upper()  # type: ignore[attr-defined]
    water.positions.upper()  # type: ignore[attr-defined]
