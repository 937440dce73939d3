"""What a result remembers of a strategy."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from ginsim.authoring.strategy import Strategy


@dataclass(frozen=True)
class Player:
    label: str
    spec: str | None  # the text that gives it again, if there is one
    fingerprint: str
    counters: tuple[str, ...]

    @classmethod
    def of(cls, strategy: Strategy) -> "Player":
        return cls(strategy.label, strategy.spec, *strategy.inspect())

    def to_dict(self) -> dict[str, Any]:
        return {**dataclasses.asdict(self), "counters": list(self.counters)}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Player":
        return cls(**{**stored, "counters": tuple(stored["counters"])})
