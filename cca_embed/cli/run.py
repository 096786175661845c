"""What surrounds every command: messages, progress bars, signals and the exit status."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import typer

from cca_embed.cli.console import tell
from cca_embed.cli.flags import as_flags
from cca_embed.cli.signals import unwind_on_signals
from cca_embed.runtime.errors import InputError, InputWarning, log
from cca_embed.runtime.progress import report_progress

INTERRUPTED, BROKEN_PIPE = 130, 141  # A shell reports these for SIGINT and SIGPIPE.


def run(app: typer.Typer, arguments: Sequence[str] | None) -> int:
    """Run a command. Whatever the user can fix ends in a short message, with no traceback."""

    def say(message: str) -> None:
        tell(as_flags(message, app))

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with unwind_on_signals(), _messages_on_stderr(say), _bars_on_a_terminal():
            status = app(arguments, prog_name="cca-embed", standalone_mode=False) or 0
            print(end="", flush=True)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else 1
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "cca-embed")
        tell(f"Error: {error.format_message()}\nRun '{command} --help' for its usage.")
        status = error.exit_code
    except BrokenPipeError:
        status = BROKEN_PIPE
    except (InputError, MemoryError, OSError) as error:
        say(f"Error: {_explain(error)}")
        status = 1
    if status == INTERRUPTED:
        tell("Interrupted.")
    _settle_stdout()
    return status


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory. Free some, or train with a lower --memory, --max-vocab or --dim."
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror or error}{place}. Check the path, its permissions and free space."
    return str(error)


def _settle_stdout() -> None:
    """Drop output that has nowhere to go, or Python would complain about it as it exits."""
    try:
        print(end="", flush=True)
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Notes(logging.Handler):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self.say = say

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        self.say(prefix + record.getMessage())


@contextmanager
def _messages_on_stderr(say: Callable[[str], None]) -> Iterator[None]:
    handler, level, propagate = _Notes(say), log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", InputWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate


@contextmanager
def _bars_on_a_terminal() -> Iterator[None]:
    if sys.stderr is None or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    from cca_embed.cli.bars import Bars

    bars = Bars()
    try:
        with report_progress(bars.stage):
            yield
    finally:
        bars.close()
