"""The liquid peers' scene: a cubic metre of water in the corner of a tank."""

import numpy as np

import fluidfx

TANK = (3.0, 2.0, 1.0)
GRAVITY = 9.81


def block_of_water(spacing: float, context: fluidfx.Context) -> fluidfx.Particles:
    water = fluidfx.Particles(spacing=spacing, context=context)
    water.fill(fluidfx.Shape.box((0, 0, 0), (1, 1, 1), context=context))
    return water


def evidence(particles: int, front: float, height: float, energy: float) -> dict[str, str]:
    return {
        "particles": str(particles),
        "front, m": f"{front:.3f}",
        "centre of mass height, m": f"{height:.4f}",
        "energy / initial": f"{energy:.4f}",
    }


def evidence_of(water: fluidfx.Particles) -> dict[str, str]:
    positions, velocities = water.positions.astype(float), water.velocities.astype(float)
    front, height = float(np.quantile(positions[:, 0], 0.999)), float(positions[:, 1].mean())
    energy = GRAVITY * height + 0.5 * float((velocities**2).sum(axis=1).mean())
    return evidence(len(water), front, height, energy / (GRAVITY / 2))
