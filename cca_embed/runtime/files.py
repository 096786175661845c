"""Writes that either finish or leave the old file as it was."""

import glob
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cca_embed.runtime.errors import InputError

StrPath = str | os.PathLike[str]
_UNLOCKED_SECONDS = 0.2  # A live writer's file is unlocked for less than this, at either end.


class _Batch(NamedTuple):
    """The temporary files of one :func:`write_together` block, each with its target."""

    cleanup: ExitStack
    finished: list[tuple[BinaryIO, Path]]


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


def check_writable(path: StrPath) -> None:
    """Refuse a target that cannot be written, so that no long work is wasted on it."""
    target = Path(path).resolve()
    folder = target.parent
    if not folder.is_dir():
        raise InputError(f"Cannot write {path}: the folder {folder} does not exist. Create it.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    # The mode is read as well because os.access lets the superuser past a read-only mark.
    # Windows marks Documents and Downloads so, and ignores the mark on any folder.
    for place in (target,) if sys.platform == "win32" else (folder, target):
        if place.exists() and not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
            raise InputError(
                f"Cannot write {path}: {place} is read-only. Change that or choose another path."
            )
    try:
        probe = _sibling(target)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise _write_error(path, error) from error


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of ``path`` once the block has ended well."""
    check_writable(path)
    target = Path(path).resolve()
    with write_together() as batch:
        try:
            file = batch.cleanup.enter_context(locked_sibling(target))
            yield file
            file.flush()
            os.fsync(file.fileno())
        except OSError as error:
            raise _write_error(path, error) from error
        batch.finished.append((file, target))


@contextmanager
def write_together() -> Iterator[_Batch]:
    """Hold back every :func:`atomic_write` in the block, so that all files change or none does."""
    if (outer := _batch.get()) is not None:
        yield outer
        return
    with ExitStack() as cleanup:
        batch = _Batch(cleanup, [])
        cleanup.callback(_batch.reset, _batch.set(batch))
        yield batch
        _move_into_place(batch.finished, cleanup)


def _move_into_place(finished: list[tuple[BinaryIO, Path]], cleanup: ExitStack) -> None:
    """Rename each temporary file to its target. If one rename fails, undo the earlier ones."""
    with ExitStack() as undo:
        for number, (file, target) in enumerate(finished, 1):
            try:
                os.utime(file.name)  # A file that is old and unlocked counts as abandoned.
                file.close()  # Windows cannot rename an open file.
                if not target.exists():
                    undo.callback(target.unlink, missing_ok=True)
                else:
                    shutil.copymode(target, file.name)
                    if number < len(finished):
                        backup = target.replace(_sibling(target).with_suffix(".old"))
                        undo.callback(backup.replace, target)
                        cleanup.callback(backup.unlink, missing_ok=True)
                Path(file.name).replace(target)
            except OSError as error:
                raise _write_error(target, error) from error
        undo.pop_all()


def mark(command: str) -> str:
    """The text by which a command recognises a figure or a page that it wrote earlier."""
    return f"Made by cca-embed {command}."


@contextmanager
def locked_sibling(target: Path) -> Iterator[BinaryIO]:
    """A temporary file beside ``target``. Those that killed runs left there are removed first."""
    _clear_abandoned(target)
    temporary = _sibling(target)
    try:
        file = temporary.open("xb")
        with suppress(OSError):  # Some network drives have no locks.
            _lock(file)
        try:
            yield file
        finally:
            with suppress(OSError):  # On a full disk, closing would repeat the writer's error.
                file.close()
    finally:
        temporary.unlink(missing_ok=True)


def _sibling(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.partial")


def _clear_abandoned(target: Path) -> None:
    """Remove the temporary files of ``target`` that no living writer has locked."""
    for sibling in target.parent.glob(f".{glob.escape(target.name[:40])}.{'[0-9a-f]' * 8}.partial"):
        with suppress(OSError):
            with sibling.open("rb+") as file:
                _lock(file)
            if time.time() - sibling.stat().st_mtime > _UNLOCKED_SECONDS:
                sibling.unlink()


def _lock(file: BinaryIO) -> None:
    """Hold the file until it is closed or the process dies. On Windows, being open does that."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _write_error(path: StrPath, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Free some space or choose another path."
    )
