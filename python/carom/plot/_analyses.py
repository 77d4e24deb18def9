"""The curves of the analyses.

Each function takes a run or an ensemble. `stage` chooses among the stages in which the analysis has run, and `at` holds
axes of an ensemble's grid at a value, as it does for `sweep`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from carom._errors import InputError
from carom._particle_run import ParticleRun
from carom.plot._common import add_legend, axes_or_new, require_choice, variable
from carom.plot._sources import At, Result, Source, sources_of


def _split_by_species(values: xr.DataArray, names: list[str]) -> Iterator[tuple[str, xr.DataArray]]:
    if "other_species" in values.dims:
        for first, second in zip(*np.triu_indices(len(names)), strict=True):
            yield f"{names[first]}, {names[second]}", values[first, second]
    elif "species" in values.dims:
        yield from zip(names, values, strict=True)
    else:
        yield "", values


def draw_curves(
    sources: Sequence[Source], arrays: Mapping[str, str], ax: Axes | None, by_species: bool = False, **style: Any
) -> Axes:
    """Draws each of the `arrays`, which maps their names to their labels. `style` is for `Axes.set`."""
    curves = []
    for source in sources:
        for name, quantity in arrays.items():
            stored = f"{name}_by_species".removeprefix("value_") if by_species else name
            for species, values in _split_by_species(variable(source.analysis, stored), source.species_names):
                curves.append((", ".join(filter(None, [source.label, quantity, species])), values))
    ax = axes_or_new(ax)
    for label, values in curves:
        across, up = values[values.dims[0]].to_numpy(), values.to_numpy()
        shown = np.ones(len(up), dtype=bool)
        if style.get("xscale") == "log":
            shown &= across > 0
        if style.get("yscale") == "log":
            shown &= up > 0
        # A line would bridge the empty bins, which a logarithmic axis cannot show.
        has_dots = shown.sum() == 1 or (style.get("yscale") == "log" and (up[across > 0] == 0).any())
        ax.plot(across[shown], up[shown], "." if has_dots else "-", label=label or None)
    if any(label for label, _ in curves):
        add_legend(ax)
    ax.set(**style)
    return ax


def rdf(
    run: Result, *, by_species: bool = False, stage: int | None = None, at: At = None, ax: Axes | None = None
) -> Axes:
    """g(r), from the scenario's `analysis.rdf`: of all pairs, or of each pair of species."""
    return draw_curves(sources_of(run, "rdf", stage, at), {"value": ""}, ax, by_species, xlabel="r", ylabel="g(r)")


def structure_factor(
    run: Result, *, by_species: bool = False, stage: int | None = None, at: At = None, ax: Axes | None = None
) -> Axes:
    """S(k), or the part of it that each pair of species gives."""
    sources = sources_of(run, "structure_factor", stage, at)
    return draw_curves(sources, {"value": ""}, ax, by_species, xlabel="k", ylabel="S(k)")


def speeds(
    run: Result, *, by_species: bool = False, stage: int | None = None, at: At = None, ax: Axes | None = None
) -> Axes:
    """The distribution of speeds."""
    sources = sources_of(run, "speeds", stage, at)
    return draw_curves(sources, {"value": ""}, ax, by_species, xlabel="speed", ylabel="probability density")


def profile(
    run: Result,
    quantity: str = "packing_fraction",
    *,
    by_species: bool = False,
    stage: int | None = None,
    at: At = None,
    ax: Axes | None = None,
) -> Axes:
    """A quantity against position.

    Args:
        quantity: "packing_fraction", "density", "temperature" or "velocity", or a component such as "velocity_x" or
            "temperature_radial".
    """
    sources = sources_of(run, "profile", stage, at)
    arrays = sources[0].analysis.data_vars.items()
    require_choice("quantity", quantity, [str(name) for name, values in arrays if values.dims == ("position",)])
    return draw_curves(sources, {quantity: ""}, ax, by_species, xlabel="position", ylabel=quantity.replace("_", " "))


_Order = Literal["course", "global", "local", "crystal_fraction", "q4_q6", "correlation"]


def order(
    run: Result, quantity: _Order | None = None, *, stage: int | None = None, at: At = None, ax: Axes | None = None
) -> Axes:
    """Bond-orientational order over time, or its correlation over distance.

    Args:
        quantity: "course" draws "global", "local" and "crystal_fraction" together, and "q4_q6" the global and local Q4
            and Q6 of spheres. By default it is "course", or "global" for several points of a grid.
    """
    sources = sources_of(run, "order", stage, at)
    quantity = quantity or ("course" if len(sources) == 1 else "global")
    has_spheres = "q4" in sources[0].analysis
    require_choice("quantity", quantity, [choice for choice in get_args(_Order) if choice != "q4_q6" or has_spheres])
    if quantity == "correlation":
        return draw_curves(sources, {"correlation": ""}, ax, xlabel="r", ylabel="correlation of the order")
    if quantity == "q4_q6":
        arrays = {"q4": "Q4", "q6": "Q6", "local_q4": "local Q4", "local_q6": "local Q6"}
        return draw_curves(sources, arrays, ax, xlabel="time", ylabel="order")
    arrays = {"value": "global order", "local": "local order", "crystal_fraction": "crystal fraction"}
    if quantity == "course":
        return draw_curves(sources, arrays, ax, xlabel="time")
    name = "value" if quantity == "global" else quantity
    return draw_curves(sources, {name: ""}, ax, xlabel="time", ylabel=arrays[name])


