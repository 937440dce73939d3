"""What the results of all experiments share."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ginsim.authoring.strategy import Strategy
from ginsim.core.masks import DECK
from ginsim.display import Shown
from ginsim.errors import InputError, Interrupted, unknown
from ginsim.files.folder import save
from ginsim.files.paths import Place
from ginsim.notation import hand_text
from ginsim.rules import Rules
from ginsim.runs.added import with_added
from ginsim.runs.job import Setup
from ginsim.runs.plan import read_by
from ginsim.runs.played import Played
from ginsim.runs.player import Player
from ginsim.runs.tallies import By, Groups, add_into, frame_moments

_MOST_GROUPS = 100_000


class Result(Shown):
    """Everything shown is derived from `played`, so a stored result needs nothing else."""

    def __init__(self, played: Played) -> None:
        self.played = played
        self.setup = played.plan.setups[0]
        self._handed_out: dict[str, Any] = {}  # the user's frames, by table

    @classmethod
    def finished(cls, played: Played) -> Self:
        """The result, or after Ctrl-C the `Interrupted` that holds it."""
        if played.interrupted:
            raise Interrupted(cls(played))
        return cls(played)

    @property
    def seed(self) -> int:
        return self.setup.seed

    @property
    def seconds(self) -> float:
        """Of play alone, without start-up or compiling."""
        return self.played.seconds

    @property
    def unit(self) -> str:
        return "games" if self.setup.plays_games else "rounds"

    @property
    def size(self) -> int:
        """The games, or loose rounds, that each job has played."""
        return self.played.trials * self.setup.seatings

    @property
    def rounds(self) -> Any:
        """A row for each round; with partners, for each table. Several jobs add `cell`."""
        return self._frame("rounds")

    @property
    def games(self) -> Any:
        """A row for each game; none after loose rounds."""
        if self.setup.plays_games:
            return self._frame("games")
        players = range(len(self.setup.players))
        sums = [f"{kind}_{player}" for kind in ("score", "total") for player in players]
        return pd.DataFrame(columns=["game", "winner", "rounds", *sums])

    @property
    def turns(self) -> Any:
        """A row for each turn: what the player saw before drawing, and then did."""
        if not self.played.plan.turns:
            raise InputError("this run did not record turns: simulate with turns=True")
        return self._frame("turns")

    def _frame(self, table: str) -> Any:
        """The user's to change. Only the columns added to it are ever read back."""
        if table not in self._handed_out:
            if self.played.rows is None:
                raise self._only_tallies(f"for {table}, run it with")
            self._handed_out[table] = self.played.rows.users_frame(table)
        return self._handed_out[table]

    def _only_tallies(self, fix: str) -> InputError:
        keep = "keep=True or " if len(self.played.plan.setups) == 1 else ""
        return InputError(f'this run kept only its tallies: {fix} {keep}out="folder"')

    def groups_by(self, names: By) -> list[Groups]:
        """Each job's tallies by these columns: as tallied in play, or from the rows in pieces."""
        played = self.played
        if names in played.tallies[0].groups:
            return [each.groups[names] for each in played.tallies]
        if played.rows is None:
            read_by(self.setup, names)  # a misspelt column is the likelier mistake
            raise self._only_tallies(f"to split them, run it with by={list(names)}, or with")
        found: list[Groups] = [{} for _ in played.tallies]
        pieces = played.rows.pieces("rounds")
        if "rounds" in self._handed_out and len(found) == 1:
            pieces = with_added(played, self._handed_out["rounds"], names)
        for piece in pieces:
            for name in set(names) - set(piece.columns):
                raise unknown("column", name, piece.columns)
            for cell, rounds in piece.groupby("cell") if len(found) > 1 else [(0, piece)]:
                if len(rounds[list(names)].drop_duplicates()) + len(found[cell]) > _MOST_GROUPS:
                    raise InputError(
                        f"{', '.join(names)} makes too many groups: use a coarser column"
                    )
                add_into(found[cell], frame_moments(played.plan.setups[cell], rounds, names))
        return found

    def save(self, folder: Place) -> Path:
        """Stores the result for `gs.load`, with its rows if it kept them, in a new folder."""
        return save(self.played, folder)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        raise NotImplementedError

    def summary(self) -> Any:
        """A DataFrame of estimates, with `mean`, `low`, `high` and `n`."""
        raise NotImplementedError

    def arguments(self) -> list[str]:
        """The command's own words, apart from its name, size and seed."""
        raise NotImplementedError

    @property
    def command(self) -> str:
        """The command line that makes this result again."""
        plan = self.played.plan
        size = [f"--{self.unit}", str(plan.trials * self.setup.seatings), "--seed", str(self.seed)]
        return shlex.join(["ginsim", plan.kind, *self.arguments(), *size])

    def pace(self) -> str:
        """How much was played, how fast, and whether that is all."""
        plan = self.played.plan
        tallied = zip(plan.setups, self.played.tallies, strict=True)
        rounds = sum(tallies.rows // setup.tables for setup, tallies in tallied)
        games = f"{self.size * len(plan.setups):,} games, " if self.setup.plays_games else ""
        rate = rounds / max(self.seconds, 1e-9)
        text = f"{games}{rounds:,} rounds in {self.seconds:.2f} s ({rate:,.0f} a second)."
        if self.played.interrupted:
            text += f" Interrupted at {self.played.trials / plan.trials:.1%} of the run."
            text += " The same command resumes it." if self.played.folder else ""
        return text


def strategy_arguments(players: Sequence[Player | Strategy]) -> list[str]:
    """One made in a notebook has no text, and shows as a file for the reader to supply."""
    return [player.spec or f"YOUR_FILE.py:{player.label}" for player in players]


def rules_arguments(rules: Rules) -> list[str]:
    name, changes = rules.nearest_preset()
    settings = (f"{field}={str(value).lower()}" for field, value in changes.items())
    return ["--rules", name, *(word for setting in settings for word in ("--set", setting))]


def start_arguments(setup: Setup) -> list[str]:
    words = ["--scores", ",".join(map(str, setup.scores))] if setup.scores else []
    if setup.upcards != DECK:
        words += ["--upcard", hand_text(setup.upcards)]
    if setup.start:
        words += ["--start", setup.start.to_text()]
    return words
