"""Records whose fields Python can read quickly as attributes, as compiled code does."""

import functools
import operator
from typing import Any

import numpy as np


def _field(name: str) -> property:
    return property(
        operator.itemgetter(name), lambda record, value: record.__setitem__(name, value)
    )


@functools.cache
def with_attributes(kind: np.dtype[Any]) -> np.dtype[Any]:
    """The same layout, at every depth. `np.record` takes ten times as long over each attribute."""
    if kind.subdtype:
        return np.dtype((with_attributes(kind.subdtype[0]), kind.subdtype[1]))
    if not kind.fields:
        return kind
    layout = {name: (with_attributes(each[0]), each[1]) for name, each in kind.fields.items()}
    formats, offsets = map(list, zip(*layout.values(), strict=True))
    spec: Any = {"names": list(layout), "formats": formats, "offsets": offsets}
    plain = np.dtype(spec | {"itemsize": kind.itemsize}, align=kind.isalignedstruct)
    return np.dtype((type("Record", (np.void,), {name: _field(name) for name in layout}), plain))


def address_of(record: Any) -> int:
    return int(np.frombuffer(record, np.uint8).ctypes.data)
