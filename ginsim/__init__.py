"""ginsim: a fast, exact Gin Rummy simulator. Start with `simulate`, `compare` and `Strategy`."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# The public names are declared once, in `_api`, and each is imported when first used, so that
# `ginsim --help` does not wait for numba and pandas.
if TYPE_CHECKING:
    from ginsim._api import *  # noqa: F403
else:

    def _homes() -> dict[str, str]:
        import ast
        from pathlib import Path

        tree = ast.parse(Path(__file__).with_name("_api.py").read_text(encoding="utf-8"))
        imports = (node for node in tree.body if isinstance(node, ast.ImportFrom))
        return {name.name: node.module for node in imports for name in node.names}

    _HOMES = _homes()
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'ginsim' has no attribute {name!r}")
        if _HOMES[name] == "ginsim":
            return importlib.import_module(f"ginsim.{name}")
        globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
