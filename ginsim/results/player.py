"""What a result remembers of a strategy, and whether a strategy is still that one."""

import dataclasses
import enum
from dataclasses import dataclass
from typing import Any

from ginsim.authoring.released_hash import released_fingerprint
from ginsim.authoring.strategy import Strategy, fingerprint_of, notes_in

RELEASED_SCHEME, SCHEME = 1, 2  # of fingerprints


class Likeness(enum.IntEnum):
    """From the best news to the worst."""

    SAME = enum.auto()
    IF_IT_PLAYS_ALIKE = enum.auto()  # only playing the stored trials again can show it
    UNKNOWN = enum.auto()
    CHANGED = enum.auto()


@dataclass(frozen=True)
class Player:
    label: str
    spec: str | None  # the text that gives it again, if there is one
    fingerprint: str
    counters: tuple[str, ...]
    doubt: str | None = None  # what the fingerprint could not read
    code: str | None = None  # a fingerprint without its data, if playing may change that
    scheme: int = SCHEME
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, strategy: Strategy) -> "Player":
        translations = strategy.translations()
        identities = [each.identity for each in translations]
        doubt = next((each.doubt for each in identities if each.doubt), None)
        if strategy.command:
            doubt = "is a program, which may play by any file or setting"
        code = None
        if any(each.identity.keeps_state and not each.compiles for each in translations):
            code = fingerprint_of(strategy, [each.code_digest for each in identities])
        found = (*strategy.inspect(translations), doubt, code)
        return cls(strategy.label, strategy.spec, *found, notes=notes_in(translations))

    def likeness(self, now: "Player", strategy: Strategy | None) -> Likeness:
        """Of this stored player to one of today, whose strategy is given if it is at hand."""
        if (self.counters, self.notes) != (now.counters, now.notes):
            return Likeness.CHANGED
        same = self.fingerprint == now.fingerprint
        if not same and self.scheme == RELEASED_SCHEME and strategy:
            fingerprint, sees_all = released_fingerprint(strategy)
            if fingerprint == self.fingerprint:
                return Likeness.SAME if sees_all else Likeness.IF_IT_PLAYS_ALIKE
        if not same and (self.code is None or self.code != now.code):
            return Likeness.CHANGED
        if self.doubt or now.doubt:
            return Likeness.UNKNOWN
        return Likeness.SAME if same else Likeness.IF_IT_PLAYS_ALIKE

    def to_dict(self) -> dict[str, Any]:
        stored = {**dataclasses.asdict(self), "counters": list(self.counters)}
        notes = list(stored.pop("notes"))
        return stored | ({"notes": notes} if notes else {})

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Player":
        names = {"counters": tuple(stored["counters"]), "notes": tuple(stored.get("notes", ()))}
        return cls(**{"scheme": RELEASED_SCHEME, **stored, **names})
