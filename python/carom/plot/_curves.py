"""Curves of one run."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from carom._errors import InputError
from carom._particle_run import ParticleRun
from carom.plot._common import add_legend, axes_or_new, require_kind, variable

_PHASE_PLANES = {"pendulum": ("alpha", "omega"), "price": ("stock", "price")}


def course_of(result: object) -> xr.Dataset:
    """The outputs of a single hybrid run, over time."""
    dataset = require_kind(result, xr.Dataset, "a hybrid run")
    names = [name for name, values in dataset.data_vars.items() if values.dims == ("time",)]
    if not names:
        raise InputError(
            "this result has no single course over time; load one member with member=i, from an ensemble that has "
            "output.frame_interval"
        )
    return dataset[names]


def phase_plane_of(course: xr.Dataset) -> tuple[str, str]:
    return _PHASE_PLANES.get(course.attrs["model"], ("y", "vy"))


def observables(
    result: ParticleRun | xr.Dataset, names: str | Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Quantities over time: by default the energies of particles, or a hybrid run's real outputs."""
    if isinstance(result, ParticleRun):
        course = result.observables
        falls = bool(course["potential_energy"].any())
        usual = ["kinetic_energy", "potential_energy", "total_energy"] if falls else ["kinetic_energy"]
    else:
        course = course_of(result)
        usual = [str(name) for name, values in course.data_vars.items() if values.dtype.kind == "f"]
    chosen = [names] if isinstance(names, str) else names or usual
    curves = [variable(course, name, course.data_vars) for name in chosen]
    ax = axes_or_new(ax)
    for curve in curves:
        ax.plot(course["time"], curve, label=curve.name)
    ax.set(xlabel="time", ylabel=chosen[0] if len(chosen) == 1 else "")
    if len(chosen) > 1:
        add_legend(ax)
    return ax


def rdf(run: ParticleRun, *, by_species: bool = False, ax: Axes | None = None) -> Axes:
    """g(r), from the scenario's `analysis.rdf`: of all pairs, or of each pair of species."""
    analysis = require_kind(run, ParticleRun, "a particle run").rdf
    ax = axes_or_new(ax)
    if by_species:
        for first, second in zip(*np.triu_indices(len(run.species_names)), strict=True):
            label = f"{run.species_names[first]}, {run.species_names[second]}"
            ax.plot(analysis["r"], analysis["by_species"][first, second], label=label)
        add_legend(ax)
    else:
        ax.plot(analysis["r"], analysis["value"])
    ax.set(xlabel="r", ylabel="g(r)")
    return ax


def _displacement_from_frames(run: ParticleRun) -> xr.Dataset:
    stages = run.observables["stage"].to_numpy()
    # The frame between two stages counts to the earlier one.
    first = max(int(np.searchsorted(stages, stages[-1])) - 1, 0)
    origin = run.unwrapped[first]
    counts = np.bincount(run.species, minlength=len(run.species_names))
    sums = np.zeros((len(counts), len(run) - first))
    for column, frame in enumerate(range(first, len(run))):
        moved = run.unwrapped[frame] - origin
        if len(moved) > 1:
            moved -= np.average(moved, axis=0, weights=run.masses)
        sums[:, column] = np.bincount(run.species, (moved**2).sum(axis=1), len(counts))
    by_species = sums / np.where(counts > 0, counts, np.nan)[:, None]
    curves = {"value": ("time", sums.sum(axis=0) / counts.sum()), "by_species": (("species", "time"), by_species)}
    return xr.Dataset(curves, {"time": run.times[first:] - run.times[first]})


def displacement(run: ParticleRun, *, by_species: bool = False, ax: Axes | None = None) -> Axes:
    """The mean squared displacement, on logarithmic axes.

    It is that of `analysis.msd`, if the run has it. Otherwise it comes from the frames since the last stage began.
    """
    analysis = require_kind(run, ParticleRun, "a particle run").analyses.get("msd")
    curves = _displacement_from_frames(run) if analysis is None else analysis
    curves = curves.isel(time=curves["time"] > 0)
    if not (curves["value"] > 0).any():
        raise InputError(f"nothing has moved in the frames of {run.path}; run for longer, or keep more frames")
    ax = axes_or_new(ax)
    if by_species:
        for name, curve in zip(run.species_names, curves["by_species"], strict=True):
            ax.plot(curves["time"], curve, label=name)
        add_legend(ax)
    else:
        ax.plot(curves["time"], curves["value"])
    ax.set(xscale="log", yscale="log", xlabel="time", ylabel="mean squared displacement")
    return ax


def phase_portrait(result: xr.Dataset, x: str | None = None, y: str | None = None, *, ax: Axes | None = None) -> Axes:
    """One output of a hybrid run against another, with a dot at the start. Each model has a usual pair."""
    course = course_of(result)
    across, up = (variable(course, name or usual) for name, usual in zip((x, y), phase_plane_of(course), strict=True))
    ax = axes_or_new(ax)
    ax.plot(across, up, linewidth=1, marker="o", markevery=[0])
    ax.set(xlabel=across.name, ylabel=up.name)
    return ax
