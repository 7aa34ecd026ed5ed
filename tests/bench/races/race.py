"""What every race shares: its options, and the table of its results."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    threads: int
    seconds: float | None  # Of simulated time. None is the whole scene.


@dataclass
class Run:
    """One solver's time, in its race's unit, and the figures that show what it computed."""

    name: str
    time: float
    evidence: dict[str, str]


@dataclass
class Race:
    """`ours` has default settings. `matched`, if any, has those that mimic the peer's."""

    title: str
    peers: Sequence[Run]
    ours: Run
    matched: Run | None = None
    notes: Sequence[str] = ()
    unit: str = "ms a step"

    def table(self) -> str:
        our_runs = [self.ours, self.matched] if self.matched else [self.ours]
        runs = [*self.peers, *our_runs]
        rows = {"": [run.name for run in runs], self.unit: [f"{run.time:.2f}" for run in runs]}
        for label in (label for run in runs for label in run.evidence):
            rows[label] = [run.evidence.get(label, "") for run in runs]
        widths = [3 + max(map(len, column)) for column in zip(*rows.values(), strict=True)]
        lines = [
            f"{label:<36}" + "".join(map(str.rjust, row, widths)) for label, row in rows.items()
        ]
        ratios = [
            f"{ours.name} is {peer.time / ours.time:.1f} times as fast as {peer.name}"
            for ours in our_runs
            for peer in self.peers
        ]
        return "\n".join(["", self.title, *lines, *ratios, *self.notes])
