"""The text that a chapter is about: the embedded sample, or the reader's own."""

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

from cca_embed import datasets
from cca_embed.chapters.display import note
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.files import StrPath
from cca_embed.text import Tokens, tokenize

MIN_COUNT = 5
MIN_BENCHMARK_PAIRS = 30


class Corpus:
    """The text that a chapter is about. Get one from :func:`load_corpus`."""

    def __init__(self, lines: list[str], name: str, is_sample: bool) -> None:
        self.lines, self.name, self.is_sample = lines, name, is_sample

    @cached_property
    def tokens(self) -> Tokens:
        """The lines after the default preprocessing. Any model's ``fit`` takes them."""
        return tokenize(self.lines)

    @cached_property
    def frequencies(self) -> dict[str, int]:
        """Every word's count, most frequent first."""
        return dict(zip(self.tokens.words, self.tokens.frequencies.tolist(), strict=True))

    @cached_property
    def vocabulary(self) -> list[str]:
        """The words that reach the default minimum count, most frequent first."""
        return [word for word, count in self.frequencies.items() if count >= MIN_COUNT]

    @property
    def n_tokens(self) -> int:
        """The length of the text."""
        return self.tokens.n_tokens

    def pick(self, *wanted: str) -> list[str]:
        """The wanted words, with mid-frequency ones in place of those that the vocabulary lacks."""
        known = set(self.vocabulary)
        start = min(100, len(known) // 4)
        spare = (w for w in self.vocabulary[start:] + self.vocabulary[:start] if w not in wanted)
        return [word if word in known else next(spare) for word in wanted]

    def benchmarks_apply(self) -> bool:
        """Whether English benchmarks can score this text. If not, a note on the page says so."""
        if self.is_sample:
            return True
        known = set(self.vocabulary)
        rows = datasets.fetch("wordsim353").read_text(encoding="utf-8").lower().splitlines()
        covered = sum(known.issuperset(row.split("\t")[:2]) for row in rows)
        if covered < MIN_BENCHMARK_PAIRS:
            note(
                f"The benchmarks do not apply to {self.name}: its vocabulary covers {covered} of "
                "the word pairs in WordSim-353. They need English text, and enough of it."
            )
        return covered >= MIN_BENCHMARK_PAIRS


def load_corpus(source: StrPath | dict[str, Any] | None = None, *, min_words: int = 500) -> Corpus:
    """The embedded sample, or the reader's text if ``source`` names a file, folder or glob.

    ``source`` may also be a dict of arguments for ``tokenize``, such as
    ``{"source": "books/", "unit": "paragraph"}``.

    A text with fewer than ``min_words`` words in its vocabulary raises ``InputError``, which
    ``make book`` turns into a note above the sample's version of the chapter.
    """
    if not source:
        return Corpus(datasets.sample_corpus(), "the embedded sample", is_sample=True)

    options: dict[str, Any] = source if isinstance(source, dict) else {"source": source}
    tokens = tokenize(**options)
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # given just above
        as_written: dict[str, Any] = {
            **options,
            "preprocess": "none",
            "phrases": False,
            "phrase_list": None,
        }
        shown = tokens if tokens.phrases else tokenize(**as_written)
    lines = [" ".join(words) for words in shown.lines()]
    corpus = Corpus(lines, Path(options["source"]).name, is_sample=False)
    corpus.tokens = tokens
    if len(corpus.vocabulary) < min_words:
        raise InputError(
            f"{corpus.name} has {len(corpus.vocabulary):,} words that occur {MIN_COUNT} times or "
            f"more, and this chapter needs {min_words:,}. Give it more text."
        )
    return corpus
