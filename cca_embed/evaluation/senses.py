"""Two tests of whether token vectors tell a word's uses apart: pseudo-words and ambiguous tags."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, cast

import numpy as np
from sklearn.linear_model import LogisticRegression

from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.cosine import unit
from cca_embed.evaluation.bootstrap import ratio
from cca_embed.evaluation.downstream.sentences import Sentence
from cca_embed.evaluation.report import Report
from cca_embed.evaluation.scores import N_RESAMPLES, Difference, Estimate, Score
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import use_threads
from cca_embed.text import Tokens, tokenize

FEATURES = ("contextual", "neighbours in order", "mean of neighbours", "static")
COMMON_WORDS = 200  # These are mostly function words, and make no pseudo-words.
FEWEST_USES = 10
MINORITY_SHARE = 0.1
ORDERED_REACH = 2
LONG_LINE = 100  # A line with more words is embedded only near the token.


class Example(NamedTuple):
    """The token at ``position`` in a sentence, and the answer that a classifier should give."""

    words: Sequence[str]
    position: int
    label: str


class Split(NamedTuple):
    """The examples of one classifier."""

    train: list[Example]
    test: list[Example]


def pseudo_words(
    tokens: Tokens, n_pairs: int = 100, n_examples: int = 25, *, random_state: int = 0
) -> tuple[Tokens, list[Split]]:
    """Merge pairs of words of like frequency, so that each pair is one word with two known senses.

    Returns the corpus in which both "a" and "b" read "a|b", to train on, and a split for each
    pair. A split has ``n_examples`` uses of each word to learn from and as many to test on, drawn
    from the earlier and the later half of its uses, so that few share a document.
    """
    usable = int(np.count_nonzero(tokens.frequencies >= 2 * n_examples))
    firsts = np.arange(min(COMMON_WORDS, usable // 2), usable - 1, 2)
    if len(firsts) < n_pairs:
        raise InputError(
            f"This text has {len(firsts):,} pairs of words with {2 * n_examples:,} uses each, not "
            f"{n_pairs:,}. Ask for fewer pairs or examples, or add text."
        )
    rng = np.random.default_rng(random_state)
    pairs = [tokens.words[i : i + 2] for i in np.sort(rng.choice(firsts, n_pairs, replace=False))]
    merged = {word: "|".join(pair) for pair in pairs for word in pair}
    lines, uses = list(tokens.lines()), defaultdict(list)
    for line in lines:
        if not merged.keys().isdisjoint(line):
            for position, word in enumerate(line):
                if word in merged:
                    line[position] = merged[word]
                    uses[word].append(Example(line, position, word))

    def draw(word: str, half: int) -> list[Example]:
        places = np.array_split(np.arange(len(uses[word])), 2)[half]
        return [uses[word][i] for i in rng.choice(places, n_examples, replace=False)]

    splits = [Split(*(draw(a, half) + draw(b, half) for half in (0, 1))) for a, b in pairs]
    return tokenize(lines, preprocess="none"), splits


def ambiguous_words(train: Sequence[Sentence], test: Sequence[Sentence]) -> Split:
    """The tokens of words that, in ``train``, take a second tag at least a tenth of the time."""
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in train:
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            tags[word.lower()][tag] += 1
    ambiguous = {
        word
        for word, seen in tags.items()
        if word.isalpha()
        and len(seen) > 1
        and seen.total() >= FEWEST_USES
        and seen.most_common(2)[1][1] >= MINORITY_SHARE * seen.total()
    }

    def examples(sentences: Sequence[Sentence]) -> list[Example]:
        return [
            Example(sentence.words, position, sentence.tags[position])
            for sentence in sentences
            for position, word in enumerate(sentence.words)
            if word.lower() in ambiguous
        ]

    return Split(examples(train), examples(test))


def score_senses(
    embeddings: Embeddings, splits: Sequence[Split], name: str, *, n_resamples: int = N_RESAMPLES
) -> Report:
    """The accuracy of a logistic regression over each of ``FEATURES``, with paired differences.

    ``"static"`` is the word's vector, and ``"contextual"`` is ``embed_tokens``. The other two are
    what static vectors allow without context projections: the word's vector beside those of the
    two words on each side, or beside their mean over the model's window. Intervals resample the
    splits, or the test sentences if there is one split.
    """
    if not splits or not all(s.test and len({e.label for e in s.train}) > 1 for s in splits):
        raise InputError("Every split needs test examples, and two labels to learn. Add data.")
    hits: dict[str, list[np.ndarray]] = {kind: [] for kind in FEATURES}
    with use_threads(1):
        for train, test in splits:
            learned, asked = (_features(embeddings, examples) for examples in (train, test))
            for kind, X, new in zip(FEATURES, learned, asked, strict=True):
                classifier = LogisticRegression(max_iter=1000).fit(X, [e.label for e in train])
                hits[kind].append(classifier.predict(new) == [e.label for e in test])
    if len(splits) > 1:
        groups = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    else:
        groups = np.unique([" ".join(e.words) for e in splits[0].test], return_inverse=True)[1]
    estimates: dict[str, Estimate] = {}
    for kind, found in hits.items():
        counts = np.column_stack([np.bincount(groups, np.concatenate(found)), np.bincount(groups)])
        estimates[kind] = ratio(counts, n_resamples, 0)
    report, n = Report(), len(groups)
    report.scores.extend(Score(kind, name, *estimates[kind].percent(), n, n) for kind in FEATURES)
    for a, b in combinations(FEATURES, 2):
        gap = (estimates[a] - estimates[b]).percent()
        report.differences.append(Difference(a, name, *gap, n, n, b))
    return report


def _features(embeddings: Embeddings, examples: Iterable[Example]) -> list[np.ndarray]:
    """A matrix for each of ``FEATURES``, with a row for each example."""
    k, window = embeddings.dim, cast("dict[str, int]", embeddings.metadata["parameters"])["window"]
    gaps, rows = np.zeros((ORDERED_REACH, k), np.float32), []
    lenient = embeddings.lenient()
    embed = lru_cache(1)(lambda words: lenient.embed_tokens(words).vectors)
    for words, position, _ in examples:
        reach = LONG_LINE if len(words) <= LONG_LINE else 2 * max(window, ORDERED_REACH)
        start = max(0, position - reach)
        vectors = embed(tuple(words[start : position + reach + 1]))
        here, kept = position - start, np.flatnonzero(vectors.any(axis=1))
        own = vectors[here, :k]
        left = np.vstack([vectors[kept[kept < here][::-1], :k], gaps])
        right = np.vstack([vectors[kept[kept > here], :k], gaps])
        ordered = np.concatenate([own, *left[:ORDERED_REACH], *right[:ORDERED_REACH]])
        mean = unit(left[:window].sum(axis=0) + right[:window].sum(axis=0))
        rows.append((vectors[here], ordered, np.concatenate([own, mean]), own))
    return [np.array(column) for column in zip(*rows, strict=True)]
