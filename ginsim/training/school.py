"""Policy iteration for `master` and for replies: play, see which moves did better, and refit."""

import concurrent.futures
import contextlib
from collections.abc import Generator, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from ginsim.core.rng import branch
from ginsim.engine.state import Array, blank
from ginsim.engine.table import Tables, new_table
from ginsim.inputs.errors import StrategyError
from ginsim.results.batch import concatenate
from ginsim.results.cell import Cell
from ginsim.running.compiled import CompiledCell
from ginsim.training.lessons import FORKS, LESSON, SCHOOL, SIGHTING, play_lessons
from ginsim.training.pupil import Pupil


class Course:
    """Games at one table, which go on from step to step."""

    def __init__(self, cell: Cell, pupils: Sequence[int], lessons: int) -> None:
        self._seated, self._wanted = CompiledCell(cell), lessons
        self._tables = Tables(new_table(cell.rules), FORKS + 1)
        self._school = blank(SCHOOL)
        self._school["tables"] = self._tables.addresses[1:]
        self._school["pupils"] = sum(1 << player for player in pupils)
        self._school["stream"] = branch(self._seated.record["key"], -1)

    def close(self) -> None:
        """Ends its play, in whatever thread, with the round."""
        self._school["closed"] = True

    def play(self, weights: Array, taught: bool) -> tuple[Array, Array]:
        school, wanted = self._school, self._wanted
        school["weights"], school["taught"] = weights.ctypes.data, taught
        lessons = np.zeros(wanted + FORKS, LESSON)
        sightings = np.zeros(wanted + 2 * FORKS, SIGHTING)
        table, cell = self._tables[0], self._seated.record
        if not play_lessons(table, cell, school, lessons, sightings, wanted):
            raise StrategyError(
                "a strategy raised or gave an illegal answer in training: `ginsim check` looks for "
                "the line"
            )
        return lessons[: school["lessons"]], sightings[: school["sightings"]]


def teach(
    courses: Sequence[Course],
    weights: Array,
    steps: int,
    rate: float,
    seed: int,
    threads: int,
    taught_steps: int = 0,
) -> Generator[Array, None, None]:
    """The weights after each step. The rate falls to a twentieth as the steps go by.

    In the first `taught_steps`, the pupils' moves are those of the strategies in their seats.
    """

    def play_all(taught: bool) -> list[Array]:
        played = pool.map(lambda course: course.play(weights, taught), courses)
        return [concatenate(list(parts)) for parts in zip(*played, strict=True)]

    # The matrices are small, and BLAS's idle threads would spin on the cores that play.
    with (
        threadpool_limits(1, "blas"),
        concurrent.futures.ThreadPoolExecutor(threads) as pool,
        contextlib.ExitStack() as stack,
    ):
        for course in courses:
            stack.callback(course.close)
        pupil = Pupil(weights, play_all(taught_steps > 0)[0], np.random.default_rng(seed))
        for step in range(1, steps + 1):
            lessons, sightings = play_all(step <= taught_steps)
            slowed = rate * (0.05 + 0.95 * (1 - step / steps))
            pupil.learn(lessons, sightings, slowed, 1 - 1 / (1 + step / 15))
            weights = pupil.weights
            yield weights
