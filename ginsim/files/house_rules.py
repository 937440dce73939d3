"""House rules in TOML: a `preset`, and the fields that differ from it."""

import os
from typing import Any

from ginsim.errors import InputError, about
from ginsim.files.toml import TomlFile, known_keys
from ginsim.rules import FIELDS, Rules, read_field

_KEYS = ("preset", *FIELDS)


def read_rules(path: str | os.PathLike[str]) -> Rules:
    """The keys may stand at the top of the file, or under [rules]."""
    file = TomlFile(path, "rules file")
    with file.located():
        top = known_keys(file.table, (*_KEYS, "rules"), "rule")
        inner = known_keys(top.pop("rules", {}), _KEYS, "rule", ("rules",))
        for name in top.keys() & inner.keys():
            with about("rules", name):
                raise InputError(f"{name} is set both here and above [rules]: keep one")
        found = {(name,): each for name, each in top.items()}
        return changed(Rules(), found | {("rules", name): each for name, each in inner.items()})


def rules_from_table(rules: Rules, table: Any, name: str) -> Rules:
    """`rules`, changed by the table of this name in a study file."""
    found = known_keys(table, _KEYS if name == "rules" else FIELDS, "rule", (name,))
    return changed(rules, {(name, field): each for field, each in found.items()})


def changed(rules: Rules, settings: dict[tuple[str, ...], Any]) -> Rules:
    """Each setting is under its keys in the file, of which the last is `preset` or a field."""
    changes = {}
    blamed: tuple[str, ...] = ()
    for keys, value in settings.items():
        with about(*keys):
            if keys[-1] == "preset":
                rules = Rules.preset(value)
            else:
                changes[keys[-1]] = read_field(keys[-1], value)
        blamed = keys if keys[-1] in ("table", "players") else blamed  # only these can clash
    with about(*blamed):
        return rules.replace(**changes)
