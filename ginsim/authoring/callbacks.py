"""Lets the compiled engine ask a decision that runs as ordinary Python."""

import ctypes
import numbers
import sys
import traceback
from types import FrameType
from typing import Any

from ginsim import values
from ginsim.authoring.counters import CountingView
from ginsim.authoring.identity import Identity
from ginsim.authoring.ownership import is_built_in
from ginsim.authoring.strategy import Strategy
from ginsim.core.calls import RAISED
from ginsim.core.masks import DECK
from ginsim.engine.state import DECISIONS, DISCARD
from ginsim.engine.view import View
from ginsim.notation import hand_text

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64)


class Callback:
    """One decision of one seat. When it fails, `fault` says how and where.

    Exceptions cannot cross the engine, so they wait in `error`.
    """

    def __init__(self, strategy: Strategy, question: int, view: View, find_line: bool) -> None:
        self._function = getattr(strategy, DECISIONS[question])
        self._question = question
        self._view = view
        view.__class__ = CountingView
        self._find_line = find_line
        self._line = self._function.__code__.co_firstlineno
        self.error: BaseException | None = None
        self.fault = ""
        self._pointer = _CALLBACK(self._answer)
        self.address = ctypes.cast(self._pointer, ctypes.c_void_p).value

    def _answer(self) -> int:
        try:
            answer = self._watched() if self._find_line else self._function(self._view)
            self.fault = self._objection(answer)
        except BaseException as error:
            self.error = error
            reason = " ".join(str(error).split())
            self.fault = f"raised {type(error).__name__} at {self._raised_at(error)}: {reason}"
        if self.fault:
            return RAISED
        return int(answer) if self._question == DISCARD else int(bool(answer))

    def _watched(self) -> Any:
        def note_return(frame: FrameType, event: str, _: Any) -> None:
            if event == "return" and frame.f_code is self._function.__code__:
                self._line = frame.f_lineno

        previous = sys.getprofile()
        sys.setprofile(note_return)
        try:
            return self._function(self._view)
        finally:
            sys.setprofile(previous)

    def _objection(self, answer: Any) -> str:
        whole = isinstance(answer, numbers.Integral) and not values.is_bool(answer)
        if self._question != DISCARD:
            if whole or values.is_bool(answer):
                return ""
            shown, wanted = repr(answer), "True or False"
        else:
            allowed = self._view.allowed
            if whole and int(answer).bit_count() == 1 and answer > 0 and int(answer) & allowed:
                return ""
            shown = hand_text(answer) if whole and 0 < answer <= DECK else repr(answer)
            wanted = f"one card of view.allowed ({hand_text(allowed)})"
        place = f"{self._function.__code__.co_filename}:{self._line}"
        return f"returned {' '.join(shown.split())} at {place}: it must return {wanted}"

    def _raised_at(self, error: BaseException) -> str:
        sources = Identity(self._function).functions
        files = {each.__code__.co_filename for each in sources if not is_built_in(each)}
        frames = traceback.extract_tb(error.__traceback__)
        frame = ([frame for frame in frames if frame.filename in files] or frames)[-1]
        return f"{frame.filename}:{frame.lineno}"
