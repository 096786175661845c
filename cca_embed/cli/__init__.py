"""The ``cca-embed`` command: argument parsing and printing only."""

import atexit
import gc
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    try:
        if arguments is None:  # This is the installed command, and no program that calls it.
            _collect_less()
            from cca_embed.runtime.memory import reuse_freed

            reuse_freed()
        from cca_embed.cli.app import app
        from cca_embed.cli.run import run

        return run(app, arguments)
    except KeyboardInterrupt:  # This came before the run had set its own handlers.
        return 130


def _collect_less() -> None:
    """Importing numba makes many lasting objects. Searching them for cycles, again and again and
    once more at exit, is a fifth of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
