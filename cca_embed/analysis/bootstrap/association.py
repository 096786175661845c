"""Association tests, with intervals from resampling the corpus."""

import math
import warnings
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cca_embed.analysis.binning import choose_bins
from cca_embed.analysis.bootstrap.association_result import COLUMNS, Association
from cca_embed.analysis.bootstrap.association_statistics import Lists, largest_effect, measure
from cca_embed.analysis.bootstrap.intervals import interval, seed_part
from cca_embed.analysis.bootstrap.queries import Entry, Vocabulary, warn_of_thin
from cca_embed.analysis.bootstrap.refits import (
    Bootstrap,
    check_resamples,
    training_text,
    vocabulary_size,
    warn_of_seed,
)
from cca_embed.analysis.bootstrap.shuffles import Shuffler, shuffle_p_values
from cca_embed.analysis.corpus import read_corpus
from cca_embed.analysis.designs.design import Design, make_design
from cca_embed.analysis.terms import expand_terms
from cca_embed.analysis.word_lists import WordList, listed, read_words
from cca_embed.embeddings.lookup import quoted
from cca_embed.models.base import EmbeddingModel
from cca_embed.runtime.checks import resolve_seed
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.threads import use_limits
from cca_embed.text import Corpus, Tokens
from cca_embed.text.groups import Label

SMALLEST_PART = 1 / 3  # of a list, that must be left
MOST_RANGES = 5  # of a scale that the user has not cut

_NAMES = {
    "A": "the first list of `attributes`",
    "B": "the second list of `attributes`",
    "X": "the first list of `targets`",
    "Y": "the second list of `targets`",
}


class _Group(NamedTuple):
    """A group's rows, with the lists that it could use and what :func:`measure` gave for them."""

    rows: list[dict[str, Any]]
    lists: Lists
    measured: np.ndarray


def associate(
    corpus: Corpus,
    attributes: Sequence[WordList],
    *,
    targets: Sequence[WordList] | None = None,
    words: WordList | None = None,
    by: str | None = None,
    bins: float | str | None = None,
    split: Label | Sequence[Label] = (),
    baseline: Label | None = None,
    together: str | None = None,
    adjust: str | Sequence[str] = (),
    resamples: int = 25,
    spelling: bool = False,
    model: EmbeddingModel | None = None,
    text_field: str | None = None,
) -> Association:
    """Measure how words lean between two lists of attributes, overall or in each group.

    A word list is a list, a file of one word a line, or words joined by commas. In it, ``tax*``
    stands for its forms. Only words that occur are used. A list must keep a third of its words,
    and two unless it had only one.

    Parameters
    ----------
    corpus : path, data frame, strings or Tokens
    attributes : pair of word lists
        A and B.
    targets : pair of word lists, optional
        X and Y, for WEAT's effect size (Caliskan et al. 2017). It is positive if X leans to A.
    words : word list, optional
        In place of ``targets``: the cosine of each with the axis from B to A.
    by : str, optional
        A field. Each of its groups is trained and resampled on its own, and is tested against the
        baseline by training on shuffled groups.
    bins, split, baseline, together, adjust
        The design, as for :func:`compare`. The covariates apply to the test, not the estimates.
        A score or date of many values is cut into round ranges.
    resamples : int
        The number of resamples for each interval, and of shuffles for the tests.
    spelling : bool
        Leave the model's subword smoothing on. It is switched off, as it would draw "unpleasant"
        towards "pleasant" whatever the text says.
    model : estimator, optional
        What to train, with its reading options, seed and threads. By default ``SmoothedCCA()``.
    text_field : str, optional
        The field or column that holds the text.
    """
    check_resamples(resamples)
    lists = _read_lists(attributes, targets, words)
    tokens, model = read_corpus(corpus, model, text_field=text_field)
    if not spelling and hasattr(model, "subwords"):
        model.set_params(subwords=False)
    with use_limits(model.n_jobs, model.memory):
        bins = choose_bins(tokens, by, bins, split, MOST_RANGES)
        design = make_design(
            tokens, by, bins=bins, split=split, baseline=baseline, together=together, adjust=adjust
        )
        lists = _as_spelled(lists, tokens)
        if by is None:
            rows = _estimate(Bootstrap(design, model), lists, model, resamples, "").rows
        else:
            rows = _by_group(design, lists, model, resamples, baseline is not None)
    numbers = dict.fromkeys(["estimate", "low", "high", "difference", "expected", "p", "q"], float)
    frame = pd.DataFrame(rows, columns=COLUMNS).astype(numbers | {"count": "Int64"})
    if (tested := frame["p"].notna()).any():
        from scipy.stats import false_discovery_control

        frame.loc[tested, "q"] = false_discovery_control(frame["p"][tested])
    return Association(frame, dict(lists), design, resamples)


