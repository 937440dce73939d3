"""A strategy: three decisions, and the values of their parameters."""

import copy
import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from numba.extending import is_jitted

from ginsim import values
from ginsim.authoring import parameters
from ginsim.authoring.parameters import Parameter
from ginsim.authoring.translation import (
    Decides,
    digest_of,
    is_built_in,
    translate,
    with_defaults,
)
from ginsim.engine.state import DECISIONS, MAX_COUNTERS
from ginsim.errors import InputError, StrategyError


@dataclass(frozen=True)
class Decision:
    """One of a strategy's functions."""

    function: Any
    compiled: bool
    names: tuple[str, ...]  # of its parameters

    @property
    def place(self) -> str:
        code = self.function.__code__
        return f"{code.co_filename}:{code.co_firstlineno}"


class Strategy(Decides):
    """A way to play, from up to three plain functions of a view. The rest come from `base`.

    Keyword defaults of the functions are the strategy's parameters, which `params` or
    `with_params` set without another compile. With `compiled=False` the functions given here
    run as ordinary Python. Of `description`, the first paragraph is kept.
    """

    def __init__(
        self,
        name: str,
        *,
        take: Callable[..., Any] | None = None,
        discard: Callable[..., Any] | None = None,
        knock: Callable[..., Any] | None = None,
        base: "Strategy | str" = "greedy",
        params: Mapping[str, Any] | None = None,
        compiled: bool = True,
        description: str | None = "",
    ) -> None:
        from ginsim.authoring.lookup import strategy

        if not isinstance(name, str) or not name.strip():
            raise InputError('a strategy needs a name first, as in Strategy("mine", knock=knock)')
        self.name = name
        self.description = " ".join((description or "").strip().split("\n\n")[0].split())
        self.origin: str | None = None  # what names it on the command line
        self._params: dict[str, Parameter] = {}
        self._texts: dict[str, str] = {}
        functions = (take, discard, knock)
        parent = strategy(base) if None in functions else self
        decisions = []
        for question, function in enumerate(functions):
            if function is None:
                decision = parent.decisions[question]
                defaults = {name: parent._params[name] for name in decision.names}
            else:
                function = getattr(function, "py_func") if is_jitted(function) else function  # noqa: B009
                defaults = self._defaults_of(function, DECISIONS[question])
                decision = Decision(function, compiled, tuple(defaults))
            self._adopt(defaults)
            decisions.append(decision)
        self.decisions: tuple[Decision, ...] = tuple(decisions)
        self._set(params or {})
        self._defaults = self._at_origin = dict(self._params)

    def _defaults_of(self, function: Any, role: str) -> dict[str, Parameter]:
        start = f"strategy {self.name!r}: {role}"
        if not inspect.isfunction(function):
            raise StrategyError(f"{start} must be a function, as in `def {role}(view): ...`")
        start += f" at {Decision(function, False, ()).place}"
        arguments = list(inspect.signature(function, follow_wrapped=False).parameters.values())
        starred = any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in arguments)
        if not arguments or starred or any(each.default is each.empty for each in arguments[1:]):
            raise StrategyError(
                f"{start} must take the view, and then only named parameters with defaults"
            )
        try:
            return {
                each.name: parameters.from_default(each.name, each.default)
                for each in arguments[1:]
            }
        except InputError as error:
            raise StrategyError(f"{start}: {error}") from None

    def _adopt(self, defaults: Mapping[str, Parameter]) -> None:
        for name, default in defaults.items():
            if not parameters.same(self._params.setdefault(name, default), default):
                raise StrategyError(
                    f"strategy {self.name!r} has two defaults for its parameter {name}, counting "
                    "those of its base: make them equal, or rename one"
                )

    def _set(self, changes: Mapping[str, Any]) -> None:
        for given, value in changes.items():
            name = values.choice("parameter", given, self._params, f" of {self.name}")
            self._params[name] = parameters.coerce(name, value, self._params[name])
            self._texts.pop(name, None)
            if isinstance(value, str) and value.endswith(".npy"):
                self._texts[name] = value
        self.take, self.discard, self.knock = (
            with_defaults(decision.function, self.values_for(decision))
            for decision in self.decisions
        )

    @property
    def params(self) -> dict[str, Parameter]:
        return dict(self._params)

    def values_for(self, decision: Decision) -> tuple[Parameter, ...]:
        return tuple(self._params[name] for name in decision.names)

    def with_params(self, /, **changes: Any) -> "Strategy":
        """The same strategy with other values for some parameters."""
        other = copy.copy(self)
        other._params, other._texts = dict(self._params), dict(self._texts)
        other._set(changes)
        return other

    def in_python(self) -> "Strategy":
        """The same strategy with all three functions run as Python, for a debugger."""
        other = copy.copy(self)
        other.decisions = tuple(Decision(d.function, False, d.names) for d in self.decisions)
        return other

    @property
    def compiled(self) -> bool:
        return all(decision.compiled for decision in self.decisions)

    def set_origin(self, text: str) -> None:
        """Records that `text` gives this strategy, with its parameters as they now are."""
        self.origin = text
        self._at_origin = dict(self._params)

    def _settings(self, baseline: Mapping[str, Parameter], whole: bool) -> str:
        changed = [
            f"{name}={self._texts.get(name) or parameters.as_text(value, whole=whole)}"
            for name, value in self._params.items()
            if not parameters.same(value, baseline[name])
        ]
        return ":" + ",".join(changed) if changed else ""

    @property
    def label(self) -> str:
        """The name, with the parameters that differ from their defaults."""
        return self.name + self._settings(self._defaults, whole=False)

    @property
    def spec(self) -> str | None:
        """The text that gives this strategy again; None for one made in a notebook or script."""
        return self.origin and self.origin + self._settings(self._at_origin, whole=True)

    def inspect(self) -> tuple[str, tuple[str, ...]]:
        """A hash of the code and the values that it plays by, and the names of its counters."""
        digest = hashlib.sha256(digest_of(self._params).encode())
        counters: dict[str, None] = {}
        for decision in self.decisions:
            translation = translate(decision.function)
            # Built-ins are covered by the behaviour version, and so survive a new Python.
            built_in = is_built_in(decision.function)
            digest.update(
                (decision.function.__module__ if built_in else translation.digest).encode()
            )
            if translation.unnamed_counters:
                raise StrategyError(
                    f"strategy {self.name!r}: view.count at {translation.unnamed_counters[0]} "
                    'takes a name in quotes, as in view.count("waited"). To count cards, use '
                    "gs.count"
                )
            counters.update(dict.fromkeys(translation.counters))
        if len(counters) > MAX_COUNTERS:
            raise StrategyError(
                f"strategy {self.name!r} has {len(counters)} counters: keep {MAX_COUNTERS} at most"
            )
        return digest.hexdigest()[:24], tuple(counters)

    def __repr__(self) -> str:
        return f"<Strategy {self.label}>"
