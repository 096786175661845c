"""The memory budget."""

import ctypes
import math
import os
import re
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from cca_embed.runtime.errors import InputError

DEFAULT_SHARE = 0.7
INTERPRETER = 250 * 10**6  # Python, the compiled kernels and their buffers take this much.
PER_THREAD = 400 * 10**6  # Each thread needs this much budget, for the blocks that it works on.
_RESIDENT_FROM, _RESIDENT_SHARE = 10**9, 0.25
_MALLOC_SETTINGS = {-1: 2**27, -3: 2**25, -8: 1}  # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX
_CGROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


class Ledger:
    """The bytes of blocks in memory that one run has made or read, for as long as they live."""

    def __init__(self) -> None:
        self.resident = 0
        self._blocks: dict[int, weakref.ref[object]] = {}
        self._lock = threading.RLock()

    def enter(self, block: object, size: int) -> None:
        """Count a block, once."""
        key = id(block)

        def leave(reference: object) -> None:
            with self._lock:
                del self._blocks[key]
                self.resident -= size

        with self._lock:
            if key not in self._blocks:
                self._blocks[key] = weakref.ref(block, leave)
                self.resident += size


_budget: ContextVar[int | None] = ContextVar("budget", default=None)
_ledger: ContextVar[Ledger | None] = ContextVar("ledger", default=None)
_OUTSIDE_ANY_RUN = Ledger()


def parse_size(size: str | int) -> int:
    """Bytes in a size such as ``"2GB"``, ``"1.5g"`` or ``"512MiB"``. A bare number is bytes."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if match:
        number, prefix, binary = match.groups()
        unit = (1024 if binary else 1000) ** ("kmgt".index(prefix) + 1 if prefix else 0)
        if total := int(float(number) * unit):
            return total
    raise InputError(f"Cannot read {size!r} as a memory size. Write it like 2GB or 500MB.")


@cache
def machine_memory() -> int:
    """Bytes of memory that the machine has, or its container allows if that is less."""
    limits = []
    with suppress(AttributeError, OSError, ValueError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    if sys.platform == "win32":
        kibibytes = ctypes.c_ulonglong()
        if ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kibibytes)):
            limits.append(1024 * kibibytes.value)
    for path in _limit_files():
        with suppress(OSError, ValueError):
            limits.append(int(path.read_text()))
    return min(limits, default=8 * 10**9)


def _limit_files() -> Iterator[Path]:
    """Yield the memory limit files of this process's control group and of those above it.

    A container's limit is at the root. Slurm and systemd set theirs further down.
    """
    own: dict[str, str] = {}
    with suppress(OSError, ValueError):
        own = dict(line.split(":", 2)[1:] for line in _OWN_GROUPS.read_text().splitlines())
    for controller, name in (("", "memory.max"), ("memory", "memory.limit_in_bytes")):
        group = Path(own.get(controller, "").lstrip("/"))
        yield from (_CGROUPS / controller / folder / name for folder in (group, *group.parents))


def memory_budget() -> int:
    """The budget in force, in bytes."""
    return _budget.get() or int(DEFAULT_SHARE * machine_memory())


def resident_limit() -> float:
    """The bytes of tokens and sparse blocks that may stay in memory. The rest goes to disk."""
    return _RESIDENT_SHARE * (memory_budget() - _RESIDENT_FROM)


def smallest_budget(dense_bytes: int) -> float:
    """The budget that leaves room for this much dense data beside the resident blocks."""
    needed = INTERPRETER + dense_bytes
    return needed + max(0, needed - _RESIDENT_FROM) * _RESIDENT_SHARE / (1 - _RESIDENT_SHARE)


def check_budget(dense_bytes: int, subject: str, remedy: str) -> float:
    """Refuse a budget with no room for this much dense data. Returns the bytes left over."""
    needed, budget = smallest_budget(dense_bytes), memory_budget()
    if needed > budget:
        raise InputError(
            f'{subject} need `memory="{math.ceil(needed / 1e7) * 10}MB"`, '
            f"not {budget / 1e6:.0f}MB. Raise it, or {remedy}."
        )
    return budget - max(0, resident_limit()) - INTERPRETER - dense_bytes


def reuse_freed() -> None:
    """Have glibc keep freed blocks, in one heap for all threads, until :func:`release_freed`.

    Otherwise most arrays of a few megabytes get new pages, which takes longer than filling them.
    This holds for the whole process, so only the command line asks for it.
    """
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        for parameter, value in _MALLOC_SETTINGS.items():
            libc.mallopt(parameter, value)


def release_freed() -> None:
    """Return freed memory to the system. glibc would keep it, in pieces too small to reuse."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def ledger_in_force() -> Ledger:
    """The account of resident blocks that :func:`resident_limit` is held against."""
    return _ledger.get() or _OUTSIDE_ANY_RUN


@contextmanager
def use_memory(size: str | int | None, ledger: Ledger | None = None) -> Iterator[None]:
    """Run a block under a budget. ``None`` keeps the one in force.

    The outermost such block opens a ledger, which those inside it share.
    """
    budget = _budget.set(memory_budget() if size is None else parse_size(size))
    account = _ledger.set(ledger or _ledger.get() or Ledger())
    try:
        yield
    finally:
        _ledger.reset(account)
        _budget.reset(budget)
