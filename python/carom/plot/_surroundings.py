"""The box around the balls, with its obstacles, walls, sources and sliding images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse, FancyArrowPatch, Rectangle
from numpy.typing import NDArray

from carom.plot._moment import Moment, System, is_sheared, shown_axes, strip_depth
from carom.plot._outlines import cylinder_outline, mesh_outline

_SOLID, _SINK, _THERMAL, _SOURCE = "0.35", "#8e1b6b", "#c8401e", "#12805c"
_EDGES = (["left", "right"], ["bottom", "top"])


def add_disks(ax: Axes, centres: NDArray[Any], radii: NDArray[Any], **style: Any) -> EllipseCollection:
    disks = EllipseCollection(
        2 * radii, 2 * radii, 0, units="xy", offsets=centres, offset_transform=ax.transData, **style
    )
    ax.add_collection(disks, autolim=False)
    return disks


def frame_axes(ax: Axes, system: System) -> None:
    """Makes room for every place that a wall reaches. The axes' frame stands for the box."""
    shown = shown_axes(system)
    corners = system.bounds.reshape(-1, system.dimensions)[:, shown]
    low, high = np.minimum(corners.min(axis=0), 0), np.maximum(corners.max(axis=0), system.box_size[shown])
    strip = strip_depth(system)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1] - strip, high[1] + strip), aspect="equal")
    ax.set(xlabel="x", ylabel="xyz"[shown[1]])
    for is_periodic, edges in zip(system.periodic[shown], _EDGES, strict=True):
        ax.spines[edges].set(linestyle=":" if is_periodic else "-", linewidth=1 if is_periodic else 2)


def _add_shapes(
    ax: Axes, obstacles: pd.DataFrame, shown: list[int], colour: str, is_selective: bool
) -> Iterator[Artist]:
    """Only a ball that nothing can be inside of is filled. All else is drawn as lines, in front of the particles."""
    sight = 3 - sum(shown)
    style: dict[str, Any] = {"linestyle": ":" if is_selective else "-", "zorder": 2}
    for is_container, balls in obstacles[obstacles["shape"] == "ball"].groupby("inside"):
        look = style | {"facecolors": "none", "edgecolors": colour, "linewidths": 1.5}
        centres, radii = np.stack(list(balls["first"]))[:, shown], balls["radius"].to_numpy()
        yield add_disks(
            ax, centres, radii, **(look if is_container or is_selective else {"color": colour, "zorder": 0.9})
        )
    lines: list[NDArray[Any]] = []
    for row in obstacles[obstacles["shape"] != "ball"].to_dict("records"):
        first, second = row["first"], row["second"]
        if row["shape"] == "segment":
            lines.append(np.array([first, second]))
        elif row["shape"] == "cylinder":
            lines.extend(cylinder_outline(first, second, row["radius"], sight)[:, :, shown])
        elif row["shape"] == "mesh":
            lines.extend(mesh_outline(row["triangles"], sight)[:, :, shown])
        elif len(first) == 2 or second[sight] == 0:
            # Only a plane that is seen edge-on is a line.
            yield ax.axline(first[shown], first[shown] + second[shown][::-1] * [1, -1], color=colour, **style)
    if lines:
        yield ax.add_collection(LineCollection(lines, color=colour, **style), autolim=False)


def draw_fixtures(ax: Axes, moment: Moment) -> list[Artist]:
    """Draws the obstacles and the sources, which stay as they are throughout a stage."""
    shown = shown_axes(moment.system)
    obstacles = moment.table("obstacles")
    colours = np.select([obstacles["absorbs"].to_numpy(bool), obstacles["temperature"] > 0], [_SINK, _THERMAL], _SOLID)
    artists: list[Artist] = []
    for (colour, is_selective), alike in obstacles.assign(colour=colours).groupby(["colour", "selective"]):
        artists.extend(_add_shapes(ax, alike, shown, str(colour), bool(is_selective)))
    for source in moment.table("sources").to_dict("records"):
        low, size = source["low"][shown], (source["high"] - source["low"])[shown]
        region = Ellipse(low + size / 2, *size) if source["is_round"] else Rectangle(low, *size)
        region.set(facecolor=to_rgba(_SOURCE, 0.15), edgecolor=_SOURCE, zorder=2)
        artists.append(ax.add_artist(region))
    return artists


def _add_arrow(ax: Axes, middle: NDArray[Any], half: NDArray[Any]) -> Artist:
    style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 16, "color": "black", "zorder": 4}
    return ax.add_artist(FancyArrowPatch(tuple(middle - half), tuple(middle + half), clip_on=False, **style))


def _mark_sliding_images(ax: Axes, moment: Moment) -> Iterator[Artist]:
    """Pales the strips above and below the box, and marks in each where two images meet, and which way they slide."""
    width, height = moment.system.box_size[:2]
    for up, near in ((-1, 0), (1, height)):
        depth = up * strip_depth(moment.system)
        yield ax.add_artist(Rectangle((0, near), width, depth, facecolor="white", alpha=0.6, zorder=2.2))
        yield ax.axhline(near, color="black", linestyle=":", linewidth=1, zorder=4)
        seam = up * moment.tilt % width
        yield ax.add_collection(LineCollection([[(seam, near), (seam, near + depth)]], color="black", zorder=4), False)
        if moment.shear_rate != 0:
            half = np.array([0.12 * width * np.sign(up * moment.shear_rate), 0])
            yield _add_arrow(ax, np.array([width / 2, near + depth / 2]), half)


def draw_sides(ax: Axes, moment: Moment) -> list[Artist]:
    """Moves the axes' edges to where the walls are, and marks those that absorb or slide, and the shear."""
    shown = shown_axes(moment.system)
    # The ticks go with the edges, so those must lie outside the strips.
    corners = moment.bounds[:, shown] + np.array([[0, -1], [0, 1]]) * strip_depth(moment.system)
    walls = moment.table("walls")
    artists = list(_mark_sliding_images(ax, moment)) if is_sheared(moment.system) else []
    for axis, edges in enumerate(_EDGES):
        for side, edge in enumerate(edges):
            ax.spines[edge].set_position(("data", corners[side, axis]))
            ax.spines[edge].set_bounds(*corners[:, 1 - axis])
            name = "xyz"[shown[axis]] + "-+"[side]
            if name not in walls.index:
                continue
            ax.spines[edge].set_color(_SINK if walls["absorbs"][name] else rcParams["axes.edgecolor"])
            middle, half = corners.mean(axis=0), np.zeros(2)
            middle[axis] = corners[side, axis]
            half[1 - axis] = 0.12 * np.ptp(corners[:, 1 - axis]) * np.sign(walls["velocity"][name][shown[1 - axis]])
            if half.any():
                artists.append(_add_arrow(ax, middle, half))
    return artists
