"""Finds the curves of an analysis in a run or an ensemble, so that one function can plot either."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from carom._analyses import stored_name, without_padding
from carom._errors import InputError
from carom._particle_run import ParticleRun
from carom.plot._common import require_kind
from carom.plot._grid import fix, places_of

Result = ParticleRun | xr.Dataset
At = Mapping[str, Any] | None

_MOST_POINTS = 8
# An ensemble calls the main axis of an analysis after the analysis, as in "rdf_bin", and not by one of these names.
_MAIN_AXES = ("r", "k", "time", "speed", "position", "size", "relative_force", "x", "y", "z")


@dataclass
class Source:
    """An analysis as a run holds it. For an ensemble, `label` tells the point of the grid."""

    analysis: xr.Dataset
    species_names: list[str]
    label: str = ""


def _species_names(ensemble: xr.Dataset) -> list[str]:
    """An ensemble does not store them, so species that only a start file names go by their numbers."""
    tables = tomllib.loads(ensemble.attrs["config"]).get("species", [])
    names = [table.get("name") for table in ([tables] if isinstance(tables, dict) else tables)]
    count = ensemble.sizes.get("species", 1)
    return [str(name or index) for index, name in enumerate(names if len(names) == count else [None] * count)]


def _axis_names(ensemble: xr.Dataset, name: str) -> dict[str, str]:
    """Maps each axis that counts the bins of the analysis to the name that it has in a run."""
    columns = {axis: ensemble.variables.get(f"{name}_{axis}") for axis in _MAIN_AXES}
    return {
        str(column.dims[-1]): axis
        for axis, column in columns.items()
        if column is not None and column.dims[-1:] in ((f"{name}_bin",), (f"{name}_{axis}_bin",))
    }


def _analysis_at(
    ensemble: xr.Dataset, indices: Mapping[str, Any], name: str, columns: list[str], suffix: str
) -> xr.Dataset:
    axes = _axis_names(ensemble, name)
    arrays = {}
    for column in columns:
        stored = ensemble.variables[column + suffix].isel(indices, missing_dims="ignore")
        own_axes = [axes.get(str(axis), axis) for axis in stored.dims]
        arrays[column.removeprefix(name).removeprefix("_") or "value"] = (own_axes, stored.to_numpy())
    return without_padding(xr.Dataset(arrays))


def _points_of(ensemble: xr.Dataset, name: str) -> list[Source]:
    status = ensemble["status"]
    bins = _axis_names(ensemble, name)
    has_means = "replica" in status.dims and f"{name}_{next(iter(bins.values()))}_mean" in ensemble
    if status.sizes.get("replica", 1) > 1 and not has_means:
        raise InputError("this ensemble has no means over its replicas yet; resume it, or use at={'replica': 0}")
    # A statistic has the name of its column, with an ending.
    endings = ("_mean", "_deviation", "_standard_error", "_quantiles", "_samples")
    columns = [
        str(column)
        for column, values in ensemble.variables.items()
        if bins.keys() & set(values.dims) and column not in bins and not str(column).endswith(endings)
    ]
    grid = {str(axis): length for axis, length in status.sizes.items() if axis != "replica"}
    is_done = (status == 0).any("replica") if "replica" in status.dims else status == 0
    done = np.flatnonzero(is_done.to_numpy())
    if len(done) == 0:
        raise InputError(f"none of these members is done, so they have no {name}")
    species_names = _species_names(ensemble)
    sources = []
    for flat in done[np.linspace(0, len(done) - 1, min(len(done), _MOST_POINTS)).round().astype(int)]:
        indices = dict(zip(grid, np.unravel_index(flat, tuple(grid.values())), strict=True))
        values = {axis: places_of(ensemble[axis])[index] for axis, index in indices.items() if grid[axis] > 1}
        label = ", ".join(
            f"{axis} = {value:{'' if isinstance(value, str) else '.6g'}}" for axis, value in values.items()
        )
        analysis = _analysis_at(ensemble, {"replica": 0} | indices, name, columns, "_mean" if has_means else "")
        sources.append(Source(analysis, species_names, label))
    return sources


def sources_of(result: Result, name: str, stage: int | None, at: At) -> list[Source]:
    """One for a run. For an ensemble, one for each of a few points of its grid, with the replicas averaged."""
    if isinstance(result, ParticleRun):
        if at:
            raise InputError(f"at is {dict(at)!r}, but {result.path} is a single run; leave it out")
        return [Source(result.analysis(name, stage), result.species_names)]
    ensemble = require_kind(result, xr.Dataset, "a particle run or an ensemble")
    if ensemble.attrs.get("model") != "particles" or "status" not in ensemble:
        raise InputError("this plot needs a whole run or ensemble of particles, as carom.run or carom.load give it")
    config, path = ensemble.attrs["config"], ensemble.attrs["path"]
    stored = stored_name(name, stage, config, lambda one: bool(_axis_names(ensemble, one)), path)
    return _points_of(fix(ensemble, at or {}), stored)
