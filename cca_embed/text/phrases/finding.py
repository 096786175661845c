"""Finding phrases: pairs of words that occur together far more often than by chance.

A pair that occurs n times in N tokens, of words that occur a and b times, scores
log(N n / (a b)) / log(N / n). That is the normalised pointwise mutual information of Bouma (2009):
0 for independent words, and 1 for words that only ever occur together.
"""

import math
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

import numpy as np

from cca_embed.runtime.checks import check_integer, check_number
from cca_embed.runtime.progress import progress
from cca_embed.runtime.tally import tally
from cca_embed.text.english import CONNECTORS, GRAMMATICAL_WORDS
from cca_embed.text.phrases.joining import PhraseTrie, join_phrases
from cca_embed.text.phrases.lists import warn_of_absent
from cca_embed.text.phrases.pairs import Blocks, Pairs, Reduce
from cca_embed.text.steps import PLACEHOLDERS
from cca_embed.text.tokens import DROPPED, LINE_END, Tokens

THRESHOLD = 0.45
# Pairs with connectors need less, as their uses are divided among "of", "of the" and so on.
CONNECTOR_ALLOWANCE = 0.05
# A longer phrase needs more, as each of its uses is lost to the shorter one inside it.
EXTENSION_SURCHARGE = 0.15
# Found phrases must leave a listed one this share of its uses.
LISTED_SHARE = 0.9
# Stop words make up over 0.4 of English and under 0.15 of French.
ENGLISH_SHARE = 0.25
FUNCTION_WORD_SHARE = 0.001
# If the commonest word has a smaller share than this, the function words have been removed.
COMMONEST_WORD_SHARE = 0.015


def add_phrases(tokens: Tokens, *, find: bool, listed: Collection[str] = ()) -> Tokens:
    """Join the ``listed`` phrases, with a warning of absent ones, and perhaps ``find`` more."""
    found = find_phrases(tokens, listed=listed) if find else ()
    joined = join_phrases(tokens, (*listed, *found))
    warn_of_absent(listed, joined.words)
    return joined


def find_phrases(
    tokens: Tokens,
    *,
    threshold: float = THRESHOLD,
    min_count: int | None = None,
    listed: Collection[str] = (),
) -> tuple[str, ...]:
    """The phrases of a corpus, sorted, each with a space between its words.

    A candidate is two content words with up to two connectors between them, such as "human rights"
    or "rule of law". It needs the ``threshold``, or 0.05 less if it has connectors. It is dropped
    if a stronger candidate wants one of its words in most of its uses. A second round, which asks
    for 0.15 more, extends the phrases, as to "weapons of mass destruction".

    English function words come from a list. In other languages they are the words that make up a
    thousandth of the text, are no longer than the average token, and are not bound to one
    neighbour. The result depends neither on the number of threads nor on the memory budget.

    Parameters
    ----------
    tokens : Tokens
    threshold : float, default 0.45
        The least normalised pointwise mutual information, between 0 and 1. Raise it for fewer and
        firmer phrases.
    min_count : int, optional
        The fewest uses of a phrase. The default is 5 up to a million tokens, and grows as the
        square root of the corpus: 50 for a hundred million.
    listed : collection of str
        Phrases that will be joined too. Found ones give way to them.

    Examples
    --------
    >>> from cca_embed.text import tokenize
    >>> text = [f"The rule of law is in item{n} of the report{n}." for n in range(10)]
    >>> find_phrases(tokenize(text))
    ('rule of law',)
    """

    def reduce(count: Callable, add: Callable, finish: Callable) -> Any:
        return finish(count(tokens.blocks()))

    return search_phrases(
        tokens.words,
        tokens.frequencies,
        reduce,
        listed=listed,
        threshold=threshold,
        min_count=min_count,
    )


def search_phrases(
    words: list[str],
    frequencies: np.ndarray,
    reduce: Reduce,
    *,
    threshold: float = THRESHOLD,
    min_count: int | None = None,
    listed: Collection[str] = (),
) -> tuple[str, ...]:
    """Do the work of :func:`find_phrases` on a corpus in parts, which ``reduce`` visits."""
    if min_count is None:
        min_count = default_min_count(int(frequencies.sum()))
    check_number("threshold", threshold, 0, 1)
    check_integer("min_count", min_count, 1)
    if len(words) < 2:
        return ()
    joined = partial(_Joined, words, frequencies, reduce)
    with progress("Finding phrases", 3) as advance:
        content, connectors = _classify_words(words, frequencies, reduce, min_count)
        start = joined(listed)
        found = start.pairs(content, connectors, threshold, min_count)
        advance(1)
        text = joined({*listed, *found})
        threshold += EXTENSION_SURCHARGE
        found |= text.pairs(content, connectors, threshold, min_count, extend=found)
        advance(1)
        text = joined({*listed, *found})
        advance(1)
    robbed = [
        phrase for phrase in listed if text.count(phrase) < LISTED_SHARE * start.count(phrase)
    ]
    kept = {phrase for phrase in found if text.count(phrase) >= min_count}
    return tuple(sorted(kept - _overlapping(kept, robbed) - set(listed)))


def default_min_count(n_tokens: int) -> int:
    """The fewest uses of a phrase in a corpus of this length."""
    return max(5, round(math.sqrt(n_tokens) / 200))


