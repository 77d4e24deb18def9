"""The datasets of a group as xarray's variables, which read when they are used."""

import math
from typing import Any

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from carom._part import Part, text_of


class _StoredArray(BackendArray):
    """If `members` is given, they lie along the first axes, and those that the part has not committed are missing."""

    def __init__(self, part: Part, dataset: h5py.Dataset, shape: tuple[int, ...], members: tuple[int, ...] | None):
        self.part, self.name, self.shape = part, dataset.name, shape
        self.members = members if members is not None and part.rows < math.prod(members) else None
        self.dtype = np.dtype(object) if dataset.dtype.kind == "S" else dataset.dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._read)

    def _read(self, key: tuple[int | slice, ...]) -> NDArray[Any]:
        # A list that grows may be longer on the disk than it is here.
        chosen = [range(length)[index] for length, index in zip(self.shape, key, strict=True)]
        values = self.part.read(
            self.name, *(one if isinstance(one, int) else slice(one.start, one.stop, one.step) for one in chosen)
        )
        if values.dtype.kind == "S":
            return np.asarray(np.frompyfunc(text_of, 1, 1)(values), dtype=object)
        if self.members is not None:
            number = np.zeros((), dtype=np.int64)
            for length, one in zip(self.members, chosen, strict=False):
                number = np.add.outer(number * length, np.asarray(one, dtype=np.int64))
            values[number >= self.part.rows] = {"f": np.nan, "u": 0}.get(values.dtype.kind, -1)
        return values


def axes_of(dataset: h5py.Dataset) -> tuple[str, ...]:
    scales = [dataset] if dataset.is_scale else [axis[0] for axis in dataset.dims]
    return tuple(text_of(scale.attrs["NAME"]) for scale in scales)


def labels_of(attributes: Any) -> dict[int, str]:
    """What each number stands for, in a dataset or variable of labels."""
    return dict(zip(map(int, attributes["flag_values"]), text_of(attributes["flag_meanings"]).split(), strict=True))


def read_group(
    part: Part, group: str, *, rows: int | None = None, members: tuple[int, ...] | None = None
) -> dict[str, xr.Variable]:
    """`rows` is how many count, of a list that grows. `members` is their shape, if every dataset begins with that."""

    def variable_of(dataset: h5py.Dataset) -> xr.Variable:
        shape = dataset.shape if rows is None else (rows,)
        stored = _StoredArray(part, dataset, shape, None if dataset.is_scale else members)
        flags = {key: dataset.attrs[key] for key in ("flag_values", "flag_meanings") if key in dataset.attrs}
        lazy: Any = indexing.LazilyIndexedArray(stored)
        # These let a variable be changed in memory, and keep it there once it has been read whole.
        lazy = indexing.MemoryCachedArray(indexing.CopyOnWriteArray(lazy))  # type: ignore[no-untyped-call]
        return xr.Variable(axes_of(dataset), lazy, flags)

    def read(file: h5py.File) -> dict[str, xr.Variable]:
        entries = file[group].items() if group in file else []
        return {name: variable_of(entry) for name, entry in entries if isinstance(entry, h5py.Dataset)}

    return part.look(read)
