"""Progress reports. The library only announces them; a caller decides whether to draw any."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Reporter = Callable[[str, float | None], AbstractContextManager[Advance]]

_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)
_compiling_notice: ContextVar[list[Callable[[], None]]] = ContextVar("compiling_notice")


def progress(stage: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce a stage: ``with progress("Counting", 10) as advance: advance(1)``."""
    reporter = _reporter.get()
    return reporter(stage, total) if reporter else nullcontext(lambda amount: None)


@contextmanager
def report_progress(reporter: Reporter) -> Iterator[None]:
    """Send the stages announced inside the block to ``reporter``."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)


def announce_compiling() -> None:
    """Say that a kernel is about to be compiled. Only the first such call is passed on."""
    if waiting := _compiling_notice.get(None):
        waiting.pop()()


@contextmanager
def report_compiling(say: Callable[[], None]) -> Iterator[None]:
    """Call ``say`` when the block first waits for the compiler, if it ever does."""
    token = _compiling_notice.set([say])
    try:
        yield
    finally:
        _compiling_notice.reset(token)
