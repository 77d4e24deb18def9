"""The lines that tell the shape of a cylinder or a mesh that is seen along an axis, as [line, end, axis]."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Two triangles make a crease if they bend by more than this at the edge that they share.
_CREASE = np.radians(35)
_MOST_LINES = 20_000


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def cylinder_outline(first: NDArray[Any], second: NDArray[Any], radius: float, sight: int) -> NDArray[Any]:
    """The rims of both ends, and the two lines along which the side turns out of sight."""
    axis = _unit(second - first)
    sideways = _unit(np.cross(axis, np.eye(3)[sight]))
    if not sideways.any():
        sideways = np.eye(3)[sight - 1]
    angles = np.linspace(0, 2 * np.pi, 97)[:, None]
    ring = radius * (np.cos(angles) * sideways + np.sin(angles) * np.cross(axis, sideways))
    rim = np.stack([ring[:-1], ring[1:]], axis=1)
    sides = np.stack([first + ring[[0, 48]], second + ring[[0, 48]]], axis=1)
    return np.concatenate([first + rim, second + rim, sides])


def _point_numbers(corners: NDArray[Any]) -> NDArray[np.int64]:
    """Gives equal corners the same number. Sorting rows with np.unique would take several times as long."""
    order = np.lexsort(corners.T)
    numbers = np.empty(len(corners), np.int64)
    numbers[order] = np.cumsum(np.diff(corners[order], axis=0, prepend=np.nan).any(axis=1))
    return numbers


def mesh_outline(triangles: NDArray[Any], sight: int) -> NDArray[Any]:
    """The rims, the creases, and the edges at which the surface turns out of sight, or the longest of these.

    Nothing depends on the order of a triangle's corners, which many STL files do not keep to.
    """
    corners = triangles.reshape(-1, 3)
    # Edge k runs from corner k to the next corner of its triangle.
    following = np.roll(np.arange(len(corners)).reshape(-1, 3), -1, axis=1).ravel()
    starts = _point_numbers(corners)
    ends = starts[following]
    keys = np.minimum(starts, ends) * (len(corners) + 1) + np.maximum(starts, ends)
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.diff(firsts, append=len(keys))

    # Each normal is turned as if its triangle ran along the edge from the lower number to the higher.
    normals = _unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    edges, others = order[firsts], order[firsts + counts - 1]
    one, other = (normals[edge // 3] * np.sign(ends[edge] - starts[edge])[:, None] for edge in (edges, others))
    # A face that is seen edge-on must not count as turned either way by rounding.
    facing, other_facing = (np.sign(normal[:, sight].round(6)) for normal in (one, other))
    shown = edges[(counts != 2) | (-(one * other).sum(axis=1) < np.cos(_CREASE)) | (facing != -other_facing)]
    lines = np.stack([corners[shown], corners[following[shown]]], axis=1)
    lengths = np.linalg.norm(np.delete(lines[:, 1] - lines[:, 0], sight, axis=1), axis=1)
    return lines[np.argsort(-lengths)[:_MOST_LINES]]
