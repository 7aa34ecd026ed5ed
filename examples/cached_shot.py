"""Simulate a shot with a checkpoint for each frame, and write its surface as a PLY file a frame.

Run it again to resume: the frames that the folder holds are restored and not simulated. They are
meshed again, so the look of the surface can change at no cost to the simulation.
"""

import argparse
import math
import sys
from pathlib import Path

import fluidfx as fx

TANK = ((0, 0, 0), (0.8, 0.5, 0.4))
DT = 1 / 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for shot_0001.ffx, surface_0001.ply and so on")
    parser.add_argument("--frames", type=int, default=60, help="default: 60")
    parser.add_argument("--smoothing", type=float, default=1, help="from 0 to 4 (default: 1)")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)

    water = fx.Particles(spacing=0.02)
    water.fill(fx.Shape.box((0, 0, 0), (0.8, 0.12, 0.4)))
    tap = fx.Emitter(position=(0.1, 0.35, 0.2), velocity=(1, -1, 0), radius=0.04)
    ball = fx.Shape.sphere((0.5, 0.12, 0.2), 0.08)
    flip, waves = fx.Flip(domain=TANK), fx.Turbulence(domain=TANK)
    mesher = fx.Mesher(domain=TANK, smoothing=arguments.smoothing)
    for operator in (flip, waves, mesher):
        operator.add_collider(ball)

    # The mesher is left out, or a restore would bring its old settings back.
    shot = {"water": water, "tap": tap, "ball": ball, "flip": flip, "waves": waves}

    for frame in range(1, arguments.frames + 1):
        checkpoint = arguments.folder / f"shot_{frame:04}.ffx"
        if cached := checkpoint.exists():
            fx.restore(checkpoint, shot)
        else:
            speed = 0.6 * math.cos(4 * frame * DT)
            ball.set_velocity((speed, 0, 0))
            tap.step(water, DT)
            flip.step(water, DT)
            waves.step(water, DT)
            ball.set_pose((ball.pose.position[0] + speed * DT, 0, 0))  # Steps never move a shape.
            fx.save(checkpoint, shot)

        surface = mesher.build(water, turbulence=waves)
        surface.write(arguments.folder / f"surface_{frame:04}.ply")
        print(f"frame {frame} {'restored' if cached else 'simulated'}: {surface}")


if __name__ == "__main__":
    try:
        main()
    except (fx.Error, OSError) as error:
        sys.exit(str(error))
