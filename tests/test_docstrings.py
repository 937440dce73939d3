"""Every public name has real types, and a docstring to work from whose example runs."""

import ast
import doctest
import inspect
import re
import typing
from pathlib import Path

import pytest

import ginsim as gs
from ginsim.experiments import curves

PUBLIC = {name: getattr(gs, name) for name in gs.__all__}
PUBLIC |= {f"plots.{name}": getattr(gs.plots, name) for name in gs.plots.__all__}
PUBLIC |= {n: getattr(curves, n) for n in ("convergence", "deadwood_by_turn", "win_chance")}
THINGS = {name: thing for name, thing in PUBLIC.items() if callable(thing)}


def sections(thing):
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def functions_of(thing):
    if not inspect.isclass(thing):
        return [thing]
    members = [each for name, each in inspect.getmembers(thing) if name[0] != "_"]
    found = [getattr(each, "fget", getattr(each, "func", each)) for each in members]
    return [each for each in found if inspect.isfunction(each) or inspect.ismethod(each)]


@pytest.mark.parametrize("name", THINGS)
def test_it_has_an_example_and_names_its_arguments(name):
    thing, found = THINGS[name], sections(THINGS[name])
    assert ">>>" in found.get("Examples", "")
    if not inspect.isclass(thing):
        assert {"Returns", "Yields"} & found.keys()
    if not inspect.isclass(thing) or "Parameters" in found:
        entries = re.findall(r"^\S[^:\n]*", found.get("Parameters", ""), re.M)
        assert set(re.findall(r"\w+", " ".join(entries))) == {*inspect.signature(thing).parameters}


@pytest.mark.parametrize("name", THINGS)
def test_it_returns_real_types(name):
    returned = {
        each.__name__: each.__annotations__["return"] for each in functions_of(THINGS[name])
    }
    assert [member for member, kind in returned.items() if kind in (typing.Any, "Any")] == []


@pytest.mark.parametrize("name", THINGS)
@pytest.mark.thorough
def test_its_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS), []
    for examples in doctest.DocTestFinder().find(THINGS[name], name, globs={"gs": gs}):
        runner.run(examples, out=report.append)
    assert not runner.failures, "".join(report)


def test_a_type_checker_sees_every_name():
    """It takes a stub's import to be public only when that is written `name as name`."""
    package = Path(gs.__file__).parent
    stub = ast.parse((package / "__init__.pyi").read_text())
    shown = {n.name for n in ast.walk(stub) if isinstance(n, ast.alias) and n.asname == n.name}
    assert shown == set(gs.__all__) and (package / "py.typed").exists()
