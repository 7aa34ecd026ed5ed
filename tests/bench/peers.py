"""Race libfluidfx against other solvers, on their scenes and in one run.

Each peer is a script in the given folder that prints its result as a line of JSON. To add one,
write a module in races/ that yields its races, and list it in RACES.
"""

import argparse
import sys
from pathlib import Path

from races import cloth, flip, mesher, sph, turbulence
from races.race import PeerError

RACES = {
    "flip": flip.races,
    "sph": sph.races,
    "cloth": cloth.races,
    "turbulence": turbulence.races,
    "mesher": mesher.races,
}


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
