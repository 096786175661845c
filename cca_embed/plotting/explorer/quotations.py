"""The passages that the explorer quotes, and where each comes from."""

from collections.abc import Callable, Sequence

import numpy as np

from cca_embed.runtime.jit import kernel
from cca_embed.text.passages import Passage
from cca_embed.text.tokens import LINE_END, Tokens

WORDS_ON_A_SIDE = 11
LETTERS_ON_A_SIDE = 120

Quotation = tuple[str, str, str, str]
"""The text before a word, the word, the text after it, and its source."""
Cite = Callable[[np.ndarray], list[str]]
"""Gives the source of each of some places among the tokens."""


def spread_uses(tokens: Tokens, words: Sequence[str], wanted: np.ndarray) -> list[np.ndarray]:
    """For each word, the positions of up to ``wanted`` uses, at even steps through all of them."""
    numbers = {word: number for number, word in enumerate(tokens.words)}
    ids = np.array([numbers.get(word, numbers.get(word.lower(), -1)) for word in words])
    quotas = np.zeros(len(tokens.words) + 1, np.int64)  # an absent word indexes the last
    quotas[ids] = wanted
    quotas = np.minimum(quotas, np.append(tokens.frequencies, 0))
    credit, offset = tokens.frequencies // 2, 0
    found: list[list[int]] = [[] for _ in quotas]
    for block in tokens.blocks():
        places = np.flatnonzero(_due(block, quotas, tokens.frequencies, credit))
        for number, place in zip(block[places].tolist(), places.tolist(), strict=True):
            found[number].append(offset + place)
        offset += len(block)
    return [np.array(found[number], np.int64) for number in ids]


@kernel
def _due(ids: np.ndarray, quotas: np.ndarray, counts: np.ndarray, credit: np.ndarray) -> np.ndarray:
    """Each use of a word earns it its quota, and each passage costs it its count."""
    due = np.zeros(len(ids), np.bool_)
    for at, word in enumerate(ids):
        if word != LINE_END:
            credit[word] += quotas[word]
            if credit[word] >= counts[word]:
                credit[word] -= counts[word]
                due[at] = True
    return due


def quote(tokens: Tokens, positions: Sequence[np.ndarray], cite: Cite) -> list[list[Quotation]]:
    """The passages at each array of positions, found in one reading of the text."""
    places = np.concatenate([np.empty(0, np.int64), *positions])
    quotations = map(quotation, tokens.passages(places, WORDS_ON_A_SIDE), cite(places))
    return [[next(quotations) for _ in group] for group in positions]


def quotation(passage: Passage, source: str) -> Quotation:
    """A passage and its source at a bounded length, also in a script without spaces."""
    before, word, after = passage
    most = LETTERS_ON_A_SIDE
    return before[-most:], word[:most], after[:most], source[: 2 * most]
