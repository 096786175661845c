"""What sets a word's use in one group apart from that in another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cca_embed.analysis.comparison.measuring import gather
from cca_embed.analysis.dating import Change, date_change
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.sources import Sources
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import REACH, WordIndex, evenly
from cca_embed.embeddings.cosine import unit
from cca_embed.embeddings.word_forms import other_forms
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import parallel_map
from cca_embed.text import Passage
from cca_embed.text.tokens import LINE_END

WORDS, EXAMPLES = 8, 3  # given for each side
_MOST_OCCURRENCES = 2000  # looked at on each side
_CANDIDATES = 100  # nearest words, from which those that tell the sides apart are chosen
_FEWEST_USES = 5  # of a neighbour in the group
_COMMON = 1e-3  # a share of the text that mostly function words reach


class Usage(NamedTuple):
    """What marks a word's use on one side of a comparison, the most telling first.

    Attributes
    ----------
    neighbors : list of str
        Words of this side whose vectors are near its usage, and nearer than to the other's.
    contexts : list of str
        Words that stand around the word here at least twice as often as on the other side, and
        twice as often as anywhere in this side's text.
    examples : list of Passage
        Uses that are typical of this side and not of the other, each from another cluster.
    sources : list of str
        Where each example comes from.
    """

    neighbors: list[str]
    contexts: list[str]
    examples: list[Passage]
    sources: list[str]


class Explanation(NamedTuple):
    """A word's use in a group and in the baseline."""

    group: Usage
    baseline: Usage


class _Occurrences(NamedTuple):
    places: np.ndarray
    groups: np.ndarray
    documents: np.ndarray
    vectors: np.ndarray
    around: np.ndarray

    def subset(self, kept: np.ndarray) -> "_Occurrences":
        return _Occurrences(*(array[kept] for array in self))

    def usage(self) -> np.ndarray:
        return unit(self.vectors.sum(0, keepdims=True))[0]


