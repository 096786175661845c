"""Context-specific against static vectors, on pseudo-words and on tagging ambiguous words.

The corpus is chosen as in ``open_questions``. The tags are those of UD English EWT.
"""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache as remembered
from functools import partial
from typing import Any

from cca_embed import datasets
from cca_embed.evaluation.downstream.conll import read_treebank
from cca_embed.evaluation.senses import Split, ambiguous_words, pseudo_words, score_senses
from cca_embed.models import model_class
from cca_embed.text import Tokens, tokenize
from study import Job, cache
from study.open_questions import DIMENSIONS, corpus_name, describe, given_text

METHODS = ("oscca", "tscca", "smoothed-cca")
PSEUDO_WORDS = {"n_pairs": 100, "n_examples": 25}


def jobs() -> Iterator[Job]:
    for task, extra in (("pseudo-words", PSEUDO_WORDS), ("ambiguous-tags", {})):
        for method in METHODS:
            model = model_class(method)(DIMENSIONS).set_params(contextual=True)
            yield Job(f"{task}-{method}", describe(model) | extra, partial(_rows, task, model))


@remembered
def _tokens() -> Tokens:
    path = given_text()
    return tokenize(path, preprocess=cache.STEPS, unit="line") if path else cache.tokens()


@remembered
def _task(name: str) -> tuple[Tokens, list[Split]]:
    if name == "pseudo-words":
        return pseudo_words(_tokens(), **PSEUDO_WORDS)
    train, test = (read_treebank(datasets.fetch(f"ewt-{part}")) for part in ("train", "test"))
    return _tokens(), [ambiguous_words(train, test)]


def _rows(task: str, model: Any) -> list[dict[str, Any]]:
    """``model`` and ``other`` name kinds of features; ``other`` is filled for a difference."""
    tokens, splits = _task(task)
    report = score_senses(model.fit(tokens).embeddings_, splits, task)
    start = {"corpus": corpus_name(), "method": model.method, "model": "", "other": ""}
    return [start | asdict(score) for score in report.scores + report.differences]
