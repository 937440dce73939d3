"""Showing that today's strategies are those of a stored run, by playing its trials again."""

from typing import Any

from ginsim.errors import Interrupted
from ginsim.files.folder import same_tallies
from ginsim.files.parquet import DiskRows
from ginsim.runs import columns
from ginsim.runs.job import Job, Setup
from ginsim.runs.match import Batch, Match
from ginsim.runs.played import Played
from ginsim.runs.tallies import Tallies
from ginsim.runs.workers import Feeder

_FIRST_ROUNDS = 300


def same_rounds(stored: Any, setup: Setup, batch: Batch, first: int) -> bool:
    """Whether the rounds of `batch`, numbered from `first`, are as far as `stored` has them."""
    again = columns.to_frame(setup, columns.table_columns(setup, batch, first, False)["rounds"])
    shared = again.columns.intersection(stored.columns)
    was = stored[stored["round"].isin(again["round"])][shared]
    now = again[again["round"].isin(stored["round"])][shared]
    return bool(was.to_csv(index=False) == now.to_csv(index=False))


def begins_alike(played: Played, cell: int, job: Job) -> bool:
    """Most changes show in the first rounds, which spares playing all of a long run."""
    if not isinstance(played.rows, DiskRows):
        return True
    batch = next(Match(job).deals(0, played.trials, _FIRST_ROUNDS))
    return same_rounds(played.rows.around(cell, 0), job.setup, batch, 0)


def plays_alike(played: Played, feeder: Feeder) -> bool:
    again, reached = [Tallies() for _ in played.tallies], 0
    for chunk in feeder.chunks(0, played.trials):
        for tallies, more in zip(again, chunk.tallies, strict=True):
            tallies.add(more)
        reached = chunk.end
    if reached < played.trials:
        raise Interrupted
    return same_tallies(again, played.tallies)
