"""Work as bytes for another machine, with the user's own code inside it."""

import contextlib
import functools
import importlib
import io
import marshal
import pickle
import sys
import sysconfig
import threading
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cloudpickle

from ginsim.authoring.strategy import Strategy
from ginsim.engine.state import DECISIONS
from ginsim.errors import InputError
from ginsim.runs.plan import Chunk, Work

_ELSEWHERE = "give it only what can be pickled, and install on the workers what it imports"
_packing = threading.Lock()  # cloudpickle's list of modules is shared
_unpacking = threading.Lock()
_unpacked: dict[str, Callable[[int, int], Chunk]] = {}
_MOST_UNPACKED = 8


def pack(work: Work) -> bytes:
    """Modules that are not installed go by value, since a worker may not have their files."""
    with _packing, contextlib.ExitStack() as registered:
        already = cloudpickle.list_registry_pickle_by_value()
        for name, module in list(sys.modules.items()):
            if name not in already and _is_users(name, module):
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        stream = io.BytesIO()
        try:
            _Pickler(stream).dump(work)
        except Exception as error:  # objects refuse in their own ways
            raise InputError(
                f"a strategy cannot be sent to the cluster ({error}): {_ELSEWHERE}"
            ) from None
        return stream.getvalue()


def _is_users(name: str, module: Any) -> bool:
    attributes = getattr(module, "__dict__", {})
    file = str(attributes.get("__file__"))
    return (
        file.endswith(".py")
        and attributes.get("__name__") == name
        and name.partition(".")[0] != "ginsim"
        and not file.startswith(_standard_library())
        and not {"site-packages", "dist-packages"} & set(Path(file).parts)
    )


@functools.cache
def _standard_library() -> str:
    return sysconfig.get_path("stdlib")


class _Pickler(cloudpickle.Pickler):
    """Sends ginsim's own kernels by name. numba would copy them, to be compiled again."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._homes = {
            id(member): (home, name)
            for home, module in list(sys.modules.items())
            if home.startswith("ginsim.") and home != __name__
            for name, member in list(vars(module).items())
            if callable(member) and str(getattr(member, "__module__", "")).startswith("ginsim.")
            if not isinstance(member, type)
        }

    def reducer_override(self, thing: Any) -> Any:
        if id(thing) in self._homes:
            return _member, self._homes[id(thing)]
        if isinstance(thing, types.CodeType):  # cloudpickle drops the file name that errors cite
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, Strategy):
            kept = {name: part for name, part in vars(thing).items() if name not in DECISIONS}
            return object.__new__, (type(thing),), kept, None, None, _restore
        return super().reducer_override(thing)


def _member(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _restore(strategy: Strategy, kept: dict[str, Any]) -> None:
    vars(strategy).update(kept)
    vars(strategy).update(vars(strategy.with_params()))  # binds its three functions anew


def player_for(token: str, packed: bytes) -> Callable[[int, int], Chunk]:
    """On a worker: what plays the chunks, unpacked and compiled once for all its threads."""
    with _unpacking:
        player = _unpacked.pop(token, None) or _unpack(packed)
        _unpacked[token] = player
        if len(_unpacked) > _MOST_UNPACKED:
            del _unpacked[next(iter(_unpacked))]
        return player


def _unpack(packed: bytes) -> Callable[[int, int], Chunk]:
    try:
        work: Work = pickle.loads(packed)
    except Exception as error:
        raise InputError(f"a worker cannot load a strategy ({error!r}): {_ELSEWHERE}") from None
    work.prepare()
    if work.compiled:
        return work
    alone = threading.Lock()

    def play_alone(begin: int, end: int) -> Chunk:
        with alone:
            return work(begin, end)

    return play_alone