def scattering(
    run: Result,
    quantity: Literal["self", "alpha2"] = "self",
    *,
    by_species: bool = False,
    stage: int | None = None,
    at: At = None,
    ax: Axes | None = None,
) -> Axes:
    """The self scattering function F_s(k, t), or with "alpha2" the non-Gaussian parameter, against the lag."""
    require_choice("quantity", quantity, ["self", "alpha2"])
    name, title = ("value", "$F_s(k, t)$") if quantity == "self" else ("alpha2", "non-Gaussian parameter")
    sources = sources_of(run, "scattering", stage, at)
    return draw_curves(sources, {name: ""}, ax, by_species, xscale="log", xlabel="lag", ylabel=title)


def vacf(
    run: Result,
    quantity: Literal["correlation", "integral"] = "correlation",
    *,
    by_species: bool = False,
    stage: int | None = None,
    at: At = None,
    ax: Axes | None = None,
) -> Axes:
    """The velocity autocorrelation, or its running "integral", against the lag."""
    require_choice("quantity", quantity, ["correlation", "integral"])
    name, prefix = ("value", "") if quantity == "correlation" else ("integral", "integral of the ")
    sources, title = sources_of(run, "vacf", stage, at), f"{prefix}velocity autocorrelation"
    return draw_curves(sources, {name: ""}, ax, by_species, xscale="log", xlabel="lag", ylabel=title)


def transport(
    run: Result,
    quantity: Literal["stress", "shear", "bulk", "heat"] | None = None,
    *,
    stage: int | None = None,
    at: At = None,
    ax: Axes | None = None,
) -> Axes:
    """The Einstein-Helfand curves, whose slopes at long lags are the viscosities and the thermal conductivity.

    Args:
        quantity: By default "stress", which is shear and bulk, or "shear" for several points of a grid. The heat has
            other units, and so is drawn alone.
    """
    sources = sources_of(run, "transport", stage, at)
    quantity = quantity or ("stress" if len(sources) == 1 else "shear")
    require_choice("quantity", quantity, ["stress", "shear", "bulk", "heat"])
    arrays: dict[str, str] = {"shear": "shear", "bulk": "bulk"} if quantity == "stress" else {quantity: quantity}
    return draw_curves(sources, arrays, ax, xscale="log", yscale="log", xlabel="lag", ylabel="Einstein-Helfand curve")


_Clusters = Literal["sizes", "share", "largest", "mean_size", "count"]


def clusters(
    run: Result, quantity: _Clusters = "sizes", *, stage: int | None = None, at: At = None, ax: Axes | None = None
) -> Axes:
    """The sizes of clusters.

    Args:
        quantity: "sizes" is the mean number of clusters of each size, and "share" the share of the particles in them.
            The others are drawn over time.
    """
    require_choice("quantity", quantity, get_args(_Clusters))
    sources = sources_of(run, "clusters", stage, at)
    if quantity in ("sizes", "share"):
        name, title = ("value", "clusters") if quantity == "sizes" else ("share", "share of the particles")
        return draw_curves(sources, {name: ""}, ax, xscale="log", yscale="log", xlabel="size", ylabel=title)
    titles = {"largest": "largest cluster", "mean_size": "mean size", "count": "clusters"}
    return draw_curves(sources, {quantity: ""}, ax, xlabel="time", ylabel=titles[quantity])


def chains(run: Result, *, stage: int | None = None, at: At = None, ax: Axes | None = None) -> Axes:
    """The radius of gyration and the end-to-end distance of the molecules, over time."""
    arrays = {"gyration": "radius of gyration", "end_to_end": "end-to-end distance"}
    return draw_curves(sources_of(run, "chains", stage, at), arrays, ax, xlabel="time", ylabel="length")


def _displacement_from_frames(run: ParticleRun) -> xr.Dataset:
    if "stage" not in run.observables:
        raise InputError(f"{run.path} has no msd, and only one frame; analyse with analysis.msd = {{}}")
    stages = run.observables["stage"].to_numpy()
    # The frame between two stages counts to the earlier one.
    first = max(int(np.searchsorted(stages, stages[-1])) - 1, 0)
    if run.changes_number or run.shear_rates[-1] != 0:
        reason = "balls that come and go" if run.changes_number else "a sheared box"
        raise InputError(
            f"{run.path} has no msd, and its frames cannot give one for {reason}; run with analysis.msd = {{}}"
        )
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


def displacement(
    run: Result, *, by_species: bool = False, stage: int | None = None, at: At = None, ax: Axes | None = None
) -> Axes:
    """The mean squared displacement, on logarithmic axes.

    It is that of `analysis.msd`, if the run has it. Otherwise it comes from the frames since the last stage began.
    """
    if isinstance(run, ParticleRun) and "msd" not in run.analyses and stage is None and not at:
        sources = [Source(_displacement_from_frames(run), run.species_names)]
    else:
        sources = sources_of(run, "msd", stage, at)
    if not any((source.analysis["value"] > 0).any() for source in sources):
        path = run.path if isinstance(run, ParticleRun) else run.attrs["path"]
        raise InputError(f"nothing has moved in the frames of {path}; run for longer, or keep more frames")
    style = {"xscale": "log", "yscale": "log", "xlabel": "time", "ylabel": "mean squared displacement"}
    return draw_curves(sources, {"value": ""}, ax, by_species, **style)
