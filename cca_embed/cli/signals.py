"""Ctrl-C and a polite kill unwind the command, so that it removes its temporary files."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

_RETRY_SECONDS = 0.02


@contextmanager
def unwind_on_signals() -> Iterator[None]:
    """Make a signal end the block in ``KeyboardInterrupt`` or ``SystemExit``, wherever it lands.

    An extension that is being imported turns those into errors of its own, and a callback from
    the compiler or the garbage collector prints them and carries on.
    """
    received: list[int] = []

    def stop(number: int, frame: FrameType | None = None) -> None:
        received.append(number)
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    def retry(lost: "sys.UnraisableHookArgs") -> None:
        if not (received and lost.exc_type in (KeyboardInterrupt, SystemExit)):
            return usual_hook(lost)
        timer = threading.Timer(_RETRY_SECONDS, signal.raise_signal, received[:1])
        restore.callback(timer.cancel)
        return timer.start()

    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                number = getattr(signal, name, None)
                usual = (signal.SIG_DFL, signal.default_int_handler)  # nohup must keep its effect.
                if number and signal.getsignal(number) in usual:
                    restore.callback(signal.signal, number, signal.signal(number, stop))
            usual_hook, sys.unraisablehook = sys.unraisablehook, retry
            restore.callback(setattr, sys, "unraisablehook", usual_hook)
        try:
            yield
        except Exception:
            if received:
                stop(received[0])
            raise
