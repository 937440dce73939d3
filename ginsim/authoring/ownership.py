"""Whose code something is: a built-in's, a library's, or the user's own."""

import functools
import importlib.metadata
import os
import sys
from collections.abc import Collection, Mapping
from typing import Any

_FOUNDATIONS = ("ginsim", "llvmlite", "numba", "numpy", "scipy")
_STANDARD_LIBRARY = os.path.dirname(os.__file__)


def is_built_in(function: Any) -> bool:
    # By its globals, since `functools.wraps` copies `__module__` onto a user's wrapper.
    return str(function.__globals__.get("__name__")).startswith("ginsim.strategies.")


def built_in_module(function: Any) -> str:
    """Such as `greedy`."""
    return str(function.__globals__["__name__"]).rpartition(".")[2]


def package_of(namespace: Mapping[str, Any]) -> str:
    """Here and below, `namespace` is a module's globals."""
    return str(namespace.get("__name__")).partition(".")[0]


def is_installed(namespace: Mapping[str, Any]) -> bool:
    return any(
        each in str(namespace.get("__file__")) for each in ("site-packages", "dist-packages")
    )


def is_foundation(namespace: Mapping[str, Any]) -> bool:
    """Python's own modules, and those that ginsim is built on, wherever they are installed."""
    package, file = package_of(namespace), str(namespace.get("__file__"))
    if package in sys.stdlib_module_names and package != "__main__":
        return file.startswith(_STANDARD_LIBRARY) or not file.endswith(".py")
    return package in _FOUNDATIONS


def is_local(namespace: Mapping[str, Any]) -> bool:
    """A script, a notebook or a file of the user's, which another machine may not have."""
    return not is_foundation(namespace) and not is_installed(namespace)


def library_of(namespace: Mapping[str, Any], own_packages: Collection[str] = ()) -> str | None:
    """A name that stands for all of a library's code, or None for the user's own code."""
    package = package_of(namespace)
    if is_foundation(namespace):
        return package
    return _release_of(package) if is_installed(namespace) and package not in own_packages else None


@functools.cache
def _release_of(package: str) -> str | None:
    """None if its code can change under one version, or if it is written for ginsim."""
    releases = []
    for name in sorted(set(_distributions().get(package, ()))):
        found = importlib.metadata.distribution(name)
        needs_ginsim = any(each.startswith("ginsim") for each in found.requires or ())
        if needs_ginsim or found.read_text("direct_url.json"):  # from a folder, a file or git
            return None
        releases.append(f"{name} {found.version}")
    return " ".join(releases) or None


_distributions = functools.cache(importlib.metadata.packages_distributions)
