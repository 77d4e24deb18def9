from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from carom._part import Part

# Gives consecutive frames of some particles.
Reader = Callable[[range, slice], NDArray[Any]]

_VALUES_AT_ONCE = 1 << 22


def read_joined(
    parts: Sequence[Part], counts: Sequence[int], name: str, rows: range, *rest: int | slice
) -> NDArray[Any]:
    """Consecutive rows of a dataset that goes on from one part to the next."""
    pieces = []
    first = 0
    for part, count in zip(parts, counts, strict=True):
        start, stop = max(rows.start - first, 0), min(rows.stop - first, count)
        if start < stop:
            pieces.append(part.read(name, slice(start, stop), *rest))
        first += count
    if not pieces:
        return parts[0].read(name, slice(0, 0), *rest)
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def checked_index(index: int, count: int, thing: str) -> int:
    if not -count <= index < count:
        raise IndexError(f"there is no {thing} {index}; there are {count}")
    return index % count


class Frames:
    """An array on the disk, indexed by frame, then particle, then axis. Only what is indexed is read.

    `frames[-1]` is the last frame, `frames[:, 7]` one particle's path, and `numpy.asarray(frames)` all of it. Iterating
    holds one frame at a time. A list of frames chooses independently of the other indices.
    """

    __module__ = "carom"

    def __init__(self, read: Reader, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._read = read
        self.shape = shape
        self.ndim = len(shape)
        self.dtype = np.dtype(dtype)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<carom.Frames {self.shape} of {self.dtype}>"

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[frame] for frame in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype=dtype)

    def __getitem__(self, key: Any) -> NDArray[Any]:
        which, *rest = self._spelled_out(key)
        particles = slice(None)
        if isinstance(rest[0], Integral):
            particle = checked_index(int(rest[0]), self.shape[1], "particle")
            particles, rest[0] = slice(particle, particle + 1), 0
        elif isinstance(rest[0], slice) and (rest[0].step or 1) > 0:
            particles, rest[0] = rest[0], slice(None)

        if isinstance(which, Integral):
            frame = checked_index(int(which), len(self), "frame")
            chosen: NDArray[Any] = self._read(range(frame, frame + 1), particles)[0][tuple(rest)]
            return chosen
        numbers = np.arange(len(self))[which]
        if numbers.ndim != 1:
            raise IndexError("choose frames by a number, a slice or a flat list")
        stretches = self._stretches(numbers, particles)
        return np.concatenate([self._read(frames, particles)[:, *rest] for frames in stretches or [range(0)]])

    def _spelled_out(self, key: Any) -> list[Any]:
        indices = list(key) if isinstance(key, tuple) else [key]
        if any(index is None for index in indices):
            raise IndexError("frames on the disk cannot gain an axis; read them first, as in frames[:][None]")
        indices = [index[()] if isinstance(index, np.ndarray) and index.ndim == 0 else index for index in indices]
        dots = next((place for place, index in enumerate(indices) if index is Ellipsis), len(indices))
        before, after = indices[:dots], indices[dots + 1 :]
        return [*before, *[slice(None)] * (self.ndim - len(before) - len(after)), *after]

    def _stretches(self, frames: NDArray[np.int64], particles: slice) -> list[range]:
        longest = max(_VALUES_AT_ONCE // max(len(range(self.shape[1])[particles]), 1), 1)
        return [
            range(start, min(start + longest, int(run[-1]) + 1))
            for run in np.split(frames, np.flatnonzero(np.diff(frames) != 1) + 1)
            if len(run) > 0
            for start in range(int(run[0]), int(run[-1]) + 1, longest)
        ]