def _classify_words(
    vocabulary: list[str], frequencies: np.ndarray, reduce: Reduce, min_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the content words that occur ``min_count`` times, and of the connectors.

    The rest are in no phrase: rare words, punctuation, placeholders and other stop words.
    """
    words = [word.lower() for word in vocabulary[: int(np.sum(frequencies >= min_count))]]
    usable = np.array([_is_word(word) for word in words], bool)
    function = np.array([word in GRAMMATICAL_WORDS for word in words], bool)
    connector = np.array([word in CONNECTORS for word in words], bool)
    if frequencies[: len(words)][function].sum() < ENGLISH_SHARE * frequencies.sum():
        guessed = _function_words(vocabulary, frequencies, reduce, len(words))
        function[guessed] = connector[guessed] = True
    return np.flatnonzero(usable & ~function), np.flatnonzero(usable & connector)


def _is_word(word: str) -> bool:
    spelled = word.isalnum() or (" " not in word and any(map(str.isalnum, word)))
    return spelled and word not in PLACEHOLDERS


def _function_words(
    words: list[str], frequencies: np.ndarray, reduce: Reduce, n_common: int
) -> np.ndarray:
    """Guess which of the commonest words are function words.

    In any language they are frequent, shorter than average, and not bound to one neighbour.
    """
    shares = frequencies[:n_common] / frequencies.sum()
    if not n_common or shares[0] < COMMONEST_WORD_SHARE:
        return np.arange(0)
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    short = lengths[:n_common] <= np.average(lengths, weights=frequencies)
    candidates = np.flatnonzero(short & (shares >= FUNCTION_WORD_SHARE))
    if not len(candidates):
        return candidates

    halves = frequencies // 2 + 1
    least = int(halves[candidates].min())
    common = np.flatnonzero(frequencies >= least)
    pairs = Pairs(reduce, frequencies, common, np.arange(0))
    frequent, counts = pairs.frequent(least)
    bound = [ends[counts >= halves[ends]] for ends in pairs.ends(frequent)]
    return np.setdiff1d(candidates, np.concatenate(bound))


class _Joined:
    """A corpus with some phrases joined. Unlike ``Tokens``, it keeps its words' numbers."""

    def __init__(
        self, words: list[str], frequencies: np.ndarray, reduce: Reduce, phrases: Collection[str]
    ) -> None:
        self._words, self._frequencies, self._reduce = words, frequencies, reduce
        self._numbers = dict[str, int]()
        if phrases:
            trie = PhraseTrie(words, phrases)
            self._words, self._numbers = trie.words, trie.numbers
            self._reduce = lambda count, *rest: reduce(partial(_joined, trie.join, count), *rest)
            self._frequencies = self._reduce(partial(_count_words, len(trie.words)), sum, np.array)

    def count(self, phrase: str) -> int:
        """How often one of the phrases was joined."""
        return int(self._frequencies[self._numbers[phrase]]) if phrase in self._numbers else 0

    def pairs(
        self,
        content: np.ndarray,
        connectors: np.ndarray,
        threshold: float,
        min_count: int,
        extend: Iterable[str] | None = None,
    ) -> set[str]:
        """The pairs that make phrases. With ``extend``, only those that hold one of its phrases."""
        spelling = {self._numbers[phrase]: phrase for phrase in sorted(extend or ())}
        joined = np.array(list(spelling), np.int64)
        table = Pairs(self._reduce, self._frequencies, np.union1d(content, joined), connectors)
        pairs, counts = table.frequent(min_count)
        (first, last), gaps = table.ends(pairs), table.gaps(pairs)

        shares = self._frequencies / self._frequencies.sum()
        together = counts / self._frequencies.sum()
        scores = np.log(together / (shares[first] * shares[last])) / -np.log(together)
        chosen = scores >= threshold - CONNECTOR_ALLOWANCE * (gaps >= 0).any(axis=1)
        chosen &= first != last
        if extend is not None:
            chosen &= np.isin(first, joined) | np.isin(last, joined)
        # "respect for human" scores well, but nearly always loses its last word to "human rights".
        wins = table.wins(pairs[chosen], scores[chosen])
        chosen[chosen] = wins >= np.maximum(min_count, counts[chosen] / 2)

        paths = np.column_stack((first, gaps, last))[chosen].tolist()
        found = (
            " ".join(spelling.get(at, self._words[at]) for at in path if at >= 0) for path in paths
        )
        return {phrase for phrase in found if any(map(str.isalpha, phrase))}


def _joined(
    join: Callable[[Blocks], Blocks], count: Callable[[Blocks], Any], blocks: Blocks
) -> Any:
    return count(ids[ids != DROPPED] for ids in join(blocks))


def _count_words(n_words: int, blocks: Blocks) -> np.ndarray:
    return sum((tally(ids, LINE_END, n_words)[1:] for ids in blocks), np.zeros(n_words, np.int64))


def _overlapping(found: Iterable[str], listed: Iterable[str]) -> set[str]:
    """The found phrases that could take the first word of a listed one."""
    first_words = {phrase.split(" ")[0] for phrase in listed}
    return {phrase for phrase in found if not first_words.isdisjoint(phrase.split(" "))}
