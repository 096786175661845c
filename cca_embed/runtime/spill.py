"""Arrays that stay in memory while the budget allows and go to disk after that."""

import math
import mmap
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import locked_sibling
from cca_embed.runtime.memory import ledger_in_force, resident_limit

_OPEN_FILES = Path("/proc/self/fd")

Arrays = tuple[np.ndarray, ...]
ShapesAndTypes = list[tuple[tuple[int, ...], np.dtype]]


class Shelf:
    """Keeps the blocks of one object. Its file has no name, so it goes even with a killed run."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put(self, *arrays: np.ndarray) -> "Stored":
        """Store arrays that will be wanted together."""
        size = sum(array.nbytes for array in arrays)
        if ledger_in_force().resident + size <= resident_limit():
            return _in_memory(arrays)
        try:
            with self._lock:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(prefix="cca-embed-")  # noqa: SIM115
                    weakref.finalize(self, getattr(self._file, "raw", self._file).close)
                offset = self._file.seek(0, 2)
                for array in arrays:
                    self._file.write(np.ascontiguousarray(array).data)
                    self._file.write(bytes(_room(array.nbytes) - array.nbytes))
                self._file.flush()
        except OSError as error:
            raise InputError(
                f"Cannot spill to {tempfile.gettempdir()}: {error.strerror or error}. Free some "
                "space, point TMPDIR at a larger disk, or raise `memory`."
            ) from error
        return Stored((), self, offset, [(array.shape, array.dtype) for array in arrays])

    def _read(self, offset: int, layout: ShapesAndTypes) -> Arrays:
        """Views on a private mapping of the file, which ends when the last of them goes."""
        assert self._file is not None
        sizes = [_room(math.prod(shape) * dtype.itemsize) for shape, dtype in layout]
        at = offset % mmap.ALLOCATIONGRANULARITY
        view = mmap.mmap(
            self._file.fileno(), at + sum(sizes), access=mmap.ACCESS_COPY, offset=offset - at
        )
        starts = at + np.cumsum(sizes) - sizes
        return tuple(
            np.ndarray(shape, dtype, view, start)
            for (shape, dtype), start in zip(layout, starts, strict=True)
        )


def _room(size: int) -> int:
    """An array's bytes in the file: never none, and enough to keep the next one aligned."""
    return size // 64 * 64 + 64


class Stored:
    """A handle on arrays put on a :class:`Shelf`. It pickles as the arrays themselves."""

    def __init__(
        self,
        arrays: Arrays,
        shelf: Shelf | None = None,
        offset: int = 0,
        layout: ShapesAndTypes | None = None,
    ) -> None:
        self._arrays, self._shelf, self._offset, self._layout = arrays, shelf, offset, layout or []
        self._resident = 0

    def load(self) -> Arrays:
        """The arrays. They may be shared, so do not write to them."""
        if self._resident:  # perhaps since an earlier run, but they take this one's room too
            ledger_in_force().enter(self, self._resident)
        return self._shelf._read(self._offset, self._layout) if self._shelf else self._arrays

    def __reduce__(self) -> tuple[Callable[[Arrays], "Stored"], tuple[Arrays]]:
        return _in_memory, (self.load(),)


def _in_memory(arrays: Arrays) -> Stored:
    stored = Stored(arrays)
    stored._resident = sum(array.nbytes for array in arrays)
    ledger_in_force().enter(stored, stored._resident)
    return stored


@contextmanager
def scratch_path() -> Iterator[Path]:
    """An empty file for a library that opens files by name. It does not outlast a killed run.

    On Linux it is in no folder. Elsewhere the next run removes it.
    """
    if _OPEN_FILES.is_dir():
        with tempfile.TemporaryFile(prefix="cca-embed-") as file:
            yield _OPEN_FILES / str(file.fileno())
    else:
        with locked_sibling(Path(tempfile.gettempdir(), "cca-embed")) as named:
            yield Path(named.name)
