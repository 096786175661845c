"""Running the package's functions on Dask's workers.

A worker gets few, large tasks, and spreads each over its own threads. What tasks return is made of
plain lists and arrays, which Dask can weigh, send without copying and spill to disk.
"""

import threading
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_limits

if TYPE_CHECKING:
    from distributed import Client, Future

_ATTEMPTS = 4
_one_at_a_time = threading.Lock()  # a task uses all of its worker's threads and memory


def workers_of(client: "Client") -> list[str]:
    """The addresses of the cluster's workers, in a fixed order."""
    return sorted(client.nthreads())


def submit(
    client: "Client", function: Callable[..., Any], *arguments: object, on: str | None = None
) -> "Future":
    """Start ``function(*arguments)`` beside its largest argument, or else ``on`` a live worker."""
    placement = {"workers": [on], "allow_other_workers": True} if on else {}
    return client.submit(_Task(function), *arguments, pure=False, **placement)


def share(client: "Client", value: object) -> "Future":
    """A future for a value that many tasks need. The workers fetch it from one another.

    The scheduler keeps the value, so, unlike scattered data, it outlives any worker.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_Constant(value), pure=False)


def with_scattered(client: "Client", array: np.ndarray, work: Callable[["Future"], Any]) -> Any:
    """``work(future)`` for a large array that is needed once.

    It goes to one worker, and the others fetch it from any that have it. That is cheaper than
    :func:`share`, but Dask cannot rebuild scattered data, so the array is sent again if it is lost
    with a worker. Dask's own broadcast would wait for ever if a worker died meanwhile.
    """
    for _ in range(_ATTEMPTS - 1):
        with suppress(CancelledError, OSError):
            return work(client.scatter(array, hash=False))
    return work(client.scatter(array, hash=False))


def wait_for(stage: str, futures: Sequence["Future"]) -> None:
    """Wait with a progress bar until the futures have finished, and raise the first error."""
    from distributed import as_completed

    with progress(stage, len(futures)) as advance:
        for future in as_completed(futures, loop=futures[0].client.loop):
            if future.status != "finished":
                future.result()
            advance(1)


def writable(array: np.ndarray) -> np.ndarray:
    """Arrays can arrive read-only or unaligned, for which numba would compile everything again."""
    return np.require(array, requirements=["C", "W", "A"])


class _Task:
    """A function that runs within the threads and the memory of the worker that calls it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.__name__ = function, getattr(function, "__name__", "task").strip("_")

    def __call__(self, *arguments: object) -> Any:
        from distributed import get_worker

        worker = get_worker()
        with _one_at_a_time, use_limits(worker.state.nthreads, worker.memory_manager.memory_limit):
            return self.function(*arguments)


class _Constant:
    """Hides a value from Dask, which would search a long list for tasks."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __call__(self) -> object:
        return self.value
