"""Particles in their box."""

from typing import Any, Literal, get_args

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.patches import Patch
from numpy.typing import NDArray

from carom._particle_run import ParticleRun
from carom._simulation import Simulation
from carom.plot._common import axes_or_new, require_choice, require_kind

Colour = Literal["particle", "species", "speed", "order", "crystal"]
System = ParticleRun | Simulation

_OBSTACLE_COLOUR = "0.35"
_FEW = 20
_EDGES = (["left", "right"], ["bottom", "top"])


def _velocities(system: System, frame: int) -> NDArray[Any]:
    if isinstance(system, Simulation):
        return system.velocities
    if system.complete and frame in (-1, len(system) - 1):
        return system.final_state["velocity"]
    return system.velocities[frame]


def _add_disks(ax: Axes, centres: NDArray[Any], radii: NDArray[Any], **style: Any) -> EllipseCollection:
    disks = EllipseCollection(
        2 * radii, 2 * radii, 0, units="xy", offsets=centres, offset_transform=ax.transData, **style
    )
    ax.add_collection(disks, autolim=False)
    return disks


def draw_box(ax: Axes, system: System) -> None:
    """Spheres are seen along y, with z up."""
    shown = [0, system.dimensions - 1]
    corners = system.bounds.reshape(-1, system.dimensions)[:, shown]
    low, high = np.minimum(corners.min(axis=0), 0), np.maximum(corners.max(axis=0), system.box_size[shown])
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal", xlabel="x", ylabel="xyz"[shown[1]])
    for is_periodic, edges in zip(system.periodic[shown], _EDGES, strict=True):
        ax.spines[edges].set(linestyle=":" if is_periodic else "-", linewidth=1 if is_periodic else 2)

    obstacles = system.obstacles
    balls = obstacles[obstacles["shape"] == "ball"]
    if len(balls) > 0:
        _add_disks(ax, np.stack(list(balls["first"]))[:, shown], balls["radius"].to_numpy(), color=_OBSTACLE_COLOUR)
    segments = obstacles[obstacles["shape"] == "segment"]
    ends = [np.array(pair) for pair in zip(segments["first"], segments["second"], strict=True)]
    ax.add_collection(LineCollection(ends, color=_OBSTACLE_COLOUR), autolim=False)
    planes = obstacles[obstacles["shape"] == "plane"]
    for point, normal in zip(planes["first"], planes["second"], strict=True):
        # Only a plane that is seen edge-on is a line.
        if system.dimensions == 2 or normal[1] == 0:
            ax.axline(point[shown], point[shown] + normal[shown][::-1] * [1, -1], color=_OBSTACLE_COLOUR)


def _place_walls(ax: Axes, system: System, frame: int) -> None:
    """The axes' frame is the box, so a displaced wall moves its edge."""
    corners = (system.bounds if isinstance(system, Simulation) else system.bounds[frame])[:, [0, -1]]
    for axis, edges in enumerate(_EDGES):
        for side, edge in enumerate(edges):
            ax.spines[edge].set_position(("data", corners[side, axis]))
            ax.spines[edge].set_bounds(*corners[:, 1 - axis])


def _colours(system: System, frame: int, color: Colour | None) -> NDArray[Any]:
    """For each ball, either a number on a scale, or its red, green, blue and opacity."""
    if color is not None:
        require_choice("color", color, get_args(Colour))
    if color == "speed":
        return np.asarray(np.linalg.norm(_velocities(system, frame), axis=1))
    if color in ("order", "crystal"):
        local = system.local_order() if isinstance(system, Simulation) else system.local_order(frame)
        if color == "order":
            return local.order
        categories = local.is_crystalline.astype(int)
    elif color == "particle" or (color is None and len(system.species) <= _FEW):
        categories = np.arange(len(system.species))
    else:
        categories = np.asarray(system.species)
    return np.asarray(colormaps["tab10"](categories % 10))


def explain_colours(ax: Axes, disks: EllipseCollection, color: Colour | None) -> None:
    if color == "order":
        disks.set_clim(0, 1)
    if color in ("speed", "order"):
        ax.figure.colorbar(disks, ax=ax, label="speed" if color == "speed" else "local order")
    if color == "crystal":
        swatches = [Patch(color=colormaps["tab10"](index)) for index in range(2)]
        ax.legend(swatches, ["disordered", "crystalline"], loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def draw_balls(ax: Axes, system: System, frame: int, color: Colour | NDArray[Any] | None) -> EllipseCollection:
    """`color` may also give the red, green, blue and opacity of each ball."""
    colours = color if isinstance(color, np.ndarray) else _colours(system, frame, color)
    positions = system.positions if isinstance(system, Simulation) else system.positions_at(frame)
    radii = system.radii if isinstance(system, Simulation) else system.radii_at(frame)
    order = np.argsort(-positions[:, 1]) if system.dimensions == 3 else np.arange(len(positions))
    style: dict[str, Any] = {"edgecolors": "0.15", "linewidths": 0.4 if len(positions) <= 3000 else 0}
    style["array" if colours.ndim == 1 else "facecolors"] = colours[order]
    disks = _add_disks(ax, positions[order][:, [0, -1]], radii[order], **style)
    _place_walls(ax, system, frame)
    ax.set_title(f"t = {system.time if isinstance(system, Simulation) else system.times[frame]:.4g}")
    return disks


def snapshot(system: System, frame: int = -1, *, color: Colour | None = None, ax: Axes | None = None) -> Axes:
    """The balls at their true size, with the box and its obstacles. Spheres are seen along y.

    Args:
        system: A particle run, or a `Simulation` as it is now.
        frame: Of a run.
        color: By default "particle" for a few balls, else "species". "order" and "crystal" show the two parts of
            `local_order`.
    """
    if not isinstance(system, Simulation):
        require_kind(system, ParticleRun, "a particle run")
    ax = axes_or_new(ax)
    draw_box(ax, system)
    explain_colours(ax, draw_balls(ax, system, frame, color), color)
    return ax
