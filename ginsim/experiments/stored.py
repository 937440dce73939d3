"""`gs.load`: a stored run of any kind, as the result that it was."""

import importlib
from typing import Any

from ginsim import values
from ginsim.errors import InputError
from ginsim.files.folder import open_run
from ginsim.files.paths import Place

_CLASSES = {
    "simulate": "Run",
    "compare": "Comparison",
    "tournament": "Tournament",
    "sweep": "Sweep",
    "tune": "Tuning",
}


def load(folder: Place, *, verify: bool = True) -> Any:
    """Opens what `out=` or `save` stored: a Run, Comparison, Tournament, Sweep or Tuning.

    Rows stay on disk until they are asked for. An unfinished run gives what it has so far.
    verify: check every part's checksum now. Without, each is checked only when it is read.
    """
    _, played = open_run(folder, values.option("verify", verify))
    kind = played.plan.kind
    if kind not in _CLASSES:
        raise InputError(f"{folder} holds a {kind!r}, which this ginsim does not know: upgrade it")
    return getattr(importlib.import_module(f"ginsim.experiments.{kind}"), _CLASSES[kind])(played)
