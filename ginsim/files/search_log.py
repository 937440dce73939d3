"""The scores of a tuning's generations, kept in its folder so that the search can resume."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from ginsim.errors import InputError
from ginsim.files.folder import SEARCH_LOG, Folder, seed_for
from ginsim.files.locks import locked
from ginsim.files.manifest import Doubt, Manifest
from ginsim.files.paths import Place, as_path, replacing
from ginsim.runs.job import Job
from ginsim.runs.plan import Plan
from ginsim.runs.player import Likeness
from ginsim.signals import ending_as_ctrl_c


class SearchLog:
    """Without a folder, it keeps them only in memory."""

    def __init__(self, out: Place | None) -> None:
        self._path = None if out is None else as_path(out).absolute() / SEARCH_LOG
        self._plan: Plan | None = None
        self.generations: list[Any] = []
        self.doubt: Doubt | None = None  # about its strategies, for the caller to settle
        self._read()

    def _read(self) -> None:
        if self._path is None or not self._path.is_file():
            return
        try:
            stored = json.loads(self._path.read_bytes())
            self._plan, self.generations = Plan.from_dict(stored["plan"]), stored["generations"]
        except (OSError, LookupError, TypeError, ValueError):
            raise InputError(
                f"{self._path} is damaged, or is not ginsim's: tune into another folder"
            ) from None

    def seed(self, given: Any) -> int:
        """The seed given, or else that of the search being resumed, or else a new one."""
        return self._plan.setups[0].seed if given is None and self._plan else seed_for(given, None)

    @contextlib.contextmanager
    def claimed(self, plan: Plan, jobs: Sequence[Job], tolerated: Likeness) -> Iterator[None]:
        """Keeps the folder for the search that `plan` describes. Refuses one with anything else."""
        if self._path is None:
            yield
            return
        folder = self._path.parent
        if self._plan is None or len(self.generations) < self._plan.details["generations"]:
            with Folder(folder, plan):
                pass
        with ending_as_ctrl_c(), locked(folder):
            self._read()
            if self._plan and (found := Manifest.new(self._plan, False, folder).difference(plan)):
                raise InputError(
                    f"{folder} holds another tuning: {found}. Choose another folder, or delete "
                    "that one"
                )
            if self._plan:
                self.doubt = Manifest.new(self._plan, False, folder).doubt(plan, jobs)
            if self.doubt and self.doubt.likeness > tolerated:
                raise self.doubt.refusal(folder, "tuning")
            self._plan = self._plan or plan
            yield

    def add(self, generation: Any) -> None:
        self.generations.append(generation)
        if self._path and self._plan:
            document = {"plan": self._plan.to_dict(), "generations": self.generations}
            with replacing(self._path) as draft:
                draft.write_text(json.dumps(document), encoding="utf-8")
