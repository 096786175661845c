"""Joining known phrases in a corpus, by a compiled walk down a trie."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from cca_embed.runtime.jit import kernel
from cca_embed.text.phrases.joiner import phrase_token
from cca_embed.text.tokens import DROPPED, Tokens

_NO_PHRASE = -1


def join_phrases(tokens: Tokens, phrases: Iterable[str]) -> Tokens:
    """The corpus with each use of a phrase as one word, by the rule of :class:`Joiner`.

    A phrase never spans two lines. Where the text has ``new_york`` as well as ``new york``, the
    two become the same word.

    Parameters
    ----------
    tokens : Tokens
    phrases : iterable of str
        Each is preprocessed words with a space between them, as in ``Tokens.phrases``.

    Examples
    --------
    >>> from cca_embed.text import tokenize
    >>> list(join_phrases(tokenize(["The rule of law."]), ["rule of law"]).lines())
    [['the', 'rule_of_law']]
    """
    known = tuple(sorted({*tokens.phrases, *phrases}))
    if known == tokens.phrases:
        return tokens
    trie = PhraseTrie(tokens.words, known)
    return tokens.rewritten(trie.words, trie.join(tokens.blocks()), known)


class PhraseTrie:
    """Phrases as paths of word numbers. The node of a path's first word is that word's number.

    Attributes
    ----------
    words : list of str
        The corpus's words, and then the phrases' tokens that are not among them.
    numbers : dict
        Each phrase's place in ``words``. One with a word that the corpus lacks is left out.
    join : callable
        Maps blocks to places in ``words``, with ``DROPPED`` after each phrase's token. It can be
        pickled without the words.
    """

    def __init__(self, words: list[str], phrases: Iterable[str]) -> None:
        paths = {phrase: phrase.split(" ") for phrase in sorted(phrases) if " " in phrase}
        wanted = {*map(phrase_token, paths), *(word for path in paths.values() for word in path)}
        number = {word: at for at, word in enumerate(words) if word in wanted}
        paths = {phrase: path for phrase, path in paths.items() if all(w in number for w in path)}

        self.words, self.numbers = list(words), dict[str, int]()
        children: dict[tuple[int, int], int] = {}
        ends = []
        for phrase, path in paths.items():
            node = number[path[0]]
            for word in path[1:]:
                node = children.setdefault((node, number[word]), len(words) + len(children))
            ends.append(node)
            token = phrase_token(phrase)
            self.numbers[phrase] = number.setdefault(token, len(self.words))
            if self.numbers[phrase] == len(self.words):
                self.words.append(token)

        n_nodes = len(words) + len(children)
        edges = np.array(list(children), np.int32).reshape(-1, 2)
        order = np.lexsort(edges.T[::-1])
        starts = np.searchsorted(edges[order, 0], np.arange(n_nodes + 1)).astype(np.int32)
        labels, targets = edges[order, 1], (len(words) + order).astype(np.int32)
        # A node has a bit for the last six bits of each label, which rules out most words at once.
        hints = np.zeros(n_nodes + 1, np.int64)  # LINE_END indexes the last
        np.bitwise_or.at(hints, edges[:, 0], np.int64(1) << (edges[:, 1] & 63))
        tokens = np.full(n_nodes, _NO_PHRASE, np.int32)
        tokens[ends] = list(self.numbers.values())
        self.join = partial(_join_blocks, (hints, starts, labels, targets, tokens))


def _join_blocks(
    trie: tuple[np.ndarray, ...], blocks: Iterable[np.ndarray]
) -> Iterator[np.ndarray]:
    held = np.empty(0, np.int32)
    for block in blocks:
        ids = np.concatenate((held, block))
        read = _join(ids, *trie)
        held = ids[read:]
        yield ids[:read]


@kernel
def _join(
    ids: np.ndarray,
    hints: np.ndarray,
    starts: np.ndarray,
    labels: np.ndarray,
    children: np.ndarray,
    tokens: np.ndarray,
) -> int:
    """Join in place, up to what may run into the next block. Returns how much was read."""
    at = 0
    while at < len(ids):
        if at + 1 < len(ids) and not hints[ids[at]] >> (ids[at + 1] & 63) & 1:
            at += 1
            continue
        node, token, last, ahead = ids[at], ids[at], at, at
        while hints[node]:
            ahead += 1
            if ahead == len(ids):
                return at
            edge = locate(labels, starts[node], starts[node + 1], ids[ahead])
            if edge < 0:
                break
            node = children[edge]
            if tokens[node] != _NO_PHRASE:
                token, last = tokens[node], ahead
        ids[at] = token
        ids[at + 1 : last + 1] = DROPPED
        at = last + 1
    return at


@kernel(inline="always")
def locate(values: np.ndarray, low: int, high: int, value: int) -> int:
    """The place of ``value`` in the sorted ``values[low:high]``, or -1."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] == value:
            return middle
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return -1
