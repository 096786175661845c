"""The two corpora of the book: the embedded sample and the full-size study corpus."""

import bz2
import hashlib
import html
import re
import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

from cca_embed.datasets import wikitext
from cca_embed.datasets.downloads import fetch, is_offline
from cca_embed.runtime.errors import InputError, InputWarning, log

STUDY_PARTS = ("reuters", "abc", "brown", "state_union", "movie_reviews")
STUDY_SHA256 = "d78b6a8b6088da7e85c43b410128f35abac68c94e8f7bbab10bb74b059cb92f0"


def sample_corpus() -> list[str]:
    """About half a million tokens of English that need no download, one paragraph a line.

    They are the Wikipedia excerpt (CC BY-SA, Wikipedia's contributors) and the Lee news corpus
    (Lee, Pincombe and Welsh 2005) that gensim installs. The lines are cased and untokenised.
    """
    return list(_sample())


@cache
def _sample() -> tuple[str, ...]:
    dump = bz2.decompress(fetch("wikipedia-excerpt").read_bytes())
    wiki = [line for article in wikitext.articles(dump) for line in wikitext.paragraphs(article)]
    return (*wiki, *_tidy(fetch("lee-news").read_text("utf-8").splitlines()))


def study_corpus() -> list[str]:
    """NLTK's reuters, abc, brown, state_union and movie_reviews, as untokenised lines.

    A line is a paragraph, or a sentence where the source has no paragraphs. A corpus that is not
    under ``NLTK_DATA`` or in NLTK's usual folders is downloaded by NLTK.

    Raises
    ------
    InputError
        If a corpus is missing and cannot be downloaded.
    """
    lines = []
    for name in STUDY_PARTS:
        reader = nltk_corpus(name)
        for file in sorted(reader.fileids()):
            lines += _tidy(_split(name, reader.raw(file)))
    if fingerprint(lines) != STUDY_SHA256:
        warnings.warn(
            "These NLTK corpora differ from those of the recorded study, so scores may differ too.",
            InputWarning,
            stacklevel=2,
        )
    return lines


def fingerprint(lines: Iterable[str]) -> str:
    """Return the SHA-256 of the lines, joined by newlines, in UTF-8."""
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _split(name: str, text: str) -> list[str]:
    if name == "reuters":  # hard-wrapped: a deeper indent starts a paragraph
        title, _, body = html.unescape(text).partition("\n")
        return [title, *re.split(r"\n {4,}", body)]
    if name == "brown":  # word/tag
        text = re.sub(r"/[^\s/]+(?!\S)", "", text)
    return text.split("\n")


def _tidy(lines: Iterable[str]) -> list[str]:
    return [" ".join(words) for line in lines if (words := line.split())]


def nltk_corpus(name: str) -> Any:
    """NLTK's reader of a corpus, which is downloaded if it is missing."""
    import nltk

    reader = getattr(nltk.corpus, name)
    try:
        reader.ensure_loaded()
    except LookupError:
        if not is_offline():
            log.info("Downloading NLTK's %s corpus.", name)
        if is_offline() or not nltk.download(name, quiet=True):
            wanted = " ".join(STUDY_PARTS) if name in STUDY_PARTS else name
            raise InputError(
                f"NLTK's {name} corpus is missing and could not be downloaded. Run "
                f"'python -m nltk.downloader {wanted}' where there is a "
                "connection, and set NLTK_DATA to the folder that it fills."
            ) from None
    return reader
