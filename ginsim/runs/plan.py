"""An experiment as data, and the work of playing one chunk of it.

Every experiment is some jobs played on the same trials, so one runner, one stored format and
one way of resuming serve them all.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ginsim import values
from ginsim.authoring.translation import translating_once
from ginsim.errors import InputError, about, quoted
from ginsim.runs import columns, joint
from ginsim.runs.batch import Batch
from ginsim.runs.job import Job, Setup
from ginsim.runs.match import Abandoned, Match
from ginsim.runs.tallies import By, Tallies


@dataclass(frozen=True)
class Plan:
    kind: str  # the command's name: simulate, compare, tournament or sweep
    setups: tuple[Setup, ...]
    trials: int
    by: tuple[By, ...] = ()  # the groupings to tally
    baseline: int | None = None  # the job that the others are paired with
    turns: bool = False  # keep a row for each turn
    details: dict[str, Any] = field(default_factory=dict)  # the kind's own, as JSON

    def to_dict(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name != "setups"}
        return plain | {"setups": [setup.to_dict() for setup in self.setups]}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Plan":
        fields = dict(stored)
        fields["setups"] = tuple(map(Setup.from_dict, stored["setups"]))
        fields["by"] = tuple(map(tuple, stored["by"]))
        return cls(**fields)

    @property
    def joint(self) -> Sequence[str]:
        """The features to multiply between all jobs, into the first job's `cross["joint"]`."""
        return list(self.details.get("joint", ()))


@about("by")
def read_by(setup: Setup, by: str | Sequence[str] | None) -> By:
    """The columns to group by, checked."""
    names = split_by(by)
    return tuple(values.choice("column", name, columns.fact_names(setup)) for name in names)


def split_by(by: str | Sequence[str] | None) -> By:
    if values.is_pandas(by, 1) and len(by) > 3:  # type: ignore[arg-type]
        raise InputError(
            'by takes the names of columns: add this one first, as in run.rounds["mine"] = ..., '
            'and then pass by="mine"'
        )
    names = tuple(values.names("by", by))
    if len(set(names)) < len(names) or len(names) > 3:
        raise InputError(f"group by up to three different columns, not {quoted(list(names))}")
    return names


@dataclass
class Chunk:
    """Trials `begin` up to `end`, of every job. `batches` is empty unless rows are wanted."""

    begin: int
    end: int
    tallies: list[Tallies]
    batches: list[Batch]
    seconds: float


class Work:
    """Plays any chunk of a plan, on any thread. It pickles, for other machines."""

    def __init__(
        self, plan: Plan, jobs: Sequence[Job], *, rows: bool, trace: bool, specialise: bool
    ) -> None:
        self.plan, self.jobs = plan, list(jobs)
        self.rows, self.trace, self.specialise = rows, trace, specialise
        self.stop = threading.Event()
        self._matches: list[Match] = []

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("plan", "jobs", "rows", "trace", "specialise")
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        Work.__init__(self, **stored)

    @property
    def compiled(self) -> bool:
        """Python strategies hold the GIL, and may keep state that is not made for threads."""
        return all(each.compiled for job in self.jobs for each in job.strategies)

    @translating_once()
    def prepare(self) -> None:
        """Compiles, so that mistakes show and no compiling is timed as play."""
        if not self._matches:
            options = {"trace": self.trace, "specialise": self.specialise}
            matches = [Match(job, **options) for job in self.jobs]
            Tallies.load_kernels(paired=self.plan.baseline is not None)
            self._matches = matches

    def __call__(self, begin: int, end: int) -> Chunk:
        self.prepare()
        started, plan = time.perf_counter(), self.plan
        baseline = None
        if plan.baseline is not None:
            baseline = self._matches[plan.baseline].play(begin, end, self.stop)
        chunk = Chunk(begin, end, [], [], 0.0)
        features = []
        for index, (setup, match) in enumerate(zip(plan.setups, self._matches, strict=True)):
            if self.stop.is_set():
                raise Abandoned
            played = baseline if index == plan.baseline else None
            batch = played or match.play(begin, end, self.stop)
            tallies = Tallies.of(setup, batch, plan.by)
            if baseline and plan.baseline is not None:
                tallies.pair(setup, batch, plan.setups[plan.baseline], baseline)
            if plan.joint:
                features += joint.by_trial(setup, batch, plan.joint)
            chunk.tallies.append(tallies)
            if self.rows:
                chunk.batches.append(batch)
        if features:
            chunk.tallies[0].cross["joint"] = joint.products(features)
        chunk.seconds = time.perf_counter() - started
        return chunk
