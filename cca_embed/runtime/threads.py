"""Threads whose number never changes a result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cca_embed.runtime.errors import InputError
from cca_embed.runtime.memory import PER_THREAD, memory_budget, use_memory

if TYPE_CHECKING:
    from threadpoolctl import LibController

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def available_cores() -> int:
    """The cores that this process may use, within its affinity mask and container quota.

    ``joblib.cpu_count`` gives the same, but importing it would slow every command's start.
    """
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores, -(-int(quota) // int(period))))
    except (OSError, ValueError):
        return cores


def thread_count() -> int:
    """The number of threads in force, which a small memory budget lowers."""
    return max(1, min(_threads.get() or available_cores(), memory_budget() // PER_THREAD))


class _SerialBlas:
    """BLAS has one setting for the process, so only the last thread to leave restores it."""

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0
        self._before: dict[str, tuple[LibController, int]] = {}

    @contextmanager
    def held(self) -> Iterator[None]:
        from threadpoolctl import ThreadpoolController

        # Each holder looks again, because SciPy brings a BLAS of its own whenever it is imported.
        libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        with self._lock:
            self._holders += 1
            for library in libraries:
                self._before.setdefault(library.filepath, (library, library.num_threads))
                _set_threads(library, 1)
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                while self._before and not self._holders:
                    _set_threads(*self._before.popitem()[1])


def _set_threads(library: "LibController", threads: int) -> None:
    # Newer threadpoolctl heeds only the thread that set OpenBLAS first, until that is cleared.
    clear = getattr(library, "clear_controlling_thread", lambda force: None)
    clear(force=True)
    library.set_num_threads(threads)
    clear(force=True)


_serial_blas = _SerialBlas()


@contextmanager
def use_threads(n_jobs: int | None) -> Iterator[None]:
    """Run a block on ``n_jobs`` threads, with BLAS held to one thread inside each.

    ``None`` keeps the number in force, which starts as every core. As in scikit-learn, -1 means
    every core and -2 all but one; 0 also means every core. More threads than cores gain nothing,
    so large values are capped.
    """
    if n_jobs is not None:
        if not isinstance(n_jobs, Integral):
            raise InputError(f"`n_jobs` must be a whole number, not {n_jobs!r}.")
        cores = available_cores()
        n_jobs = min(n_jobs, 4 * cores) if n_jobs > 0 else max(1, cores + min(0, n_jobs + 1))
    token = _threads.set(n_jobs or _threads.get())
    try:
        with _serial_blas.held():
            yield
    finally:
        _threads.reset(token)


@contextmanager
def use_limits(n_jobs: int | None, memory: str | int | None) -> Iterator[None]:
    """Run a block on ``n_jobs`` threads and within a budget. ``None`` keeps the limit in force."""
    with use_threads(n_jobs), use_memory(memory):
        yield


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like ``map``, on the threads in force: in order, and only a few items ahead."""
    threads = thread_count()
    if threads == 1:
        yield from map(function, items)
        return

    def run(item: Item) -> Result:
        _threads.set(1)  # work started inside a task stays on that task's thread
        return function(item)

    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, run, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def parallel_for(function: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Call ``function`` on every item for its effect, in any order.

    The caller works too, and each thread takes its next item itself. So short tasks do not wait
    for a sleeping thread to hand them out.
    """
    left = deque(items)
    helpers = min(thread_count(), len(left)) - 1

    def work() -> None:
        _threads.set(1)
        try:
            while True:
                try:
                    item = left.popleft()
                except IndexError:
                    return
                function(item)
        finally:
            left.clear()  # after an error, the others stop too

    if helpers < 1:
        deque(map(function, left), maxlen=0)
        return
    with ThreadPoolExecutor(helpers) as pool:
        others = [pool.submit(copy_context().run, work) for _ in range(helpers)]
        copy_context().run(work)
        for other in others:
            other.result()


def slices(length: int, step: int) -> list[slice]:
    """Cut ``range(length)`` into consecutive slices of ``step``."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