def _read_lists(
    attributes: Sequence[WordList], targets: Sequence[WordList] | None, words: WordList | None
) -> Lists:
    if (targets is None) == (words is None):
        raise InputError(
            "Give either `targets`, for an effect size, or `words`, for places on the axis."
        )
    lists = {} if words is None else {"W": read_words(words)}
    for name, keys, pair in [("attributes", "AB", attributes), ("targets", "XY", targets)]:
        if pair is None and name == "targets":
            continue
        if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
            raise InputError(f"`{name}` takes two lists of words, such as ('she,her', 'he,him').")
        lists |= dict(zip(keys, map(read_words, pair), strict=True))
    return lists


def _as_spelled(lists: Lists, tokens: Tokens) -> Lists:
    """The lists in the corpus's spelling, in which a word may turn out to be in two of them."""
    vocabulary = Vocabulary(tokens, 0)
    entries = {key: vocabulary.entries(expand_terms(words, tokens)) for key, words in lists.items()}
    lists = {key: [entry.word for entry in found] for key, found in entries.items()}
    for first, second in combinations(sorted(lists), 2):
        if not (both := [word for word in lists[first] if word in lists[second]]):
            continue
        if second == "W":
            message = f"Being in `attributes` pulls a word to its end of the axis: {listed(both)}."
            warnings.warn(message, InputWarning, stacklevel=3)
        else:
            raise InputError(
                f"Both {_NAMES[first]} and {_NAMES[second]} hold {listed(both)}. "
                "Keep each word in one list."
            )
    return lists


def _by_group(
    design: Design, lists: Lists, model: EmbeddingModel, resamples: int, named_baseline: bool
) -> list[dict[str, Any]]:
    """The rows of every group. One that cannot be measured has a reason in place of figures."""
    groups, rows, failures = dict[int, _Group](), list[dict[str, Any]](), []
    for code, (value, label) in enumerate(zip(design.values, design.labels, strict=True)):
        bootstrap, place = Bootstrap(design, model, code), f" in group {quoted(label)}"
        try:
            groups[code] = _estimate(bootstrap, lists, model, resamples, place)
            own = groups[code].rows
        except InputError as error:
            failures.append(f"Nothing is estimated{place}. {error}")
            gaps = {"missing": _missing(_entries(bootstrap, lists)), "rare": []}
            own = [{"word": word, **gaps, "reason": str(error)} for word in lists.get("W", [None])]
        for row in own:
            row.update(group=value, label=label)
        rows += own
    if not groups:
        raise InputError(f"No group can be measured, so make them larger. {failures[0]}")
    for failure in failures:
        warnings.warn(failure, InputWarning, stacklevel=3)
    used = [{w for key in g.lists if key != "W" for w in g.lists[key]} for g in groups.values()]
    if uneven := set.union(*used) - set.intersection(*used):
        warnings.warn(
            "The groups lack different words, so their figures do not measure the same thing. "
            f"To compare like with like, leave out {listed(sorted(uneven))}.",
            InputWarning,
            stacklevel=3,
        )
    baseline = design.baseline if named_baseline or design.baseline in groups else min(groups)
    if baseline in groups:
        _test_differences(design, groups, baseline, model, resamples)
    return rows


