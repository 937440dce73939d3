"""Playing a plan to its end, with progress and Ctrl-C."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypedDict, Unpack

from ginsim import values
from ginsim.errors import Interrupted, unknown
from ginsim.files.history import HistoryWriter
from ginsim.runs.job import Job
from ginsim.runs.plan import Chunk, Plan, Work
from ginsim.runs.rows import MemoryRows, Rows
from ginsim.runs.tallies import Tallies
from ginsim.runs.workers import Feeder, Threads, all_cores

# Rounds a thread from which a loop compiled for the line-up repays its few seconds.
SPECIALISE_FROM = 20_000_000
_ROUNDS_A_GAME = 10


class Options(TypedDict, total=False):
    """How to run an experiment. None of these changes its result."""

    threads: int | None  # all cores by default
    progress: bool | None  # by default, when stderr is a terminal
    specialise: bool | None  # compile a loop for these strategies; by default, for long runs
    out: str | os.PathLike[str] | None  # a folder to store the run in, or to resume it from
    scheduler: str | None  # the address of a Dask scheduler whose workers are to play
    client: Any  # or a distributed.Client of your own


@dataclass
class Played:
    """A plan, as far as it has been played: its first `trials` trials."""

    plan: Plan
    tallies: list[Tallies]
    trials: int = 0
    seconds: float = 0.0
    rows: Rows | None = None
    interrupted: bool = False


class Sink(Protocol):
    def add(self, chunk: Chunk) -> None: ...


# Given what has been played, how many trials to play in all before asking again.
Goal = Callable[[Played], int]


def play(
    plan: Plan,
    jobs: Sequence[Job],
    *,
    keep: bool = False,
    history: str | os.PathLike[str] | None = None,
    goal: Goal | None = None,
    **options: Unpack[Options],
) -> Played:
    """Plays the plan's trials, or up to `goal`. Ctrl-C returns early, with `interrupted` set."""
    for name in options.keys() - Options.__annotations__.keys():
        raise unknown("option", name, Options.__annotations__)
    threads = _count_threads(options.get("threads"), jobs)
    played = Played(plan, [Tallies() for _ in jobs])
    sinks: list[Sink] = []
    with contextlib.ExitStack() as stack:
        if keep:
            played.rows = rows = MemoryRows(plan)
            sinks.append(rows)
        if history is not None:
            sinks.append(stack.enter_context(HistoryWriter(history, plan.setups[0])))
        specialise = options.get("specialise")
        if specialise is None:
            specialise = goal is None and _is_long(plan, threads)
        trace = plan.turns or history is not None
        work = Work(plan, jobs, rows=bool(sinks), trace=trace, specialise=specialise)
        workers = stack.enter_context(contextlib.closing(Threads(work, threads)))
        show = stack.enter_context(_progress_bar(plan, options.get("progress")))
        stack.enter_context(_ctrl_c_sets(work.stop))

        feeder = Feeder(work, workers)
        started = time.perf_counter() - played.seconds
        while not played.interrupted:
            end = min(goal(played), plan.trials) if goal else plan.trials
            if end <= played.trials:
                break
            for chunk in feeder.chunks(played.trials, end):
                for sink in sinks:
                    sink.add(chunk)
                for tallies, more in zip(played.tallies, chunk.tallies, strict=True):
                    tallies.add(more)
                played.trials, played.seconds = chunk.end, time.perf_counter() - started
                show(played.trials, end)
            played.interrupted = played.trials < end
        if not played.trials:
            raise Interrupted
    return played


def _count_threads(given: int | None, jobs: Sequence[Job]) -> int:
    threads = all_cores() if given is None else values.whole("threads", given, 1, 1024)
    # Python strategies hold the GIL, and may keep state that is not made for threads.
    return threads if all(each.compiled for job in jobs for each in job.strategies) else 1


def _is_long(plan: Plan, threads: int) -> bool:
    setup = plan.setups[0]
    rounds = plan.trials * setup.seatings * (_ROUNDS_A_GAME if setup.plays_games else 1)
    return rounds >= SPECIALISE_FROM * threads


@contextlib.contextmanager
def _ctrl_c_sets(stop: threading.Event) -> Iterator[None]:
    """Turns Ctrl-C into a flag, so that it never lands halfway through recording a chunk."""
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or not callable(signal.getsignal(signal.SIGINT)):
        yield
        return
    previous = signal.signal(signal.SIGINT, lambda *_: stop.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextlib.contextmanager
def _progress_bar(plan: Plan, wanted: bool | None) -> Iterator[Callable[[int, int], None]]:
    if not (sys.stderr.isatty() if wanted is None else wanted):
        yield lambda done, total: None
        return
    from rich import console, progress

    setup = plan.setups[0]
    each = setup.seatings * len(plan.setups)
    with progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.completed:,} " + ("games" if setup.plays_games else "rounds")),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done * each, total=total * each)
