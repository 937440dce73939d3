"""What playing a plan leaves, from which every result is derived."""

from dataclasses import dataclass
from pathlib import Path

from ginsim.runs.plan import Plan
from ginsim.runs.rows import Rows
from ginsim.runs.tallies import Tallies


@dataclass
class Played:
    """A plan, as far as it has been played: its first `trials` trials."""

    plan: Plan
    tallies: list[Tallies]
    trials: int = 0
    seconds: float = 0.0
    rows: Rows | None = None
    interrupted: bool = False
    folder: Path | None = None  # where it is stored

    @property
    def size(self) -> str:
        setup = self.plan.setups[0]
        count = self.trials * setup.seatings * len(self.plan.setups)
        return f"{count:,} {'games' if setup.plays_games else 'rounds'}"
