"""A greedy transition-based dependency parser, after Chen and Manning (2014), without tags."""

from collections.abc import Sequence

import numpy as np

from cca_embed.evaluation.downstream.classifier import Network, Settings
from cca_embed.evaluation.downstream.features import NOTHING, WordFeatures
from cca_embed.evaluation.downstream.sentences import Sentence, by_sentence, lengths_of
from cca_embed.evaluation.downstream.transitions import LEFT, RIGHT, SHIFT, Configurations
from cca_embed.evaluation.downstream.trees import projectivize

PARSER = Settings(projection=48, hidden=192, epochs=3, dropout=0.1, learning_rate=0.003)


def parse(
    features: WordFeatures,
    train: Sequence[Sentence],
    test: Sequence[Sentence],
    rng: np.random.Generator,
) -> list[Sentence]:
    """Learn from the trees of ``train``, and give each sentence of ``test`` a labelled tree."""
    names, relations = np.unique([r for s in train for r in s.relations], return_inverse=True)
    heads = np.array([head for sentence in train for head in projectivize(sentence.heads)])
    single_root = all(sentence.heads.count(0) == 1 for sentence in train)
    # The classes are a shift, a left arc for each relation, and a right arc for each.
    move_of = np.repeat([SHIFT, LEFT, RIGHT], [1, len(names), len(names)])
    relation_of = np.pad(np.tile(np.arange(len(names)), 2), (1, 0))

    def start(sentences: Sequence[Sentence]) -> tuple[Configurations, np.ndarray]:
        rows = np.pad(features.rows(sentences), (1, 0), constant_values=NOTHING)
        return Configurations(lengths_of(sentences), len(names), single_root), rows

    state, rows = start(train)
    examples = []
    for active, moves, labels in state.oracle(heads, relations):
        tokens, marks = state.describe(active)
        classes = np.searchsorted(move_of, moves) + labels * (moves != SHIFT)
        choice = state.legal(active)[:, RIGHT]  # Elsewhere only a shift is possible.
        examples.append((rows[tokens[choice]], marks[choice], classes[choice]))
    slots, marks, classes = map(np.concatenate, zip(*examples, strict=True))
    network = Network(features.table, PARSER, rng).fit(slots, marks, classes, len(move_of))

    state, rows = start(test)
    for active in state.steps():
        tokens, marks = state.describe(active)
        scores = network.log_probabilities(rows[tokens], marks)
        best = np.where(state.legal(active)[:, move_of], scores, -np.inf).argmax(axis=1)
        state.apply(active, move_of[best], relation_of[best])
    trees = (by_sentence(column, lengths_of(test)) for column in state.arcs())
    return [
        Sentence(sentence.words, (), tuple(heads.tolist()), tuple(names[labels].tolist()))
        for sentence, heads, labels in zip(test, *trees, strict=True)
    ]