def _test_differences(
    design: Design, groups: dict[int, _Group], baseline: int, model: EmbeddingModel, shuffles: int
) -> None:
    """Add to each group's rows its difference from the baseline, and a p-value."""
    others = [code for code in groups if design.comparable[code, baseline]]
    for code in groups.keys() - {baseline, *others}:
        for row in groups[code].rows:
            row["reason"] = row.get("reason") or design.obstacle(code, baseline)
    if not others:
        return
    codes, seed = [baseline, *others], resolve_seed(model.random_state)
    shuffler, trainer = Shuffler(design, codes), Bootstrap(design, model, baseline)

    def shuffle(number: int) -> np.ndarray:
        rng = np.random.default_rng([seed, number, 1])
        dealt, found = shuffler.deal(rng), []
        for code in codes:
            tokens, lists = training_text(design, dealt == code, model), groups[code].lists
            words = tokens.words[: vocabulary_size(tokens, model)]
            words = [*dict.fromkeys([*words, *(word for one in lists.values() for word in one)])]
            try:
                found.append(measure(trainer.train(tokens, words, int(rng.integers(2**31))), lists))
            except InputError:  # this shuffle left the group too little text
                found.append(np.full_like(groups[code].measured, np.nan))
        return np.array(found)

    drawn, base = trainer.repeat(shuffle, shuffles, "Shuffling groups"), groups[baseline]
    for at, group in enumerate((groups[code] for code in others), 1):
        # The effect size saturates even in shuffled groups, so the test takes its numerator.
        p = shuffle_p_values(group.measured - base.measured, drawn[:, at] - drawn[:, 0])
        shifts = _figures(drawn[:, at], group.lists) - _figures(drawn[:, 0], base.lists)
        expected = np.ma.masked_invalid(shifts).mean(0).filled(np.nan)
        for i, (row, other) in enumerate(zip(group.rows, base.rows, strict=True)):
            if np.isfinite(difference := row["estimate"] - other["estimate"]):
                row.update(baseline=design.values[baseline], baseline_label=design.labels[baseline])
                row.update(difference=difference, expected=expected[i], p=p[i])


def _figures(measured: np.ndarray, lists: Lists) -> np.ndarray:
    """What is reported of the last axis of ``measured``: each word's place, or the effect size."""
    if "W" in lists:
        return measured
    return measured[..., 1:] * largest_effect(len(lists["X"]), len(lists["Y"]))


def _entries(bootstrap: Bootstrap, lists: Lists) -> dict[str, list[Entry]]:
    vocabulary = Vocabulary(bootstrap.tokens, len(bootstrap.words))
    return {key: vocabulary.entries(words, exact=True) for key, words in lists.items()}


def _missing(entries: Mapping[str, list[Entry]]) -> list[str]:
    return [entry.word for found in entries.values() for entry in found if not entry.has_vector]


def _check_enough(entries: Mapping[str, list[Entry]], vocabulary: Vocabulary) -> None:
    for key, found in entries.items():
        lacking = [entry for entry in found if not entry.has_vector]
        left = len(found) - len(lacking)
        if key == "W":
            if not left:
                raise InputError(" ".join(map(vocabulary.why_not, lacking[:3])))
            continue
        fewest = 2 if key in "XY" else min(2, len(found))
        if left < (needed := max(fewest, math.ceil(SMALLEST_PART * len(found)))):
            gaps = f" Absent or under `min_count`: {listed(e.word for e in lacking)}."
            raise InputError(
                f"Too few words are left of {_NAMES[key]}: {left} of {len(found)}, where it takes "
                f"{needed}.{gaps if lacking else ''} Give more words that the text uses."
            )


def _estimate(
    bootstrap: Bootstrap, lists: Lists, model: EmbeddingModel, resamples: int, place: str
) -> _Group:
    """One text's row for the effect size, or its row for each word."""
    entries = _entries(bootstrap, lists)
    vocabulary = Vocabulary(bootstrap.tokens, len(bootstrap.words))
    _check_enough(entries, vocabulary)
    if missing := _missing(entries):
        message = f"Left out{place}, as absent or under `min_count`: {listed(missing)}."
        warnings.warn(message, InputWarning, stacklevel=3)
    kept = {
        key: [e.word for e in own if e.has_vector or key == "W"] for key, own in entries.items()
    }
    estimate = measure(bootstrap.fit(), kept)
    rare = warn_of_thin([entry for found in entries.values() for entry in found], bootstrap, place)
    draws, reseeded = bootstrap.resample(lambda refit: measure(refit, kept), resamples)
    warn_of_seed(seed_part(estimate, draws, reseeded), model)
    figures = _figures(
        np.array([estimate, *interval(estimate, draws, bootstrap.effective_size())]), kept
    )

    rows = []
    for entry, values in zip(entries.get("W", [None]), figures.T, strict=True):
        word = entry.word if entry else None
        others = set(lists.get("W", ())) - {word, *lists["A"], *lists["B"]}
        rows.append(
            dict(zip(("estimate", "low", "high"), values, strict=True))
            | {
                "word": word,
                "missing": [w for w in dict.fromkeys(missing) if w not in others],
                "rare": [w for w in dict.fromkeys(rare) if w not in others],
                "count": entry.occurrences if entry else None,
                "resampled": bootstrap.describe(),
                "reason": vocabulary.why_not(entry) if entry and not entry.has_vector else None,
            }
        )
    return _Group(rows, kept, estimate)
