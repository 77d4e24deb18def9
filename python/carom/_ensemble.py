"""Hybrid runs and ensembles as xarray datasets."""

import math
import tomllib
from bisect import bisect_left
from numbers import Integral

import numpy as np
import xarray as xr

from carom._errors import InputError
from carom._part import Part, text_of
from carom._variables import read_group

Variables = dict[str, xr.Variable]


def _prefixed(prefix: str, variables: Variables) -> Variables:
    """Coordinates keep their names."""
    return {name if variable.dims == (name,) else prefix + name: variable for name, variable in variables.items()}


def _read_list(part: Part, thing: str) -> Variables:
    if not part.has(f"{thing}s"):
        return {}
    variables = read_group(part, f"{thing}s", rows=int(part.read(f"parameters/{thing}s_committed")))
    del variables[thing]  # It only counts, and xarray would load it.
    return _prefixed(f"{thing}_", variables)


def _rows_of_member(variables: Variables, thing: str, member: int) -> Variables:
    if not variables:
        return {}
    owners = variables[f"{thing}_member"]
    start, stop = (bisect_left(range(owners.size), at, key=lambda row: int(owners[row])) for at in (member, member + 1))
    if thing == "failure" and start == stop:
        return {}
    return {name: variable[start:stop] for name, variable in variables.items() if variable is not owners}


def _dataset(part: Part, variables: Variables) -> xr.Dataset:
    attributes = {
        "model": text_of(part.attribute("/", "model")),
        "path": str(part.path),
        "complete": int(part.complete),
        "members_committed": part.rows,
        "config": part.config(),
        "summary": part.summary(),
    }
    dataset = xr.Dataset(variables, attrs=attributes)
    dataset.set_close(part.close)
    return dataset


def _shape_of_members(part: Part) -> tuple[int, ...]:
    return part.look(lambda file: tuple(file["status"].shape))


def find_member(part: Part, member: int) -> tuple[int, int]:
    """Its number in the whole ensemble, and its place in this file, which differ in a shard."""
    count = math.prod(_shape_of_members(part))
    shard, shards = part.look(
        lambda file: (int(file["parameters"].attrs.get("shard", 0)), int(file["parameters"].attrs.get("shards", 1)))
    )
    numbers = range(shard, shard + count * shards, shards)
    if isinstance(member, Integral) and -count <= member < 0:
        member = numbers[member]
    if not isinstance(member, Integral) or int(member) not in numbers:
        held = f"{numbers[0]} to {numbers[-1]}" if numbers else "none"
        raise InputError(f"member is {member!r}; {part.path} has {held}" + f", in steps of {shards}" * (shards > 1))
    return int(member), numbers.index(int(member))


def load_member(part: Part, member: int) -> xr.Dataset:
    """Outputs over time go by their own names, so the last values of those become `final_NAME`."""
    shape = _shape_of_members(part)
    number, place = find_member(part, member)
    root, course = (read_group(part, group, members=shape) for group in ("/", "trajectory"))
    variables = _prefixed("final_", {name: root.pop(name) for name in course if name in root}) | root | course
    axes = root["status"].dims
    variables |= _rows_of_member(_read_list(part, "event"), "event", number)
    variables |= _rows_of_member(_read_list(part, "failure"), "failure", number)
    return _dataset(part, variables).isel(dict(zip(axes, np.unravel_index(place, shape), strict=True)))


def load_ensemble(part: Part) -> xr.Dataset:
    shape = _shape_of_members(part)
    if not shape:
        return load_member(part, 0)
    failures = _read_list(part, "failure")
    has_failures = failures["failure_member"].size > 0
    parameters = tomllib.loads(part.config()).get("parameters", {})

    def may_be_missing(name: str) -> bool:
        is_input = "." in name or name in parameters
        return not part.complete or (has_failures and not is_input)

    variables = read_group(part, "/", members=shape, may_be_missing=may_be_missing)
    variables |= _prefixed("trajectory_", read_group(part, "trajectory", members=shape, may_be_missing=may_be_missing))
    if part.complete:
        variables |= read_group(part, "statistics")
    if has_failures:
        variables |= failures
    return _dataset(part, variables | _read_list(part, "event"))
