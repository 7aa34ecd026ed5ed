"""Break a dam round a pillar, with FLIP and wave turbulence, and draw the splash."""

import argparse
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

import fluidfx as fx

_TANK = ((0, 0, 0), (2.4, 1.2, 1.2))
_FRAME_SECONDS = 1 / 60
_BAR_WIDTH = 30


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m fluidfx", description=__doc__)
    parser.add_argument(
        "picture",
        nargs="?",
        type=Path,
        default="fluidfx_demo.png",
        help="the PNG file to write (default: %(default)s)",
    )
    parser.add_argument(
        "--frames", type=int, default=100, help="of 1/60 s each (default: %(default)s)"
    )
    parser.add_argument(
        "--spacing",
        type=float,
        default=0.024,
        help="metres between particles (default: %(default)s)",
    )
    parser.add_argument("--version", action="version", version=f"fluidfx {fx.__version__}")
    arguments = parser.parse_args()
    if arguments.frames < 1:
        parser.error(f"--frames is {arguments.frames} but must be at least 1")
    if arguments.picture.suffix.lower() != ".png" or not arguments.picture.parent.is_dir():
        parser.error(f"{arguments.picture} must be a .png file in a folder that exists")
    return arguments


def _with_progress(frames: int) -> Iterator[int]:
    """Count the frames. A terminal gets one bar that grows, and a log a line for each quarter."""
    on_terminal = sys.stderr.isatty()
    for done in range(frames + 1):
        filled = _BAR_WIDTH * done // frames
        bar = f"[{'#' * filled:<{_BAR_WIDTH}}] frame {done} of {frames}"
        if on_terminal:
            print(f"\r{bar}", end="\n" if done == frames else "", file=sys.stderr, flush=True)
        elif done and 4 * done // frames > 4 * (done - 1) // frames:
            print(bar, file=sys.stderr)
        if done < frames:
            yield done


def _break_dam(spacing: float, frames: int) -> fx.Preview:
    water = fx.Particles(spacing=spacing)
    water.fill(fx.Shape.box((0, 0, 0), (0.72, 0.84, 1.2)))
    if not len(water):
        raise fx.ArgumentError(f"--spacing is {spacing:g}, which leaves no water; try 0.03")
    pillar = fx.Shape.cylinder((1.5, 0, 0.6), (1.5, 0.66, 0.6), 0.16)
    flip = fx.Flip(domain=_TANK)
    flip.add_collider(pillar)
    waves = fx.Turbulence(domain=_TANK, strength=1.5, inset=1)
    waves.add_collider(pillar)

    print(f"fluidfx {fx.__version__}: a dam break of {len(water):,} particles", file=sys.stderr)
    for _ in _with_progress(frames):
        flip.step(water, _FRAME_SECONDS)
        waves.step(water, _FRAME_SECONDS)

    preview = fx.Preview(width=800, height=450)
    preview.frame_box(_TANK, direction=(-0.25, -0.5, -1))
    preview.draw_tank(_TANK)
    preview.draw_shape(pillar, color=(0.93, 0.62, 0.36))
    preview.draw_particles(water)
    preview.draw_particles(waves.points())
    return preview


def main() -> None:
    arguments = _parse_arguments()
    try:
        _break_dam(arguments.spacing, arguments.frames).write(arguments.picture)
    except fx.Error as error:
        sys.exit(f"fluidfx: {error}")
    except KeyboardInterrupt:
        print("\nfluidfx: interrupted", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
    print(f"The picture is {arguments.picture.resolve()}")


if __name__ == "__main__":
    main()
