"""The contacts of a packing."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from carom._analyses import last_stage_of
from carom._errors import InputError
from carom._particle_run import ParticleRun
from carom.plot._analyses import draw_curves
from carom.plot._balls import draw_balls, draw_box
from carom.plot._common import axes_or_new, require_choice
from carom.plot._moment import Moment, shown_axes
from carom.plot._sources import At, Result, sources_of

_HELD_AND_RATTLING = to_rgba_array(["0.9", "tab:orange"])


def _lines_of(run: ParticleRun, stage: int | None, frame: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The ends of each contact's line as [line, end, axis], and its force."""
    table = run.contact_list(stage)
    centres = run.positions_at(frame)
    pairs, walls = (table[table["kind"] == kind] for kind in ("pair", "wall"))
    first, second = (centres[pairs[column].to_numpy()] for column in ("particle", "partner"))
    tilted = np.zeros_like(first)
    tilted[:, 0] = np.round((second - first)[:, 1] / run.box_size[1]) * run.tilts[frame]
    shifts = tilted + np.round((second - first - tilted) / run.box_size) * run.box_size * run.periodic
    # A contact across a periodic side is drawn from both of its balls.
    crosses = shifts.any(axis=1)
    inner = centres[walls["particle"].to_numpy()]
    axis, side = np.divmod(walls["partner"].to_numpy(), 2)
    outer = inner.copy()
    outer[np.arange(len(outer)), axis] = run.bounds[frame][side, axis]
    starts = np.concatenate([first, second[crosses], inner])
    ends = np.concatenate([second - shifts, (first + shifts)[crosses], outer])
    return np.stack([starts, ends], axis=1), np.concatenate([pairs["force"], pairs["force"][crosses], walls["force"]])


def _draw_network(run: ParticleRun, stage: int | None, ax: Axes | None) -> Axes:
    analysis = run.analysis("contacts", stage)
    measured = last_stage_of("contacts", run.config) if stage is None else stage
    frame = int(np.searchsorted(run.observables["stage"].to_numpy(), measured, side="right")) - 1
    lines, forces = _lines_of(run, stage, frame)
    ax = axes_or_new(ax)
    draw_box(ax, Moment(run, frame))
    draw_balls(ax, Moment(run, frame), _HELD_AND_RATTLING[(analysis["coordination"].to_numpy() == 0).astype(int)])
    # Lines get thinner as the balls do.
    widths = min(25 / len(run.masses) ** 0.5, 2) * forces / float(analysis["mean_force"])
    network = LineCollection(list(lines[:, :, shown_axes(run)]), linewidths=widths, color="navy", capstyle="round")
    ax.add_collection(network, autolim=False)
    return ax


def contacts(
    run: Result,
    quantity: Literal["network", "distribution"] | None = None,
    *,
    stage: int | None = None,
    at: At = None,
    ax: Axes | None = None,
) -> Axes:
    """The network of contacts at the end of their stage, or the distribution of their forces.

    In the network, each contact with a ball or a wall is a line whose width is in proportion to its force, and the
    rattlers are orange. Spheres are seen along y.

    Args:
        quantity: By default the "network" of a run, and the "distribution" of an ensemble, which keeps no networks.
    """
    quantity = quantity or ("network" if isinstance(run, ParticleRun) else "distribution")
    require_choice("quantity", quantity, ["network", "distribution"])
    sources = sources_of(run, "contacts", stage, at)
    if quantity == "distribution":
        return draw_curves(sources, {"value": ""}, ax, xlabel="force / mean force", ylabel="probability density")
    if not isinstance(run, ParticleRun):
        raise InputError("an ensemble keeps no networks; run with ensemble.member_files = true, and load one member=i")
    return _draw_network(run, stage, ax)
