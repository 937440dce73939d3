"""What the stages share: the rules, the players, the seeds, and the folder of results."""

import dataclasses
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import ginsim as gs

Row = dict[str, Any]

# In order: the stages after `knocking` use the cards that it finds.
PLAYING = ("dealt", "knocking", "limits", "mistakes", "skill", "house_rules", "scores")
OKLAHOMA = gs.Rules.preset("oklahoma")
Z = 1.959964  # standard errors to each end of a 95% interval
LIMITS = range(11)
# The card plays, each of which gets a knocking card of its own.
PLAYS = ("simple", "greedy", "expert")
# The whole players, weakest first. `card` is greedy's play with the card found for it.
PLAYERS = ("simple", "greedy", "card", "expert")
SIDES = ("opener", "follower")
# A card holds, by side, limit and face of a die, the last turn on which to knock without gin.
FACES = tuple(f"face_{face}" for face in range(1, 7))
GIN_ONLY = np.zeros((len(SIDES), len(LIMITS), len(FACES)), np.int64)
AT_ONCE = GIN_ONLY + OKLAHOMA.max_turns


def with_card(play: str, table: Any) -> gs.Strategy:
    """A built-in's takes and discards, with its knocking replaced by a card."""
    knock = gs.strategy("card").knock
    return gs.Strategy(f"{play} by card", base=play, knock=knock, params={"table": table})


def at_limit(limit: int) -> Row:
    """The arguments for Oklahoma rounds whose upcard sets this limit. An ace gives 0 or 1."""
    return {"rules": OKLAHOMA.replace(ace_gin_only=limit == 0), "upcard": max(limit, 1)}


def figures(estimate: gs.Estimate) -> Row:
    return {"mean": estimate.mean, "low": estimate.low, "high": estimate.high, "n": estimate.n}


def normal(mean: float, error: float, n: int) -> Row:
    return {"mean": mean, "low": mean - Z * error, "high": mean + Z * error, "n": n}


def sample_mean(sample: Any) -> Row:
    """Of independent values."""
    return normal(sample.mean(), sample.std(ddof=1) / np.sqrt(len(sample)), len(sample))


@dataclasses.dataclass
class Lab:
    """Plays for a stage, counts its rounds, and keeps its tables."""

    folder: Path
    quick: bool = False
    threads: int | None = None
    rounds: int = 0

    def size(self, full: float, quick: int) -> int:
        return quick if self.quick else int(full)

    def options(self, *purpose: Any) -> Row:
        """Runs share their deals just when they name the same purpose."""
        seed = zlib.crc32(" ".join(map(str, purpose)).encode())
        return {"seed": seed, "threads": self.threads, "specialise": not self.quick}

    def simulate(self, strategies: Any, purpose: Any, **arguments: Any) -> gs.Run:
        defaults = {"rules": OKLAHOMA, "keep": False, **self.options(purpose)}
        run = gs.simulate(strategies, **defaults | arguments)
        self.rounds += run.round_count
        return run

    def compare(self, a: Any, b: Any, purpose: Any, **arguments: Any) -> gs.Comparison:
        run = gs.compare(a, b, **{"rules": OKLAHOMA, **self.options(purpose)} | arguments)
        self.rounds += run.round_count
        return run

    def sweep(self, strategies: Any, purpose: Any, **arguments: Any) -> Any:
        frame = gs.sweep(strategies, **self.options(purpose) | arguments)
        self.rounds += int(frame.loc[frame["metric"] == "turns", "n"].sum())
        return frame

    def write(self, name: str, rows: Iterable[Row]) -> None:
        path = self.folder / "results" / f"{name}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(list(rows)).to_csv(path, index=False, float_format="%.6g", lineterminator="\n")

    def read(self, name: str) -> Any:
        path = self.folder / "results" / f"{name}.csv"
        if not path.is_file():
            raise gs.InputError(f"{path} is missing: run the earlier stages first, or name none")
        return pd.read_csv(path, keep_default_na=False, na_values=[""])

    def card(self, play: str) -> Any:
        """The stored card for a card play, by side, limit and face."""
        rows = self.read("cards").set_index(["play", "side", "limit"])
        return np.array(
            [[rows.loc[(play, side, limit), list(FACES)] for limit in LIMITS] for side in SIDES],
            np.int64,
        )

    def player(self, name: str) -> gs.Strategy:
        if name == "card":
            return gs.strategy("card", table=self.card("greedy"))
        return gs.strategy(name)
