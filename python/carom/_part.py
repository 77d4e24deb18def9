"""One file of a result, which another process may be writing."""

import io
import os
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from threading import RLock
from typing import Any, Self, TypeVar

import h5py
import numpy as np
from numpy.typing import NDArray

from carom._errors import InputError

Found = TypeVar("Found")

_TRIES = 5


def text_of(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


class _Stream(io.RawIOBase):
    """Keeps its place by itself. The system's would be shared with every process that is forked from this one."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        self._place = 0

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        end = os.fstat(self._file.fileno()).st_size if whence == os.SEEK_END else 0
        self._place = offset + (self._place if whence == os.SEEK_CUR else end)
        return self._place

    def readinto(self, buffer: Any) -> int:
        unfilled = memoryview(buffer).cast("B")
        start = self._place
        # One call reads at most 2 GB.
        while unfilled and (count := os.preadv(self._file.fileno(), [unfilled], self._place)):
            unfilled = unfilled[count:]
            self._place += count
        return self._place - start


def _close(opened: list[h5py.File], stream: _Stream) -> None:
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
        self._stream = _Stream(self.path)
        self._opened: list[h5py.File] = []
        self._lock = RLock()
        self.close = weakref.finalize(self, _close, self._opened, self._stream)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...], str]:
        return type(self), (self.path, self.complete, self.rows, self.events, self.track), self.config()

    def __setstate__(self, config: str) -> None:
        if config != self.config():
            raise InputError(f"{self.path} has been replaced since its run was pickled; load it again")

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

    def config(self) -> str:
        return text_of(self.attribute("parameters", "config"))

    def summary(self) -> str:
        """As JSON. Only a complete result has figures."""
        return text_of(self.read("parameters/summary").item()) if self.complete else "{}"
