"""Tables of the obstacles, the walls and the sources, of a result in one stage or of a simulation now."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from carom._part import Part

Row = tuple[Any, ...]

_SHAPES = ("ball", "segment", "plane", "cylinder", "mesh")
_SIDES = ("x-", "x+", "y-", "y+", "z-", "z+")
_WALL_COLUMNS = ("velocity", "pressure", "temperature", "absorbs")
_SOURCE_COLUMNS = ("species", "low", "high", "is_round", "rate", "recycles")


def obstacle_table(rows: Sequence[Row], dimensions: int) -> pd.DataFrame:
    """Each row has the index, the shape's number, two vectors, the radius, `inside`, the triangles and the role."""
    return pd.DataFrame(
        [
            (
                _SHAPES[shape],
                np.array(first[:dimensions]),
                np.array(second[:dimensions]),
                radius,
                bool(inside),
                np.array(triangles) if len(triangles) > 0 else None,
                bool(absorbs),
                float(temperature),
                len(species) > 0,
            )
            for _, shape, first, second, radius, inside, triangles, absorbs, temperature, species in rows
        ],
        index=[row[0] for row in rows],
        columns=["shape", "first", "second", "radius", "inside", "triangles", "absorbs", "temperature", "selective"],
    ).astype({"inside": bool, "absorbs": bool, "selective": bool})


def wall_table(rows: Iterable[Row], periodic: NDArray[np.bool_]) -> pd.DataFrame:
    """From a row for each of the six sides. Only those that have a wall are kept."""
    table = pd.DataFrame(
        [(np.array(velocity[: len(periodic)]), *rest) for velocity, *rest in rows],
        index=pd.Index(_SIDES, name="side"),
        columns=list(_WALL_COLUMNS),
    )
    return table.iloc[np.flatnonzero(~periodic.repeat(2))].astype({"absorbs": bool})


def source_table(rows: Iterable[Row], dimensions: int) -> pd.DataFrame:
    return pd.DataFrame(
        [(kind, np.array(low[:dimensions]), np.array(high[:dimensions]), *rest) for kind, low, high, *rest in rows],
        columns=list(_SOURCE_COLUMNS),
    ).astype({"is_round": bool, "recycles": bool})


def columns_of(part: Part, group: str) -> dict[str, NDArray[Any]]:
    """Every dataset of a group of `parameters`, or nothing if the run has no use for that group."""
    return {name: part.read(f"parameters/{group}/{name}") for name in part.names_in(f"parameters/{group}")}


def stored_obstacles(part: Part, stage: int) -> tuple[list[Row], NDArray[np.bool_]]:
    """The rows for `obstacle_table`, and whether each obstacle is active in the stage."""
    shapes, roles = columns_of(part, "obstacles"), columns_of(part, "flow/roles")
    count = len(shapes.get("shape", ()))
    active = np.ones(count, bool)
    roles_by_index: list[Row] = [(False, 0.0, ())] * count
    for row in np.flatnonzero(roles["stage"] == stage) if roles else ():
        first, copies, acts_on = int(roles["first"][row]), int(roles["count"][row]), roles["acts_on"][row]
        active[first : first + copies] = roles["active"][row]
        role = (roles["absorbs"][row], roles["temperature"][row], () if acts_on.all() else np.flatnonzero(acts_on))
        roles_by_index[first : first + copies] = [role] * copies
    inside, ranges = shapes.get("inside", np.zeros(count)), shapes.get("triangle_range")
    rows = [
        (
            index,
            *(shapes[name][index] for name in ("shape", "first", "second", "radius")),
            inside[index],
            () if ranges is None else shapes["triangles"][slice(*ranges[index])],
            *roles_by_index[index],
        )
        for index in range(count)
    ]
    return rows, active


def stored_walls(part: Part, stage: int) -> list[Row]:
    """A run in which nothing flows does not store its walls. Their temperatures are then NaN."""
    walls = columns_of(part, "flow/walls")
    if not walls:
        return [(np.zeros(3), 0.0, np.nan, False)] * len(_SIDES)
    return list(zip(*(walls[name][stage] for name in _WALL_COLUMNS), strict=True))


def stored_sources(part: Part, stage: int) -> list[Row]:
    sources = columns_of(part, "flow/sources")
    if not sources:
        return []
    return list(zip(*(sources[name][sources["stage"] == stage] for name in _SOURCE_COLUMNS), strict=True))
