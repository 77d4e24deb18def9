"""The field of `analysis.field`, in colours."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from carom._errors import InputError
from carom.plot._common import axes_or_new, require_choice
from carom.plot._sources import At, Result, sources_of

_MOST_ARROWS_A_SIDE = 24


def _averaged_over(fields: xr.Dataset, axis: str) -> xr.Dataset:
    """Weights each cell by its density, so that a nearly empty one does not count like a full one."""
    density = fields["density"]
    means = fields[["temperature", "velocity"]].weighted(density.fillna(0)).mean(axis)
    return means.assign(density=density.mean(axis))


def _edges(middles: xr.DataArray) -> NDArray[Any]:
    places = middles.to_numpy()
    if len(places) == 1:
        return np.array([0, 2 * places[0] or 1])
    steps = np.diff(places)
    return np.concatenate([[places[0] - steps[0] / 2], places[:-1] + steps / 2, [places[-1] + steps[-1] / 2]])


def _values_of(fields: xr.Dataset, quantity: str) -> xr.DataArray:
    if quantity == "velocity":
        squares: xr.DataArray = (fields["velocity"] ** 2).sum("axis", min_count=1)
        return squares**0.5
    if quantity.startswith("velocity_"):
        return fields["velocity"].isel(axis="xyz".index(quantity[-1]))
    return fields[quantity]


def _draw_arrows(ax: Axes, velocity: xr.DataArray, across: str, up: str) -> None:
    blocks = {axis: -(-velocity.sizes[axis] // _MOST_ARROWS_A_SIDE) for axis in (across, up)}
    coarse: Any = velocity.coarsen(blocks, boundary="pad")
    means = coarse.mean().transpose(up, across, "axis")
    along = [means.isel(axis="xyz".index(axis)) for axis in (across, up)]
    if any((abs(part) > 0).any() for part in along):
        ax.quiver(means[across], means[up], *along, color="white", pivot="middle")


def field(
    run: Result,
    quantity: str = "density",
    time: float | None = None,
    *,
    stage: int | None = None,
    at: At = None,
    ax: Axes | None = None,
) -> Axes:
    """A map of the field at one time. A field over three axes is averaged along y.

    A field over one axis is drawn as position against time or, if a `time` is given, as the curve at that time.

    Args:
        quantity: "density", "temperature", a component such as "velocity_x", or "velocity" for the speed with arrows.
        time: The nearest stored time is taken. By default it is the last.
        at: Chooses one point of an ensemble's grid, whose replicas are averaged.
    """
    source, *others = sources_of(run, "field", stage, at)
    if others:
        raise InputError(f"a map shows one point of the grid; choose it with `at`, such as that of {source.label}")
    fields = source.analysis
    components = [f"velocity_{axis}" for axis in "xyz"[: fields.sizes["axis"]]]
    require_choice("quantity", quantity, ["density", "temperature", "velocity", *components])
    if fields.sizes["time"] == 0:
        raise InputError("the field has no samples: its stage ends before they begin; run for longer")
    if time is not None and not np.isfinite(time):
        raise InputError(f"time is {time!r}; use a time of the run")
    axes = [axis for axis in "xyz" if axis in fields.dims]
    shown = [axis for axis in axes if fields.sizes[axis] > 1] or axes[-1:]
    fields = fields.squeeze([axis for axis in axes if axis not in shown])
    ax = axes_or_new(ax)
    if time is not None or len(shown) > 1:
        fields = fields.isel(time=-1 if time is None else int(np.argmin(abs(fields["time"].to_numpy() - time))))
        ax.set_title(f"t = {float(fields['time']):.4g}")
    if len(shown) == 3:
        fields = _averaged_over(fields, shown.pop(1))

    values = _values_of(fields, quantity)
    title = "speed" if quantity == "velocity" else quantity.replace("_", " ")
    if values.ndim == 1:
        ax.plot(values[shown[0]], values)
        ax.set(xlabel=shown[0], ylabel=title)
        return ax
    across, up = ["time", *shown][-2:]
    mesh = ax.pcolormesh(_edges(values[across]), _edges(values[up]), values.transpose(up, across), rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, label=title)
    ax.set(xlabel=across, ylabel=up, aspect="auto" if across == "time" else "equal")
    if quantity == "velocity" and across != "time":
        _draw_arrows(ax, fields["velocity"], across, up)
    return ax