@dataclass(frozen=True)
class Explainer:
    """Explains differences. ``counts`` has the counts in each group of the words ``counted``."""

    design: Design
    index: WordIndex
    sources: Sources
    counted: np.ndarray
    counts: np.ndarray
    seed: int

    def change(self, term: Term) -> Change | None:
        """When a term's use changed most, if the groups are periods."""
        if not self.design.periods:
            return None
        documents, sample = gather(self.design, self.index, term, [*range(len(self.design.labels))])
        return date_change(self.design, documents, sample.sums, sample.counts, self.seed)

    def explain(self, wanted: Sequence[tuple[Term, Sequence[int]]]) -> list[list[Usage]]:
        """For each term, what sets each of some groups apart from the others among them.

        The text is read once more, for the examples. A group without the term has an empty usage.
        """
        with progress("Explaining", len(wanted)) as advance:
            found = []
            for sides in parallel_map(self._sides, wanted):
                found.append(sides)
                advance(1)
            places = np.array([at for sides in found for *_, own in sides for at in own], np.int64)
            passages = iter(self.design.tokens.passages(places))
            sources = iter(self.sources.lines(places))
        return [
            [
                Usage(near, around, [next(passages) for _ in own], [next(sources) for _ in own])
                for near, around, own in sides
            ]
            for sides in found
        ]

    def _sides(
        self, wanted: tuple[Term, Sequence[int]]
    ) -> list[tuple[list[str], list[str], list[int]]]:
        term, groups = wanted
        places = self.index.places(term)
        codes = self.design.codes[self.design.documents_at(places)]
        most = max(2 * _MOST_OCCURRENCES // len(groups), 100)
        kept = np.concatenate([evenly(np.flatnonzero(codes == group), most) for group in groups])
        places = places[kept]
        vectors, around = self.index.occurrence_vectors(term, places), self.index.around(places)
        uses = _Occurrences(places, codes[kept], self.design.documents_at(places), vectors, around)
        sides: list[tuple[list[str], list[str], list[int]]] = []
        for group in groups:
            own, other = uses.subset(uses.groups == group), uses.subset(uses.groups != group)
            near, contexts = self._neighbors(group, own, other), self._contexts(group, own, other)
            names = self._names(term, *near), self._names(term, *contexts)
            sides.append((*names, _best(own, other, self.design.clusters[own.documents])))
        return sides

    @cached_property
    def _probabilities(self) -> np.ndarray:
        return self.design.tokens.frequencies / self.design.tokens.n_tokens

    @cached_property
    def _candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows of ``counts`` that may be neighbours, and their unit vectors.

        In any language, function words are the few common ones that make up half of the text.
        """
        falling = np.sort(self._probabilities)[::-1]
        ceiling = max(_COMMON, falling[np.searchsorted(falling.cumsum(), 0.5)])
        rows = self.index.rows[self.counted]
        (kept,) = np.nonzero((rows >= 0) & (self._probabilities[self.counted] <= ceiling))
        return kept, unit(self.index.vectors[rows[kept]])

    def _neighbors(
        self, group: int, own: _Occurrences, other: _Occurrences
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.index.given is not None:  # another encoder's space has no words in it
            return np.empty(0, int), np.empty(0)
        kept, vectors = self._candidates
        near = np.where(self.counts[kept, group] >= _FEWEST_USES, vectors @ own.usage(), 0)
        nearest = np.argsort(-near, kind="stable")[:_CANDIDATES]
        lead = near[nearest] - np.maximum(vectors[nearest] @ other.usage(), 0)
        return self.counted[kept[nearest]], lead * np.maximum(near[nearest], 0)

    def _contexts(
        self, group: int, own: _Occurrences, other: _Occurrences
    ) -> tuple[np.ndarray, np.ndarray]:
        here, there = own.around != LINE_END, other.around != LINE_END
        words, bins, seen = np.unique(own.around[here], return_inverse=True, return_counts=True)
        theirs = np.sort(other.around[there])
        elsewhere = np.searchsorted(theirs, words, "right") - np.searchsorted(theirs, words)
        elsewhere = elsewhere * here.sum() / max(there.sum(), 1)
        rows = np.searchsorted(self.counted, words).clip(max=len(self.counted) - 1)
        in_group = np.where(self.counted[rows] == words, self.counts[rows, group], 0)
        by_chance = in_group * here.sum() / max(self.counts[:, group].sum(), 1)
        # One document that repeats a phrase does not mark its group.
        documents = np.broadcast_to(own.documents[:, None], here.shape)[here]
        spread = np.bincount(np.unique(documents * len(words) + bins) % max(len(words), 1))
        excess = np.minimum(seen - np.maximum(elsewhere, by_chance), 2 * spread)
        score = excess * _COMMON / (_COMMON + self._probabilities[words])
        marked = (seen >= 2 * np.maximum(elsewhere, by_chance)) & (spread > 1) & (score > 1)
        return words, np.where(marked, score, 0)

    def _names(self, term: Term, words: np.ndarray, scores: np.ndarray) -> list[str]:
        """The words with the highest positive scores, other than forms of the term."""
        order = np.argsort(-scores, kind="stable")[: 2 * WORDS + len(term.forms)]
        names = [self.design.tokens.words[other] for other in words[order[scores[order] > 0]]]
        hidden = {*term.forms, *other_forms(next(iter(term.forms)), names)}
        return [name for name in names if name not in hidden][:WORDS]


def _best(own: _Occurrences, other: _Occurrences, clusters: np.ndarray) -> list[int]:
    """The places of the most telling uses. One with little context makes a poor example."""
    fullness = np.minimum((own.around != LINE_END).sum(1) / REACH, 1)
    order = np.argsort(-fullness * (own.vectors @ (own.usage() - other.usage() / 2)), kind="stable")
    chosen: list[int] = []
    for at in order.tolist():
        if not any(
            clusters[at] == clusters[seen] or (own.around[at] == own.around[seen]).all()
            for seen in chosen
        ):
            chosen.append(at)
            if len(chosen) == EXAMPLES:
                break
    return own.places[chosen].tolist()
