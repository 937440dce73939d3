"""Reinforcement learning: many tables at once, and adapters for Gymnasium and PettingZoo."""

import importlib.util
from typing import TYPE_CHECKING, Any

from ginsim.guests.views import Views
from ginsim.inputs import values
from ginsim.inputs.errors import InputError, quoted
from ginsim.rl.env import Env, Opponents

if TYPE_CHECKING:
    from ginsim.rl.for_gymnasium import GinRummyVectorEnv
    from ginsim.rl.for_pettingzoo import GinRummyAECEnv

__all__ = ["Env", "Views", "pettingzoo_env", "vector_env"]


def vector_env(tables: int = 1, **options: Any) -> "GinRummyVectorEnv":
    """A Gymnasium `VectorEnv`, from the arguments of `Env`.

    An observation is `views.planes()`, and `info["action_mask"]` is `views.legal`.
    """
    _require("gymnasium", "vector_env")
    from ginsim.rl.for_gymnasium import GinRummyVectorEnv

    env = Env(tables, **options)
    if env.self_play:
        raise InputError(
            "Gymnasium has one agent: name an opponent, or for self-play use pettingzoo_env or Env"
        )
    return GinRummyVectorEnv(env)


def pettingzoo_env(
    tables: int = 1, *, opponent: Opponents = None, **options: Any
) -> "GinRummyAECEnv":
    """A PettingZoo `AECEnv` of one table, from the arguments of `Env`.

    Every player is an agent, unless an opponent is named.
    """
    _require("pettingzoo", "pettingzoo_env")
    from ginsim.rl.for_pettingzoo import GinRummyAECEnv

    if values.as_whole(tables) != 1:
        raise InputError(f"PettingZoo plays one table, not {quoted(tables)}: for more, use Env")
    return GinRummyAECEnv(Env(1, opponent=opponent, **options))


def _require(library: str, adapter: str) -> None:
    if not importlib.util.find_spec(library):
        raise InputError(f"{adapter} needs {library}: install the extra rl, as 'ginsim-rummy[rl]'")
