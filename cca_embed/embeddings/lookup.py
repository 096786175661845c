"""From what a user types to a row of the vocabulary."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.text.phrases import Joiner
from cca_embed.text.preprocess import Preprocessor, get_preprocessor

LONGEST_SHOWN = 60

_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SEPARATOR = re.compile(r"[\s_]+")
# /c/en/river, ENTITY/River, en:river; river_NOUN, river|NOUN, river/NN; river-n, river.n.01
_TAG = re.compile(r"^(/c/[\w-]+/|/?[A-Za-z]+[/:])|([_|/][A-Z]{1,11}|[-_/.#][nvajr]([.#]\d+)?)$")


class UnknownWordError(InputError, KeyError):
    """A word has no vector. It is a ``KeyError`` too, as a failed look-up should be."""

    __str__ = InputError.__str__  # KeyError would put the message in quotes


class UnseenWordWarning(InputWarning):
    """A result rests on a vector made up from the spelling of a word outside the vocabulary."""

    @classmethod
    def about(cls, words: list[str]) -> "UnseenWordWarning":
        """The warning that names these words, or the first of them."""
        words = list(dict.fromkeys(words))
        named = ", ".join(map(quoted, words[:5]))
        if len(words) > 5:
            named += f" and {len(words) - 5:,} more"
        return cls(
            f"Not in the vocabulary: {named}. Such a word's vector is made up from its spelling, "
            "and says nothing about its use in the corpus. `strict()` gives a view that makes none."
        )


def shortened(word: str) -> str:
    """A word for a table or a message, cut if it is long."""
    return word if len(word) <= LONGEST_SHOWN else f"{word[:LONGEST_SHOWN]}..."


def quoted(word: str) -> str:
    """A word as a message names it: in quotes, with control codes escaped, cut if it is long."""
    return repr(shortened(word))


class Lookup:
    """The vocabulary, its preprocessing and its phrases. Nothing is built before the first query.

    ``preprocess`` is ``None`` if it is unknown, as for another tool's file.
    """

    def __init__(
        self, words: list[str], preprocess: str | list[str] | None, phrases: Sequence[str] = ()
    ) -> None:
        self.words, self.preprocess, self.phrases = words, preprocess, phrases

    @cached_property
    def rows(self) -> dict[str, int]:
        """The first row of each word, in the order of the rows."""
        rows = dict(zip(self.words, range(len(self.words)), strict=True))
        if len(rows) < len(self.words):
            rows.update(zip(reversed(self.words), reversed(range(len(self.words))), strict=True))
        return rows

    @cached_property
    def join(self) -> Callable[[list[str]], list[str]]:
        """A function from words to the same words with the model's phrases joined."""
        return Joiner(self.phrases) if self.phrases else list

    @cached_property
    def preprocessor(self) -> Preprocessor:
        """The model's own, or else the default."""
        return get_preprocessor("default" if self.preprocess is None else self.preprocess)

    def words_of(self, piece: str) -> list[str]:
        """The words of a run of text without spaces."""
        if self.preprocess is None and piece in self.rows:
            return [piece]
        if self.preprocess == "default" and piece.isascii() and piece.isalpha():
            return [piece.lower()]  # This is a shortcut for the commonest case.
        words = self.preprocessor.words(piece)
        if _LIGATURE.search(piece):  # An old model's vocabulary may hold ligatures as they are.
            kept = self.preprocessor.words(piece, ligatures=True)
            if len(kept) == len(words):
                return [a if a in self.rows else b for a, b in zip(kept, words, strict=True)]
        return words

    def preprocessed(self, text: str) -> list[str]:
        """The words of a text, before any phrase is joined."""
        return [word for piece in self.preprocessor.pieces(text) for word in self.words_of(piece)]

    def split(self, text: str) -> list[str]:
        """The words and phrases of a text, as the model's corpus would have had them."""
        return self.join(self.preprocessed(text))

    def forms(self, query: str) -> list[str]:
        """The entry of the vocabulary that a query spells, and otherwise the query's words."""
        if not isinstance(query, str):
            raise TypeError(f"A word must be a string, not {type(query).__name__}.")
        if query in self.rows:
            return [query]
        for spelling in self._spellings(query):
            if spelling in self.rows:
                return [spelling]
        return self.split(query)

    def _spellings(self, query: str) -> Iterator[str]:
        """Ways in which the vocabulary may write a query, the closest first."""
        composed = unicodedata.normalize("NFC", query)
        parts = _SEPARATOR.split(composed.strip())
        if len(parts) > 1:
            yield from (separator.join(parts) for separator in "_ ")
        if self.preprocess is None:
            yield from (composed, composed.lower())
        if len(parts) > 1:
            if self.preprocess is None and (found := self._compounds.get(_spaced(composed))):
                yield found
            if len(words := self.preprocessed(composed)) > 1:
                yield "_".join(words)

    @cached_property
    def _compounds(self) -> dict[str, str]:
        """The first entry of several words, such as New_York, for each spelling in lower case."""
        return {_spaced(word): word for word in reversed(self.words) if "_" in word or " " in word}

    def find(self, query: str) -> int | None:
        """The row that a query means, if there is one."""
        forms = self.forms(query)
        return self.rows.get(forms[0]) if len(forms) == 1 else None

    def unknown(self, query: str, advice: str = "") -> UnknownWordError:
        """The error for a query that has no vector."""
        forms = self.forms(query)
        if self.find(query) is not None:
            detail = ": its vector is all zeros, which stands for a missing word. Try another word."
        elif tagged := self.tagged(query):
            detail = f". With a tag it is: {', '.join(map(quoted, tagged))}."
        elif not forms:
            detail = ": the model's preprocessing leaves nothing of it. Try another word."
        elif len(forms) > 1:
            pieces = ", ".join(map(quoted, forms[:5]))
            detail = (
                f": the model reads it as {len(forms)} words ({pieces}). Ask for one at a time, "
                "or train with it as a phrase."
            )
        elif near := self.near_spellings(forms[0]):
            detail = f". Near spellings: {', '.join(map(quoted, near))}."
        else:
            detail = ", and no word is spelled like it. Try another word."
        return UnknownWordError(f"{quoted(query)} is not in the vocabulary{detail}{advice}")

    def tagged(self, query: str, n: int = 5) -> list[str]:
        """Entries that are the query with a part of speech or a language, whatever their case."""
        bare = _spaced(query)
        first = bare.partition(" ")[0]
        found = (
            word
            for word in self.words
            if first in word.lower() and _TAG.search(word) and _spaced(_TAG.sub("", word)) == bare
        )
        return list(islice(found, n))

    def near_spellings(self, word: str, n: int = 5) -> list[str]:
        """Words spelled like ``word``, whatever their case and accents. Frequent ones win ties."""
        target = plain(word[:LONGEST_SHOWN])
        letters = set(target)
        matcher = difflib.SequenceMatcher(b=target)
        found = []
        for row, other in enumerate(self.words):
            if abs(len(other) - len(word)) <= 2 and len(letters ^ set(bare := plain(other))) <= 3:
                matcher.set_seq1(bare)
                if matcher.quick_ratio() >= 0.7 and (ratio := matcher.ratio()) >= 0.7:
                    found.append((-ratio, row))
        return [self.words[row] for _, row in sorted(found)[:n]]


def _spaced(text: str) -> str:
    return _SEPARATOR.sub(" ", text.strip().lower())


def plain(word: str) -> str:
    """A word without case or accents."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
