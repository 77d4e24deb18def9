"""Turns what users pass for a scenario and its execution into the core's objects."""

import json
import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any, Literal

from carom._errors import InputError
from carom._native import core

ScenarioLike = str | os.PathLike[str] | Mapping[str, Any]
Engine = Literal["tiled", "reference"]

_DEEPEST = 64


def _quoted(text: object) -> str:
    # JSON's escapes are TOML's too, but it leaves DEL as it is.
    return json.dumps(str(text), ensure_ascii=False).replace("\x7f", "\\u007f")


def _inline_toml(value: object, path: str, depth: int = 0) -> str:
    if depth > _DEEPEST:
        raise InputError(f"{path[:60]}... is nested over {_DEEPEST} deep; check that it does not contain itself")
    if hasattr(value, "__array__"):
        value = value.__array__().tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value))
    if isinstance(value, str | os.PathLike):
        return _quoted(os.fspath(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(_assignments(value, f"{path}.", depth + 1)) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(_inline_toml(one, f"{path}.{k}", depth + 1) for k, one in enumerate(value)) + "]"
    raise InputError(f"{path} is {value!r}; use a number, a bool, a string, a list or a dict, or leave the key out")


def _assignments(table: Mapping[Any, object], prefix: str = "", depth: int = 0) -> Iterable[str]:
    return (f"{_quoted(key)} = {_inline_toml(value, f'{prefix}{key}', depth)}" for key, value in table.items())


def read_scenario(scenario: ScenarioLike, overrides: Mapping[str, Any] | None) -> core.Scenario:
    if isinstance(scenario, Mapping):
        read = core.Scenario.parse("\n".join(_assignments(scenario)))
    elif isinstance(scenario, str | os.PathLike):
        read = core.Scenario.load(scenario)
    else:
        raise InputError(f"the scenario is {scenario!r}; give a built-in name, a path or a dict")
    if not isinstance(overrides, Mapping | None):
        raise InputError(f"set is {overrides!r}; give a dict, as in set={{'t_end': 100}}")
    for key, value in (overrides or {}).items():
        # A string is read as on the command line, so that "1e5" and "walls" both work.
        read = read.with_value(str(key), value if isinstance(value, str) else _inline_toml(value, str(key)))
    return read


def read_execution(threads: int | None, engine: Engine) -> core.Execution:
    if threads is not None and not (isinstance(threads, Integral) and 1 <= threads <= core.max_threads):
        raise InputError(f"threads is {threads!r}; use 1 to {core.max_threads}, or None for every core")
    if engine not in ("tiled", "reference"):
        raise InputError(f"engine is {engine!r}; use 'tiled' or 'reference'")
    return core.Execution(int(threads or 0), engine == "reference")
