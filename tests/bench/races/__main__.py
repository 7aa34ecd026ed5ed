"""Race libfluidfx, with its default settings, against each other solver that is installed.

To add a peer, write a script in ../peers that prints its result as a line of JSON, describe the
peer in peers.py, and run the script from a function that RACES lists.
"""

import argparse
import platform
import re
import sys
from pathlib import Path

import fluidfx

from . import cloth, flip, mesher, sph, turbulence
from .peers import BLENDER, NEWTON, SPLASHSURF, SPLISHSPLASH, PeerError
from .race import Options

# Each runs if any of its peers is installed.
RACES = {
    "flip": (flip.races, [BLENDER]),
    "sph": (sph.races, [SPLISHSPLASH]),
    "cloth-swing": (cloth.swing_races, [BLENDER, NEWTON]),
    "cloth-drape": (cloth.drape_races, [BLENDER, NEWTON]),
    "turbulence": (turbulence.races, [BLENDER]),
    "mesher": (mesher.races, [SPLASHSURF]),
}


def processor() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(prog="races", description=__doc__)
    parser.add_argument("--only", default="", help=f"a word in the names {', '.join(RACES)}")
    parser.add_argument("--seconds", type=float, help="simulate this long, not the whole scene")
    parser.add_argument("--threads", type=int, default=2, help="default: %(default)s")
    arguments = parser.parse_args()
    if arguments.threads < 1 or not (arguments.seconds is None or arguments.seconds > 0):
        parser.error("--threads and --seconds must be positive")
    options = Options(arguments.threads, arguments.seconds)
    chosen = {name: entry for name, entry in RACES.items() if arguments.only in name}
    if chosen:
        print(f"Races of libfluidfx {fluidfx.__version__} on {processor()}", flush=True)

    skipped, failed = [], []
    for name, (races, peers) in chosen.items():
        missing = [peer for peer in peers if not peer.is_installed]
        skipped += [f"Not raced in {name}: {peer.name}. To get it: {peer.how}" for peer in missing]
        try:
            for race in races(options) if missing != peers else ():
                print(race.table(), flush=True)
        except PeerError as error:
            print(f"\n{name}: {error}", file=sys.stderr, flush=True)
            failed.append(name)
    if skipped:
        print("", *skipped, sep="\n")
    if failed:
        sys.exit(f"A peer failed in: {', '.join(failed)}")


if __name__ == "__main__":
    main()
