"""A reader's text and the options for reading it, as a chapter's ``corpus`` parameter."""

import argparse
import shlex
import sys
import warnings
from pathlib import Path
from typing import NoReturn

from book.tools import BookError

OwnText = dict[str, object]
"""Arguments for ``tokenize``. Paths are absolute, as kernels start in another folder."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BookError(f"Cannot read the options: {message}.\n{self.format_usage()}".rstrip())


def describe(path: str | None, flags: str) -> OwnText | None:
    """From a path and the reading flags of ``cca-embed train``, in one string."""
    parser = _Parser("OPTIONS", argument_default=argparse.SUPPRESS, add_help=False)
    for flag in ("--unit", "--text-field", "--encoding", "--name-fields"):
        parser.add_argument(flag)
    parser.add_argument("--where", action="append", metavar="CONDITION")
    parser.add_argument("--dedupe", action="store_true")
    parser.add_argument("--keep-repeats", action="store_true")
    parser.add_argument("--metadata", type=_absolute, metavar="TABLE")
    parser.add_argument("--phrases", action="store_true")
    parser.add_argument("--phrase-list", type=_absolute, metavar="FILE")
    try:
        options = vars(parser.parse_args(shlex.split(flags)))
    except ValueError as error:
        parser.error(str(error).lower())
    if options and not path:
        raise BookError("Those options are for reading your own text. Name it too, as CORPUS.")
    return {"source": _absolute(path), **options} if path else None


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def check_readable(corpus: OwnText) -> None:
    """Refuse an unreadable corpus, and warn of a doubtful one, before any chapter starts."""
    from cca_embed.cli.app import app
    from cca_embed.cli.flags import as_flags
    from cca_embed.runtime.errors import InputError, InputWarning
    from cca_embed.text import tokenize

    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        try:
            tokenize(**corpus)  # type: ignore[arg-type]
        except InputError as error:
            raise BookError(_with_hint(str(error), as_flags(str(error), app))) from None
    for message in (str(warning.message) for warning in caught):
        print(f"warning: {_with_hint(message, as_flags(message, app))}", file=sys.stderr)


def _with_hint(message: str, reworded: str) -> str:
    return message if reworded == message else f'{reworded} With make, flags go in OPTIONS="...".'
