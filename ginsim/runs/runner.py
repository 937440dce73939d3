"""Playing a plan to its end, with progress and Ctrl-C."""

import contextlib
import dataclasses
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, TypedDict, Unpack

from ginsim import values
from ginsim.errors import Interrupted, unknown
from ginsim.files.folder import Folder
from ginsim.files.history import HistoryWriter
from ginsim.files.manifest import Doubt
from ginsim.files.recorder import Recorder
from ginsim.runs import recheck
from ginsim.runs.cluster import Cluster, ClusterError
from ginsim.runs.job import Job
from ginsim.runs.plan import Chunk, Plan, Work
from ginsim.runs.played import Played
from ginsim.runs.player import Likeness
from ginsim.runs.rows import MemoryRows
from ginsim.runs.tallies import Tallies
from ginsim.runs.workers import Feeder, Threads, Workers, all_cores
from ginsim.signals import ctrl_c_sets, ending_as_ctrl_c

# Rounds a thread from which a line-up gets a loop of its own, which takes a second or two to
# compile, and for built-ins is kept.
SPECIALISE_FROM = 2_000_000
_ROUNDS_A_GAME = 10


class Options(TypedDict, total=False):
    """How to run an experiment. None of these changes its result."""

    threads: int | None  # all cores by default
    progress: bool | None  # by default, when stderr is a terminal
    specialise: bool | None  # compile a loop for these strategies; by default, for long runs
    out: str | os.PathLike[str] | None  # a folder to store the run in, or to resume it from
    assume_unchanged: bool  # resume `out` though a strategy has changed, or may have
    scheduler: str | None  # the address of a Dask scheduler whose workers are to play
    client: Any  # or a distributed.Client of your own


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
    """Plays the plan's trials, or up to `goal`. Ctrl-C returns early, with `interrupted` set.

    With `out`, it goes on from what the folder holds, and the rows are there whatever `keep` is.
    SIGTERM and SIGHUP stop it in the same way, and end the process once its files are whole.
    """
    for name in options.keys() - Options.__annotations__.keys():
        raise unknown("option", name, ["rounds", "games", "seed", *Options.__annotations__])
    threads = options.get("threads")
    threads = all_cores() if threads is None else values.whole("threads", threads, 1, 1024)
    played = Played(plan, [Tallies() for _ in jobs])
    assumed = assumes_unchanged(options)
    sinks: list[Sink] = []
    with ending_as_ctrl_c(), contextlib.ExitStack() as last, contextlib.ExitStack() as stack:
        folder = writer = recorder = None
        if (out := options.get("out")) is not None:
            folder = stack.enter_context(Folder(out, plan, True, jobs, tolerance(assumed)))
            played = dataclasses.replace(folder.played(), plan=plan, interrupted=False)
            if folder.doubt and played.trials and not assumed:
                _settle(folder.doubt, folder.path, played, jobs, threads, options)
            if played.trials and options.get("progress") is not False:
                state = "is finished, with" if folder.progress.finished else "resumes after"
                print(f"The run in {folder.path} {state} {played.size}.", file=sys.stderr)
            if folder.progress.finished and history is None:
                return played
        elif keep:
            played.rows = rows = MemoryRows(plan)
            sinks.append(rows)
        if history is not None:
            writer = HistoryWriter(history, plan.setups[0])
            sinks.append(writer)
        wants_rows = bool(sinks) or (folder is not None and folder.manifest.has_rows)
        trace = plan.turns or history is not None
        work = Work(plan, jobs, rows=wants_rows, trace=trace, specialise=False)
        workers = _hire(work, threads, 0 if goal else plan.trials - played.trials, options, stack)
        last.enter_context(ctrl_c_sets(work.stop))  # until the files are closed
        if writer:
            stack.enter_context(writer)
        if folder and not folder.progress.finished:
            recorder = Recorder(folder, played, workers.slots)
            stack.callback(recorder.close)
            sinks.append(recorder)
        show = stack.enter_context(_progress_bar(plan, options.get("progress")))

        feeder = Feeder(work, workers)
        if writer and played.trials:  # a history starts from the first round
            for chunk in feeder.chunks(0, played.trials):
                writer.add(chunk)
            if work.stop.is_set():
                raise Interrupted
        try:
            _advance(played, feeder, goal, sinks, show)
        except ClusterError:
            if recorder:
                recorder.finish(finished=False)
            raise
        if not played.trials:
            raise Interrupted
        if recorder:
            recorder.finish(finished=not played.interrupted)
    return played


def assumes_unchanged(options: Options) -> bool:
    return values.switch("assume_unchanged", options.get("assume_unchanged") or False)


def tolerance(assumed: bool) -> Likeness:
    return Likeness.CHANGED if assumed else Likeness.IF_IT_PLAYS_ALIKE


def _settle(
    doubt: Doubt, folder: Path, played: Played, jobs: Sequence[Job], threads: int, options: Options
) -> None:
    """Refuses the folder, unless these jobs give all that it holds."""
    if not recheck.begins_alike(played, doubt.cell, jobs[doubt.cell]):
        raise doubt.refusal(folder)
    if options.get("progress") is not False:
        print(
            f"Playing the {played.size} in {folder} again, to show that the strategies are "
            "unchanged. --assume-unchanged skips this.",
            file=sys.stderr,
        )
    work = Work(played.plan, jobs, rows=False, trace=False, specialise=False)
    with contextlib.ExitStack() as stack:
        workers = _hire(work, threads, played.trials, options, stack)
        stack.enter_context(ctrl_c_sets(work.stop))
        if not recheck.plays_alike(played, Feeder(work, workers)):
            raise doubt.refusal(folder)


def _advance(
    played: Played,
    feeder: Feeder,
    goal: Goal | None,
    sinks: list[Sink],
    show: Callable[[int, int], None],
) -> None:
    started = time.perf_counter() - played.seconds
    while not played.interrupted:
        end = min(goal(played), played.plan.trials) if goal else played.plan.trials
        if end <= played.trials:
            break
        for chunk in feeder.chunks(played.trials, end):
            for tallies, more in zip(played.tallies, chunk.tallies, strict=True):
                tallies.add(more)
            played.trials, played.seconds = chunk.end, time.perf_counter() - started
            for sink in sinks:
                sink.add(chunk)
            show(played.trials, end)
        played.interrupted = played.trials < end


def _hire(
    work: Work, threads: int, trials: int, options: Options, stack: contextlib.ExitStack
) -> Workers:
    """Threads or a cluster, with the work compiled. `trials` are sure to be played."""
    scheduler, client = options.get("scheduler"), options.get("client")
    cluster, slots = None, threads if work.compiled else 1
    if scheduler is not None or client is not None:
        cluster = Cluster(scheduler, client, work.compiled)
        stack.callback(cluster.close)
        cluster.wait_for_workers()
        slots = cluster.slots
    wanted = options.get("specialise")
    work.specialise = _is_long(work, trials, slots) if wanted is None else wanted
    if cluster is None:
        return stack.enter_context(contextlib.closing(Threads(work, slots)))
    cluster.start(work)
    return cluster


def _is_long(work: Work, trials: int, threads: int) -> bool:
    setup = work.plan.setups[0]
    rounds = len(work.jobs) * trials * setup.seatings * (_ROUNDS_A_GAME if setup.plays_games else 1)
    lineups = {tuple(each.decisions for each in job.strategies) for job in work.jobs}
    return rounds >= SPECIALISE_FROM * threads * len(lineups)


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
