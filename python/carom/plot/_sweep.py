"""Outcomes of an ensemble."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import NDArray

from carom._errors import InputError
from carom._variables import labels_of
from carom.plot._common import axes_or_new, require_kind, variable
from carom.plot._grid import fix, places_of


def _is_by_ratios(places: NDArray[Any]) -> bool:
    if places.dtype.kind == "U" or len(places) < 3 or places.min() <= 0 or places.max() < 20 * places.min():
        return False
    return bool(np.allclose(places[1:] / places[:-1], places[1] / places[0], rtol=0.1))


def _cell_edges(places: NDArray[Any]) -> NDArray[Any]:
    is_by_ratios = _is_by_ratios(places)
    middles = np.log(places) if is_by_ratios else np.arange(len(places)) if places.dtype.kind == "U" else places
    steps = np.diff(middles) if len(middles) > 1 else np.ones(1)
    edges = np.concatenate([[middles[0] - steps[0] / 2], middles + np.append(steps, steps[-1])[: len(middles)] / 2])
    return np.exp(edges) if is_by_ratios else edges


def _fit_axis(ax: Axes, side: str, places: NDArray[Any]) -> None:
    if _is_by_ratios(places):
        ax.set(**{f"{side}scale": "log"})
    elif places.dtype.kind == "U":
        (ax.set_xticks if side == "x" else ax.set_yticks)(range(len(places)), list(places))


def _draw_curve(ax: Axes, ensemble: xr.Dataset, values: xr.DataArray, axis: str) -> None:
    error = ensemble.get(f"{values.name}_error")
    if values.sizes.get("replica", 1) > 1:
        count = values.count("replica")
        squares = ((values - values.mean("replica")) ** 2).sum("replica")
        error = (squares / (count * (count - 1)).where(count > 1)) ** 0.5
    curve = xr.Dataset({"mean": values} | ({} if error is None else {"error": error}))
    curve = (curve.mean("replica") if "replica" in curve.dims else curve).sortby(axis)
    places = places_of(curve[axis])
    _fit_axis(ax, "x", places)
    if "flag_meanings" in values.attrs:
        labels = labels_of(values.attrs)
        ax.set_yticks(list(labels), list(labels.values()))
    if len(places) <= 50:
        ax.errorbar(places, curve["mean"], curve.get("error"), fmt="o-", markersize=4, capsize=3)
        return
    (line,) = ax.plot(places, curve["mean"], linewidth=1)
    if error is not None:
        low, high = curve["mean"] - curve["error"], curve["mean"] + curve["error"]
        ax.fill_between(places, low, high, color=line.get_color(), alpha=0.25, linewidth=0)


def _draw_map(ax: Axes, values: xr.DataArray, x: str, y: str) -> None:
    labels = labels_of(values.attrs) if "flag_meanings" in values.attrs and "replica" not in values.dims else {}
    means = (values.mean("replica") if "replica" in values.dims else values).sortby([x, y]).transpose(y, x)
    style: dict[str, Any] = {"rasterized": True}
    if labels:
        style |= {
            "cmap": colormaps["viridis"].resampled(len(labels)),
            "vmin": min(labels) - 0.5,
            "vmax": max(labels) + 0.5,
        }
    mesh = ax.pcolormesh(_cell_edges(places_of(means[x])), _cell_edges(places_of(means[y])), means, **style)
    _fit_axis(ax, "x", places_of(means[x]))
    _fit_axis(ax, "y", places_of(means[y]))
    bar = ax.figure.colorbar(mesh, ax=ax, label=values.name)
    if labels:
        bar.set_ticks(list(labels), labels=list(labels.values()))


def _draw_dots(ax: Axes, values: xr.DataArray, inputs: list[xr.DataArray]) -> None:
    across, *up = (
        places_of(one.broadcast_like(values).transpose(*values.dims).assign_attrs(one.attrs)).ravel() for one in inputs
    )
    ax.set(xlabel=inputs[0].name, ylabel=(inputs[1] if up else values).name)
    if up:
        dots = ax.scatter(across, up[0], c=values.to_numpy().ravel(), s=9, rasterized=True)
        ax.figure.colorbar(dots, ax=ax, label=values.name)
    else:
        ax.plot(across, values.to_numpy().ravel(), ".", markersize=3, rasterized=True)


def sweep(
    ensemble: xr.Dataset,
    outcome: str,
    x: str | None = None,
    y: str | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """An outcome as a curve over one axis of the grid, or as a heat map over two.

    Replicas are averaged, and a curve shows their standard error. Members that are not done are left out.

    Args:
        outcome: A variable with one number for each member.
        x: By default the grid's first axis. A draw or a table's column gives a dot for each member instead.
        y: By default the grid's other axis, if it has two.
        at: Holds further axes at their nearest value, as in `{"mu": 0.1}`.
    """
    ensemble = fix(require_kind(ensemble, xr.Dataset, "an ensemble"), at or {})
    status = variable(ensemble, "status")
    numbers = [name for name, values in ensemble.data_vars.items() if values.dims == status.dims]
    values = variable(ensemble, outcome, numbers)
    if outcome != "status":
        values = values.where(status == 0).assign_attrs(values.attrs)
    axes = [str(axis) for axis in status.dims if axis != "replica" or status.ndim == 1]
    if x in numbers or y in numbers:
        inputs = [variable(ensemble, name, [*numbers, *axes]) for name in (x or axes[0], y) if name]
        ax = axes_or_new(ax)
        _draw_dots(ax, values, inputs)
        return ax

    named = [str(variable(ensemble, name, axes).name) for name in (x, y) if name]
    free = [axis for axis in axes if axis not in named]
    if len(axes) not in (1, 2) or len(set(named)) < len(named):
        raise InputError(
            f"the ensemble has the axes {', '.join(axes) or 'of a single run: none'}; a plot needs one or two "
            "different ones, and `at` holds the others"
        )
    x = x or (free.pop(0) if free else axes[0])
    y = y or (free.pop(0) if free else None)
    ax = axes_or_new(ax)
    if len(axes) == 2 and y is not None:
        _draw_map(ax, values, x, y)
    elif x == "replica":
        ax.plot(values[x], values, ".")
    else:
        _draw_curve(ax, ensemble, values, x)
    ax.set(xlabel=x, ylabel=y if len(axes) == 2 else outcome)
    return ax
