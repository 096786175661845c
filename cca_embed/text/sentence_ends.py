"""Sentence boundaries, decided by the two pieces of text on either side of a space."""

import re
from functools import cache

from cca_embed.text.english import ABBREVIATIONS
from cca_embed.text.steps import normalize

MAY_START, MAY_END, MUST_END = 1, 2, 4

_OPENERS = "\"'`“‘«„([{¿¡"
_CLOSERS = "\"'”’»)]}"
_STOPS = ".!?…।؟。！？"
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)*[^\W\d_]")


def boundary_flags(piece: str) -> int:
    """What a run of text without white space says about the boundaries on either side of it.

    A sentence ends after a piece that ``MUST_END`` (a stop that stands alone, as in text that is
    already tokenised), and between one that ``MAY_END`` and one that ``MAY_START``.
    """
    piece = normalize(piece)
    first = piece.lstrip(_OPENERS)[:1]
    flags = MAY_START if first.isalnum() and not first.islower() else 0
    body = piece.rstrip(_CLOSERS)
    stem = body.rstrip(_STOPS)
    if stem == body:
        return flags
    if not stem:
        return flags | (MUST_END if len(body) == 1 else MAY_END)
    word = stem.lstrip(_OPENERS)
    abbreviated = word.lower() in ABBREVIATIONS or word == "No" or _INITIALS.fullmatch(word)
    return flags if abbreviated and body == f"{stem}." else flags | MAY_END


def split_sentences(text: str) -> list[str]:
    """Split text into sentences by rule. A line end always ends one.

    A sentence ends at a stop if the next word starts with a capital, a digit or a letter of a
    script without case, or if the stop stands between spaces. Initials and common English
    abbreviations never end one.

    Examples
    --------
    >>> split_sentences("Dr. Ruan wrote it, i.e. in 2022. Was it long? Yes.")
    ['Dr. Ruan wrote it, i.e. in 2022.', 'Was it long?', 'Yes.']
    """
    sentences: list[list[str]] = []
    flags_of = cache(boundary_flags)
    for line in re.split("[\r\n]", text):
        before = MUST_END
        for piece in line.split():
            flags = flags_of(piece)
            if before & MUST_END or (before & MAY_END and flags & MAY_START):
                sentences.append([])
            sentences[-1].append(piece)
            before = flags
    return [" ".join(sentence) for sentence in sentences]
