"""Reads the frames of a run in which sinks and sources change the number of particles.

The file packs the particles that are present into the first slots of each frame, so a slot holds different particles in
turn. Here each particle gets the same column in every frame instead, which is its id.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom._part import Part

GROUP = "particles/trajectory"

_VALUES_AT_ONCE = 1 << 20


def _if_absent(field: str) -> float:
    return {"id": -1, "species": -1, "image": 0}.get(field, np.nan)


def _pieces(parts: Sequence[Part], field: str, frames: range) -> Iterator[tuple[int, NDArray[Any], NDArray[Any]]]:
    """A few frames at a time: the number of the first, and the ids and the values in their slots."""
    first = 0
    for part in parts:
        at_once = _VALUES_AT_ONCE // part.look(lambda file: file[f"{GROUP}/id/value"].shape[1]) + 1
        stop = min(frames.stop - first, part.rows)
        for start in range(max(frames.start - first, 0), stop, at_once):
            rows = slice(start, min(start + at_once, stop))
            yield first + start, part.read(f"{GROUP}/id/value", rows), part.read(f"{GROUP}/{field}/value", rows)
        first += part.rows


def id_count(parts: Sequence[Part]) -> int:
    """How many particles there have been. Each was there at the start, or has an event."""
    highest = int(parts[0].read(f"{GROUP}/id/value", 0).max())
    for part in parts:
        for start in range(0, part.events, _VALUES_AT_ONCE):
            ids = part.read("events/particle", slice(start, min(start + _VALUES_AT_ONCE, part.events)))
            highest = max(highest, int(ids.max()))
    return highest + 1


def read_by_id(parts: Sequence[Part], field: str, count: int, frames: range, particles: slice) -> NDArray[Any]:
    """[frame, id, ...] for consecutive frames, and a slice of the `count` ids."""
    wanted = range(count)[particles]
    model = parts[0].read(f"{GROUP}/{field}/value", slice(0, 0))
    spread = np.full((len(frames), len(wanted), *model.shape[2:]), _if_absent(field), model.dtype)
    for first, ids, values in _pieces(parts, field, frames):
        columns, between = np.divmod(ids - wanted.start, wanted.step)
        rows, slots = np.nonzero((columns >= 0) & (columns < len(wanted)) & (between == 0))
        spread[first - frames.start + rows, columns[rows, slots]] = values[rows, slots]
    return spread


def read_constant(parts: Sequence[Part], field: str, count: int) -> tuple[NDArray[Any], bool]:
    """The last value that each id has in any frame, and whether all its values are that one."""
    last = np.full(count, _if_absent(field), parts[0].read(f"{GROUP}/{field}/value", slice(0, 0)).dtype)
    is_seen = np.zeros(count, bool)
    is_constant = True
    for _, ids, values in _pieces(parts, field, range(sum(part.rows for part in parts))):
        present, own = ids[ids >= 0], values[ids >= 0]
        agrees_with_earlier = (last[present] == own)[is_seen[present]].all()
        last[present], is_seen[present] = own, True
        is_constant = is_constant and bool(agrees_with_earlier and (last[present] == own).all())
    return last, is_constant
