"""Why a word was not tested, and what would work instead."""

from collections.abc import Sequence

import numpy as np

from cca_embed.analysis.comparison.choosing import FEWEST_NAMED, Uses
from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS, clusters_by_group
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.terms import Term
from cca_embed.analysis.word_index import WordIndex
from cca_embed.embeddings.lookup import quoted


def reason(design: Design, word: str, uses: Uses, pair: Sequence[int], fewest: int) -> str:
    """Why a word with these ``uses`` has no test between a group and a baseline."""
    name = quoted(word)
    for group in pair:
        n, place = uses.counts[group], _place(design, group)
        if not n:
            return f"{name} does not occur {place}."
        if n < fewest:
            times = "once" if n == 1 else f"{n} times"
            return f"{name} occurs only {times} {place}. A test needs {fewest}."
    if obstacle := design.obstacle(*pair):
        return obstacle
    for group in pair:
        if (n := uses.clusters[group]) < FEWEST_CLUSTERS:
            return (
                f"{name} occurs in too few {design.units} {_place(design, group)}: {n}, where a "
                f"test needs {FEWEST_CLUSTERS}."
            )
    if names := " and ".join(map(repr, design.covariates.names)):
        return f"Too few {design.units} use {name} at equal {names} to tell those from the group."
    return f"{name} stands among other words in too few {design.units} to be tested."


def advice(design: Design, index: WordIndex | None = None, terms: Sequence[Term] = ()) -> str:
    """What to try when nothing could be tested."""
    fixes, enough = [], design.n_clusters >= FEWEST_CLUSTERS
    few = not (enough[design.baseline] and enough.sum() > 1)
    if (few or design.together is not None) and not design.blocks:
        fixes.append('`together="none"`, for a result that speaks only for these very texts')
    if design.covariates.names and not few:
        fixes.append('`adjust="none"`, which ignores what else sets the groups apart')
    if index is not None and terms and (point := _balanced_split(design, index, terms[0])):
        fixes.append(
            f"`split={point}` for two periods that share the uses of {quoted(terms[0].name)}"
        )
    elif design.ordered and design.scores is None:
        fixes.append("larger groups, with `bins` or `split`")
    elif len(design.labels) > 2:
        fixes.append("another `baseline`")
    if terms:
        fixes.append("a term that pools several forms, as in 'tax*' or 'migrant|refugee'")
    else:
        fixes.append("naming rarer words with `words`")
    return f"Try {'; or '.join(fixes)}."


def _place(design: Design, group: int) -> str:
    if design.scores is not None:
        return f"{('below', 'above')[group]} the mean of {design.field!r}"
    return f"in {quoted(design.labels[group])}"


def _balanced_split(design: Design, index: WordIndex, term: Term) -> str | None:
    """The date of a term's middle use, if a test of the times before and from then could run."""
    if design.date is None or design.date.name != design.field:
        return None
    documents = design.documents_at(index.places(term))
    documents = documents[design.codes[documents] >= 0]
    if not len(documents):
        return None
    dates = design.date.codes[documents]
    later = (dates >= (middle := int(np.sort(dates)[len(dates) // 2]))).astype(int)
    uses = Uses(
        np.bincount(later, minlength=2), clusters_by_group(design.clusters[documents], later, 2)
    )
    return design.date.labels[middle] if uses.bearing(FEWEST_NAMED).all() else None
