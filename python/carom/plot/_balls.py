"""Particles in their box."""

import itertools
from typing import Any, Literal, get_args

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.patches import Patch
from numpy.typing import NDArray

from carom._particle_run import ParticleRun
from carom._simulation import Simulation
from carom.plot._bonds import draw_bonds
from carom.plot._common import axes_or_new, require_choice, require_kind
from carom.plot._moment import Moment, System, is_sheared, shown_axes, strip_depth
from carom.plot._surroundings import add_disks, draw_fixtures, draw_sides, frame_axes

Colour = Literal["particle", "species", "speed", "order", "crystal"]

_FEW = 20


def most_balls(system: System) -> int:
    """A film's style depends on this, and not on each frame's number, so that it does not change halfway."""
    return len(system.species) if isinstance(system, Simulation) else int(system.counts.max())


def draw_box(ax: Axes, moment: Moment) -> None:
    """Draws all but the balls."""
    frame_axes(ax, moment.system)
    draw_fixtures(ax, moment)
    draw_sides(ax, moment)


def _colours(moment: Moment, color: Colour | None) -> NDArray[Any]:
    """For each ball, either a number on a scale, or its red, green, blue and opacity."""
    if color is not None:
        require_choice("color", color, get_args(Colour))
    if color == "speed":
        return moment.speeds()
    if color in ("order", "crystal"):
        local = moment.local_order()
        if color == "order":
            return local.order
        categories = local.is_crystalline.astype(int)
    elif color == "particle" or (color is None and most_balls(moment.system) <= _FEW):
        categories = moment.array("ids")
    else:
        categories = moment.array("species")
    return np.asarray(colormaps["tab10"](categories % 10))


def explain_colours(ax: Axes, disks: EllipseCollection, system: System, color: Colour | None) -> None:
    if color == "order":
        disks.set_clim(0, 1)
    if color in ("speed", "order"):
        speed = "speed about the flow" if is_sheared(system) else "speed"
        ax.figure.colorbar(disks, ax=ax, label=speed if color == "speed" else "local order")
    if color == "crystal":
        swatches = [Patch(color=colormaps["tab10"](index)) for index in range(2)]
        ax.legend(swatches, ["disordered", "crystalline"], loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _with_sliding_images(moment: Moment, positions: NDArray[Any], radii: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """The row and the place of each ball, or periodic image of one, that reaches into a sheared box or its strips."""
    size = moment.system.box_size[:2]
    reach = size / 2 + [0, strip_depth(moment.system)] + radii[:, None]
    rows, places = [], []
    for along, up in itertools.product((0, -1, 1), repeat=2):
        image = positions.astype(float)
        image[:, 0] = (image[:, 0] + up * moment.tilt) % size[0] + along * size[0]
        image[:, 1] += up * size[1]
        rows.append(np.flatnonzero((abs(image[:, :2] - size / 2) < reach).all(axis=1)))
        places.append(image[rows[-1]])
    return np.concatenate(rows), np.concatenate(places)


def draw_balls(ax: Axes, moment: Moment, color: Colour | NDArray[Any] | None) -> EllipseCollection:
    """`color` may also give the red, green, blue and opacity of each ball."""
    system, shown = moment.system, shown_axes(moment.system)
    colours = color if isinstance(color, np.ndarray) else _colours(moment, color)
    positions, radii = moment.array("positions"), moment.array("radii")
    rows = np.arange(len(positions))
    if is_sheared(system):
        rows, positions = _with_sliding_images(moment, positions, radii)
    if system.dimensions == 3:
        farthest_first = np.argsort(positions[:, 2] if shown == [0, 1] else -positions[:, 1])
        rows, positions = rows[farthest_first], positions[farthest_first]
    style: dict[str, Any] = {"edgecolors": "0.15", "linewidths": 0.4 if most_balls(system) <= 3000 else 0}
    style["array" if colours.ndim == 1 else "facecolors"] = colours[rows]
    ax.set_title(f"t = {moment.time:.4g}")
    return add_disks(ax, positions[:, shown], radii[rows], **style)


def snapshot(system: System, frame: int = -1, *, color: Colour | None = None, ax: Axes | None = None) -> Axes:
    """The balls at their true size, with the bonds, walls, obstacles and sources as they are at that time.

    Spheres are seen along y, or along z in a sheared box. Such a box shows the edges of the images above and below it.
    What absorbs is purple, a thermal obstacle red, and a source green.

    Args:
        system: A particle run, or a `Simulation` as it is now.
        frame: Of a run.
        color: By default "particle" for a few balls, else "species". "order" and "crystal" show the two parts of
            `local_order`.
    """
    if not isinstance(system, Simulation):
        require_kind(system, ParticleRun, "a particle run")
    ax = axes_or_new(ax)
    moment = Moment(system, frame)
    draw_box(ax, moment)
    explain_colours(ax, draw_balls(ax, moment, color), system, color)
    draw_bonds(ax, moment)
    return ax
