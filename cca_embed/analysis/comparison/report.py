"""A comparison as a web page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cca_embed.analysis.comparison.choosing import FEWEST_NAMED, FEWEST_RANKED
from cca_embed.analysis.comparison.explanation import Usage
from cca_embed.analysis.comparison.table import DISTANCE_SCALE, READINGS
from cca_embed.analysis.dating import Change
from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS
from cca_embed.analysis.designs.design import Design
from cca_embed.plotting.explorer.differences import TEST_COLUMNS, Differences, Sense, Side, Word
from cca_embed.plotting.explorer.quotations import quotation, quote
from cca_embed.text.english import GRAMMATICAL_WORDS

if TYPE_CHECKING:
    from cca_embed.analysis.comparison.result import Comparison
    from cca_embed.analysis.word_senses.inducing import WordSenses

MOST_CELLS = 60_000  # words times groups, for which the page holds figures
MOST_SIDES = 3000  # words times groups, for which it also holds context words and passages
N_EXAMPLES = 2
N_WITH_SENSES = 40  # of the words that lead the table


def describe_corpus(design: Design, name: str | None) -> str:
    """A sentence that names the corpus and gives its size and years."""
    tokens, dates = design.tokens, design.dates
    n = len(np.unique(tokens.origins))
    size = f"{tokens.n_tokens:,} words in {n:,} document{'s' * (n != 1)}"
    if dates is not None and np.isfinite(dates).any():
        first, last = int(np.nanmin(dates)), int(np.nanmax(dates))
        size += f", of {first}" if first == last else f", from {first} to {last}"
    return f"The corpus{f' “{name}”' if name else ''} has {size}."


def describe_differences(comparison: "Comparison") -> Differences:
    """Every test of as many words as fit, and for some of them what lies behind the figures."""
    design, table, named = comparison.design, comparison.table, comparison.terms is not None
    names = table["word"].unique().tolist()
    held = names[: max(1, MOST_CELLS // len(design.labels))]
    words = _words(comparison, held)
    explained = _worth_explaining(comparison, words)
    for name, usages in zip(explained, comparison.usages(explained), strict=True):
        words[name]["sides"] = [_side(usages[label]) for label in design.labels]

    if design.scores is None:
        _add_senses(comparison, [words[name] for name in explained[:N_WITH_SENSES]])

    place = {name: at for at, name in enumerate(held)}
    first = comparison.frame.drop_duplicates("word")["word"]
    return Differences(
        field=str(design.field),
        groups=design.labels,
        baseline=design.baseline,
        ordered=design.ordered,
        design=comparison.describe(),
        scale=DISTANCE_SCALE,
        readings=READINGS,
        obstacles=[
            None if group == design.baseline else design.obstacle(group, design.baseline)
            for group in range(len(design.labels))
        ],
        too_rare=(
            f"A test needs {FEWEST_NAMED if named else FEWEST_RANKED} uses on each side, spread "
            f"over at least {FEWEST_CLUSTERS} {design.units}"
            + (", and enough of them at equal covariates." if design.covariates.names else ".")
        ),
        named=named,
        columns=TEST_COLUMNS,
        words=list(words.values()),
        omitted=names[len(held) :],
        ranking=[place[name] for name in first if name in place],
        n_tests=comparison.n_tests,
        n_discoveries=comparison.n_discoveries,
    )


def _words(comparison: "Comparison", names: Sequence[str]) -> dict[str, Word]:
    """Each word's uses and tests. Its strongest finding comes first, as in the table."""
    rows = comparison.table[comparison.table["word"].isin(names)]
    number = {label: at for at, label in enumerate(comparison.design.labels)}
    rows = rows.assign(group=rows["label"].map(number), baseline=rows["baseline_label"].map(number))
    cells = rows[list(TEST_COLUMNS)].round(dict.fromkeys(TEST_COLUMNS[4:9], 3))
    cells[["p", "q"]] = cells[["p", "q"]].map(lambda p: float(f"{p:.3g}"))
    words = {name: Word(word=name, tests=[]) for name in names}
    tests = cells.astype(object).where(cells.notna(), None).to_numpy().tolist()
    for name, test in zip(rows["word"], tests, strict=True):
        words[name]["tests"].append(test)
    for name, change in zip(comparison.frame["word"], comparison.frame["change"], strict=True):
        if change and name in words:
            words[name]["change"] = Change(**change).describe()
    terms = {term.name: term for term in comparison.terms or ()}
    present = [name for name in names if comparison.terms is None or name in terms]
    for name, uses in zip(present, comparison.uses(present).to_numpy().tolist(), strict=True):
        words[name]["uses"] = uses
        if name in terms and terms[name].pooled:
            words[name]["forms"] = terms[name].describe()
    return words


def _worth_explaining(comparison: "Comparison", words: dict[str, Word]) -> list[str]:
    """The words that lead the table, and as many of the commonest that say something."""
    tested = set(comparison.table.dropna(subset="p")["word"])
    leading = [name for name in words if name in tested]
    telling = [name for name in leading if name not in GRAMMATICAL_WORDS]
    commonest = sorted(telling, key=lambda name: -sum(words[name]["uses"]))
    room = max(1, MOST_SIDES // len(comparison.design.labels))
    return pd.unique(np.array([*leading[: room // 3], *commonest, *leading], object))[
        :room
    ].tolist()


def _add_senses(comparison: "Comparison", words: Sequence[Word]) -> None:
    """Give each word that has several kinds of use their shares, and a passage for each."""
    found = comparison.kinds_of_use(word["word"] for word in words)
    several = [(word, one) for word, one in zip(words, found, strict=True) if one and one.kinds[1:]]
    examples = [np.array([kind.examples[0] for kind in one.kinds]) for _, one in several]
    passages = quote(comparison.tokens, examples, comparison.sources.lines)
    for (word, senses), quoted in zip(several, passages, strict=True):
        totals = senses.counts.sum(1, keepdims=True)
        shares = np.stack([senses.counts / totals.clip(1), senses.low, senses.high], 2).round(3)
        word["senses"] = [
            Sense(
                contexts=kind.contexts,
                shares=[row.tolist() if np.isfinite(row).all() else None for row in shares[:, k]],
                passage=quoted[k],
            )
            for k, kind in enumerate(senses.kinds)
        ]
        word["senses_verdict"] = _verdict(senses)


def _verdict(senses: "WordSenses") -> str:
    if senses.p is None:
        return "Their shares could not be tested."
    differ = "differ between the groups" if senses.p <= 0.05 else "show no clear difference"
    when = f" {senses.change.describe()}" if senses.change and senses.change.date else ""
    return f"Their shares {differ} (p = {senses.p:.2g}, for this word alone).{when}"


def _side(usage: Usage) -> Side | None:
    passages = [*map(quotation, usage.examples[:N_EXAMPLES], usage.sources)]
    if not passages:
        return None
    return Side(neighbors=usage.neighbors, contexts=usage.contexts, passages=passages)
