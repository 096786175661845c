"""Which words are function words: a phrase may hold some, but cannot start or end with any."""

import numpy as np

from cca_embed.text.english import CONNECTORS, GRAMMATICAL_WORDS
from cca_embed.text.phrases.pairs import Pairs, Reduce
from cca_embed.text.steps import PLACEHOLDERS

ENGLISH_SHARE = 0.25  # of stop words, which are over 0.4 of English and under 0.15 of French
FUNCTION_WORD_SHARE = 0.001
COMMONEST_WORD_SHARE = 0.015  # below this, the function words have been removed


def classify_words(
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
