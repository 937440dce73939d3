"""What the threads of a run share of its guests."""

import contextlib
import threading
import time
from collections.abc import Iterator, Sequence

import numpy as np

from ginsim.authoring.callbacks import Fault, GuestFault
from ginsim.authoring.guests import Command
from ginsim.authoring.strategy import Strategy
from ginsim.engine.state import Array
from ginsim.guests.agents import Agent
from ginsim.guests.herald import Listener, heeded
from ginsim.guests.policies import ask_policy
from ginsim.guests.programs import Program

_EXIT_SECONDS = 2.0  # for a program whose input has ended


class Host:
    """One that `keeps` its listeners from chunk to chunk must be closed."""

    def __init__(self, keeps: bool = False) -> None:
        self.asking = threading.Lock()  # a policy need not be made for threads
        self._keeps, self._closed = keeps, False
        self._lock = threading.Lock()
        self._idle: dict[Command | Strategy, list[Listener]] = {}
        self._busy: set[Listener] = set()

    @contextlib.contextmanager
    def listeners(self, lineup: Sequence[Strategy]) -> Iterator[dict[int, Listener]]:
        """One for each seat of a program or an agent, which no other thread has meanwhile."""
        seated: dict[int, Listener] = {}
        between_games = False
        try:
            for player, strategy in enumerate(lineup):
                if strategy.listens:
                    seated[player], is_new = self._take(player, strategy)
                    if is_new:
                        heeded(player, seated[player], seated[player].greet)
            yield seated
            between_games = True
        finally:
            with self._lock:
                self._busy -= {*seated.values()}
                kept = between_games and self._keeps and not self._closed
                for player, listener in reversed(seated.items()) if kept else ():
                    self._idle[lineup[player].command or lineup[player]].append(listener)
            if not kept:
                _dismiss([*seated.values()])

    def _take(self, player: int, strategy: Strategy) -> tuple[Listener, bool]:
        with self._lock:  # so that `close` misses none
            if self._closed:
                raise GuestFault(player, "was not started, since the run has ended")
            idle = self._idle.setdefault(strategy.command or strategy, [])
            if is_new := not idle:
                try:
                    idle.append(
                        Program(strategy.command) if strategy.command else Agent(strategy.agent)
                    )
                except Fault as fault:
                    raise GuestFault(player, str(fault)) from None
            self._busy.add(idle[-1])
            return idle.pop(), is_new

    def close(self) -> None:
        """No process is left, though threads may still be playing."""
        with self._lock:
            self._closed, idle, self._idle = True, self._idle, {}
            for listener in self._busy:
                if isinstance(listener, Program):
                    listener.kill()
        _dismiss([listener for each in idle.values() for listener in each])

    def ask_policies(self, lineup: Sequence[Strategy], rows: Array) -> Array:
        """Each is asked once, for all its seats."""
        policies = list(dict.fromkeys(each for each in lineup if each.policy))
        with self.asking:
            if len(policies) == 1:
                return ask_policy(policies[0], rows)
            answers = np.empty(len(rows), np.int64)
            for policy in policies:
                own = np.flatnonzero(np.array([each is policy for each in lineup])[rows["player"]])
                try:
                    answers[own] = ask_policy(policy, rows.take(own)) if len(own) else 0
                except GuestFault as fault:
                    fault.place = None if fault.place is None else int(own[fault.place])
                    raise
            return answers


def _dismiss(listeners: Sequence[Listener]) -> None:
    deadline = time.monotonic() + _EXIT_SECONDS
    with contextlib.ExitStack() as closing:
        for listener in listeners:
            if isinstance(listener, Program):
                closing.callback(listener.close, deadline)
                listener.hang_up()
