"""The one way in which kernels are compiled."""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from numbers import Number
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

from cca_embed.runtime.progress import announce_compiling

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function | None = None, *, allocates: bool = True, **options: Any) -> Any:
    """Compile with numba: free of the GIL, and cached on disk. Use as ``@kernel`` or with options.

    Kernels are serial. :func:`cca_embed.runtime.threads.parallel_map` runs them side by side on
    pieces that the data alone determines, which is why results ignore the thread count.

    Pass ``allocates=False`` for a kernel that neither creates nor returns an array. It needs no
    reference counting, so it compiles in about half the time and loads sooner.
    """
    if function is None:
        return lambda later: kernel(later, allocates=allocates, **options)
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | options
    options |= {} if allocates else {"_nrt": False}
    function.__qualname__ += f"_{_fingerprint(function, options)}"  # names the cache's files
    compiled = numba.njit(**options)(function)
    # numba falls back to the user's cache folder when the install is read-only.
    with suppress(RuntimeError):  # no writable folder at all
        compiled._cache = (_OptionalCache if allocates else _QuickCache)(function)
    return compiled


class _OptionalCache(FunctionCache):
    """A cache only saves time, so a full disk or a damaged file must cost no more than that."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            found = self._find(signature, context)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._forget()
            found = None
        if found is None:
            announce_compiling()
        return found

    def _find(self, signature: object, context: object) -> object:
        return super().load_overload(signature, context)

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._forget()  # the index is written first, and may now name an older kernel's file

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


class _QuickCache(_OptionalCache):
    """A kernel that allocates nothing runs without numba's libraries, which are slow to load.

    Skipping them saves about 0.4 s in every run, which is why numba's private class is extended.
    """

    def _find(self, signature: object, context: object) -> object:
        return self._load_overload(signature, context)


def _fingerprint(function: Callable[..., Any], options: dict[str, Any]) -> str:
    """A digest of what is compiled into a kernel from outside its file.

    numba's cache watches only that file, and outlives an upgrade. It would go on running an old
    constant or intrinsic. Import those by name, so that they are seen here.
    """
    digest = hashlib.sha256(repr(options).encode())
    for name, value in sorted(function.__globals__.items()):
        if name.isupper() and isinstance(value, Number):
            digest.update(f"{name}={value};".encode())
        elif type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__"):
            digest.update(_file_of(value.__wrapped__))
    return digest.hexdigest()[:8]


def _file_of(function: Callable[..., Any]) -> bytes:
    path = Path(inspect.getfile(function))
    return path.read_bytes() if path.is_file() else b""
