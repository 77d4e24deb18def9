"""One file of a result, which another process may be writing."""

import time
import weakref
from collections.abc import Callable
from pathlib import Path
from threading import RLock
from typing import Any, BinaryIO, Self, TypeVar

import h5py
import numpy as np
from numpy.typing import NDArray

from carom._errors import InputError

Found = TypeVar("Found")

_TRIES = 5


def text_of(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _close(opened: list[h5py.File], stream: BinaryIO) -> None:
    while opened:
        opened.pop().close()
    stream.close()


class Part:
    """Holds the file open, so that it stays readable when the run joins its segments or another replaces it.

    HDF5 gets a Python stream and not a path: so it takes no lock, and shares no cache with other readers.
    """

    def __init__(self, path: Path, complete: bool, rows: int, events: int, track: int) -> None:
        self.path = path.absolute()
        self.complete = complete
        # How many frames or members, events and track samples count.
        self.rows, self.events, self.track = rows, events, track
        self._stream = self.path.open("rb", buffering=0)
        self._opened: list[h5py.File] = []
        self._lock = RLock()
        self.close = weakref.finalize(self, _close, self._opened, self._stream)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.path, self.complete, self.rows, self.events, self.track)

    def look(self, read: Callable[[h5py.File], Found]) -> Found:
        """Calls `read` on the file, and again if it has met a flush halfway."""
        with self._lock:
            if self._stream.closed:
                raise InputError(f"{self.path} has been closed; load it again")
            tries_left = 1 if self.complete else _TRIES
            while True:
                try:
                    if not self._opened:
                        self._opened.append(h5py.File(self._stream, "r"))
                    return read(self._opened[0])
                except (OSError, KeyError, RuntimeError) as error:
                    while self._opened:
                        self._opened.pop().close()
                    if (tries_left := tries_left - 1) == 0:
                        raise InputError(f"{self.path} is damaged: {error}") from error
                    time.sleep(0.05)

    def has(self, name: str) -> bool:
        return self.look(lambda file: name in file)

    def names_in(self, group: str) -> list[str]:
        return self.look(lambda file: list(file[group]) if group in file else [])

    def attribute(self, name: str, key: str) -> Any:
        return self.look(lambda file: file[name].attrs[key])

    def read(self, name: str, *key: int | slice) -> NDArray[Any]:
        return self.look(lambda file: np.asarray(file[name][key]))

    def summary(self) -> str:
        """As JSON. Only a complete result has figures."""
        return text_of(self.read("parameters/summary").item()) if self.complete else "{}"
