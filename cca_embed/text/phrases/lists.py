"""The user's own list of phrases."""

import os
import re
import warnings
from collections.abc import Collection, Iterable
from pathlib import Path

from cca_embed.reading.files import is_url
from cca_embed.reading.notes import listing
from cca_embed.reading.tables import read_rows
from cca_embed.runtime.errors import InputError, InputWarning, log
from cca_embed.runtime.files import StrPath
from cca_embed.text.phrases.joiner import used_phrases
from cca_embed.text.preprocess import PreprocessSpec, get_preprocessor

PhraseList = StrPath | Iterable[str]
"""A file of phrases, or the phrases themselves."""

_COMMENT = re.compile(r"\A\s*#\s.*")
_NUMBER = re.compile(r"[\d.,%-]*")
# A bullet or number before the phrase, quotes and brackets around it, and a count after it.
_DECORATION = re.compile(r"""\A(?:[-*•]|\d+[.)])\s|\A[\s\["“]+|[\]"”]*(?:[,;][\d.]*)?\Z""")
_INNER_UNDERSCORE = re.compile(r"(?<=[^\s_])_(?=[^\s_])")


def read_phrase_list(
    phrase_list: PhraseList | None, preprocess: PreprocessSpec = "default"
) -> tuple[str, ...]:
    """The listed phrases as the corpus would spell them, sorted. Single words are left out.

    Examples
    --------
    >>> read_phrase_list(["Rule of Law", "self-determination", "human_rights", "peace"])
    ('human rights', 'rule of law', 'self determination')
    """
    if phrase_list is None:
        return ()
    path = phrase_list if isinstance(phrase_list, str | os.PathLike) else None
    entries = _strings(phrase_list) if path is None else _entries(path)
    words = get_preprocessor(preprocess).words
    spelled = {entry: words(_INNER_UNDERSCORE.sub(" ", entry)) for entry in entries}
    phrases = sorted({" ".join(words) for words in spelled.values() if len(words) > 1})
    if path and not phrases:
        raise InputError(
            f"{path} holds no phrase of two or more words. "
            "Give `phrase_list` a file with one on each line."
        )
    if single := [entry for entry, words in spelled.items() if len(words) == 1]:
        log.info("Single words in `phrase_list` need no joining: %s.", listing(single))
    return tuple(phrases)


def warn_of_absent(phrases: Collection[str], words: Iterable[str]) -> None:
    """Name the listed phrases whose tokens are not among a corpus's ``words``."""
    if absent := sorted(set(phrases).difference(used_phrases(phrases, words))):
        warnings.warn(
            f"Of the phrases in `phrase_list`, {len(absent):,} of {len(phrases):,} never occur in "
            f"the text, or only where another phrase takes their words: {listing(absent)}.",
            InputWarning,
            stacklevel=4,
        )


def _strings(phrases: object) -> list[str]:
    if not isinstance(phrases, Iterable):
        raise InputError(f"`phrase_list` must be a file or a list of strings, not {phrases!r}.")
    entries = [" ".join(map(str, p)) if isinstance(p, tuple | list) else p for p in phrases]
    strings = [entry for entry in entries if isinstance(entry, str)]
    if len(strings) < len(entries):
        odd = next(entry for entry in entries if not isinstance(entry, str))
        raise InputError(f"`phrase_list` must hold strings such as 'rule of law', not {odd!r}.")
    return strings


def _entries(path: StrPath) -> list[str]:
    """The first cell of text on each line, or all that a lone line lists."""
    name = os.fspath(path)
    if not is_url(name) and not Path(name).exists():
        raise InputError(
            f"{name!r} is not a file. Give `phrase_list` one with a phrase on each line, or in "
            "Python a list."
        )

    def fits(cells: list[str]) -> bool:
        """Never true of a line cut at its spaces. Outside CSV, a comma may be a phrase's own."""
        return ".csv" in name.lower() and len(cells) > 1 and any(" " in cell for cell in cells)

    rows = [
        [_DECORATION.sub("", cell) for cell in row.cells if not _NUMBER.fullmatch(cell)]
        for row in read_rows(path, fits=fits, comment=_COMMENT)
    ]
    if len(rows) == 1:
        return [_DECORATION.sub("", part) for cell in rows[0] for part in re.split("[,;]", cell)]
    return [row[0] for row in rows if row]
