"""Curves of one run."""

from collections.abc import Sequence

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
        turns = "rotational_energy" in course and bool(course["rotational_energy"].any())
        shown = {"rotational_energy": turns, "potential_energy": falls, "total_energy": falls or turns}
        usual = ["kinetic_energy", *(name for name in shown if shown[name])]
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


def phase_portrait(result: xr.Dataset, x: str | None = None, y: str | None = None, *, ax: Axes | None = None) -> Axes:
    """One output of a hybrid run against another, with a dot at the start. Each model has a usual pair."""
    course = course_of(result)
    across, up = (variable(course, name or usual) for name, usual in zip((x, y), phase_plane_of(course), strict=True))
    ax = axes_or_new(ax)
    ax.plot(across, up, linewidth=1, marker="o", markevery=[0])
    ax.set(xlabel=across.name, ylabel=up.name)
    return ax
