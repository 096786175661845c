"""The result of comparing groups."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from cca_embed.analysis.comparison.choosing import FEWEST_RANKED, Uses, count_terms
from cca_embed.analysis.comparison.explanation import Explainer, Explanation, Usage
from cca_embed.analysis.comparison.plots import MOST_PATHS, draw_paths, draw_rows
from cca_embed.analysis.comparison.reasons import advice, reason
from cca_embed.analysis.comparison.report import describe_corpus, describe_differences
from cca_embed.analysis.comparison.summary import story_text, table_text, untested_text
from cca_embed.analysis.comparison.table import DISTANCE_SCALE, FALSE_DISCOVERY_RATE, READINGS
from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.result import Result, check_result_path
from cca_embed.analysis.sources import Sources
from cca_embed.analysis.terms import Term, find_terms
from cca_embed.analysis.word_senses.inducing import WordSenses, induce_senses
from cca_embed.embeddings import Embeddings
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.printable import printable
from cca_embed.runtime.threads import parallel_map, use_threads
from cca_embed.text import Tokens
from cca_embed.text.groups import Label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cca_embed.plotting.explorer.page import Explorer

EXPLANATIONS = tuple(f"{part}_{side}" for side in Explanation._fields for part in Usage._fields)
SHOWN = 20  # rows in the summary and plot of a ranking whose length was not chosen
_MOST_EXPLAINED = 100  # rows, unless their number was chosen
_WORDS_EXPLAINED = 10  # in a summary


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """How differently groups use words. :func:`compare` makes it.

    It holds the whole corpus with all its fields, so share its ``frame`` and not a pickle of it.

    Attributes
    ----------
    frame : pandas.DataFrame
        A row for each word and group: those with ``q`` of at most 0.05 first, by falling
        ``distance``. A ranking's other rows follow by rising ``p``. The manual's page on comparing
        says what the columns mean.
    table : pandas.DataFrame
        Every row, also beyond ``top``, without the columns that explain.
    design : Design
    terms : list of Term, or None for a ranking
    embeddings : Embeddings, or None for another encoder's vectors
        The space that all the groups share.
    corpus_name : str or None
        The name of the one file or folder that was read.
    """

    command: ClassVar[str] = "compare"

    frame: pd.DataFrame
    table: pd.DataFrame
    design: Design
    terms: list[Term] | None
    embeddings: Embeddings | None
    corpus_name: str | None
    _explainer: Explainer
    _top: int | None
    _explained: dict[tuple[str, str, str], Explanation]

    @property
    def tokens(self) -> Tokens:
        """The corpus."""
        return self.design.tokens

    @property
    def field(self) -> str:
        """What gives the groups."""
        return str(self.design.field)

    @property
    def groups(self) -> list[Label]:
        """Every group's value in order, the baseline's among them."""
        return self.design.values

    @property
    def baseline(self) -> Label:
        """The group that the others are compared with, unless a word is too rare there."""
        return self.design.values[self.design.baseline]

    @property
    def sources(self) -> Sources:
        """What is said of where a passage comes from."""
        return self._explainer.sources

    @property
    def n_tests(self) -> int:
        """The number of tests that ``q`` allows for."""
        return int(self.table["p"].count())

    @property
    def n_discoveries(self) -> int:
        """The number of tests with ``q`` of at most 0.05."""
        return int((self.table["q"] <= FALSE_DISCOVERY_RATE).sum())

    @property
    def drift(self) -> "pd.Series":
        """By label, each group's median drift from the baseline: how far a usual word moves."""
        design, rows = self.design, self.table
        rows = rows[rows["baseline_label"] == design.labels[design.baseline]]
        return rows.groupby("label")["drift"].median().reindex(design.labels)

    def __repr__(self) -> str:
        sizes = f"{len(self.groups):,} groups by {self.design.field!r}, {self.n_tests:,} tests"
        return f"<Comparison: {sizes}, {self.n_discoveries:,} with q <= {FALSE_DISCOVERY_RATE}>"

    def describe(self) -> list[str]:
        """What was compared and how, in plain sentences."""
        design, (low, high, *_) = self.design, self.design.labels
        if design.scores is not None:
            first = (
                f"A trend in usage with {design.field!r}: the distance is from {low} to {high}, a "
                "standard deviation on each side of the mean."
            )
        else:
            first = f"Usage by {design.field!r}, against {design.labels[design.baseline]}"
            several = self.table["baseline_label"].nunique() > 1
            first += ", or another group for a word that is too rare there." if several else "."
        return [first, *design.describe(), *(t.describe() for t in self.terms or () if t.pooled)]

    def untested(self) -> list[str]:
        """Why some named words, or whole groups, have no figures. If none has any, what to try."""
        design, lines = self.design, list(untested_text(self.table, self.design))
        if self.terms is None:
            rare = "No word is frequent enough in both {!r} and the baseline."
            lines += [
                design.obstacle(group, design.baseline) or rare.format(design.labels[group])
                for group in sorted(
                    set(design.others) - {*map(design.labels.index, self.table["label"].unique())}
                )
            ]
        if not self.n_tests and self.terms:
            lines.append(advice(self.design, self._explainer.index, self.terms))
        return lines

    def uses(self, words: Iterable[str]) -> pd.DataFrame:
        """How often each of some words of the corpus occurs in each group, copies apart."""
        terms = self._terms(words)
        counts = count_terms(self.design, self._explainer.index, terms).counts
        return pd.DataFrame(counts, [term.name for term in terms], self.design.labels)

    def reasons(self, word: str) -> dict[str, str]:
        """For any word, by label, why each group that has no test of it has none."""
        design, (terms, unknown) = self.design, find_terms([word], self.tokens)
        if unknown:
            return {design.labels[group]: unknown[word] for group in design.others}
        (term,), rows = terms, self.table[self.table["word"] == terms[0].name]
        if self.terms is not None and rows.empty:
            return {design.labels[g]: "It was not among the words named." for g in design.others}
        if self.terms is not None:
            return dict(rows.dropna(subset="reason")[["label", "reason"]].to_numpy())
        uses = Uses(*(array[0] for array in count_terms(design, self._explainer.index, terms)))
        return {
            design.labels[group]: reason(
                design, term.name, uses, (group, design.baseline), FEWEST_RANKED
            )
            for group in design.others
            if design.labels[group] not in set(rows["label"])
        }

    def usages(
        self, words: Iterable[str], groups: Sequence[str] | None = None
    ) -> list[dict[str, Usage]]:
        """For each word and by label, what sets a group apart from the other ``groups``.

        Those are labels, and by default all. The text is read again, so ask for many words at once.
        """
        labels = self.design.labels if groups is None else groups
        numbers = [*map(self.design.labels.index, labels)]
        with use_threads(None):
            found = self._explainer.explain([(term, numbers) for term in self._terms(words)])
        return [dict(zip(labels, usages, strict=True)) for usages in found]

    def kinds_of_use(self, words: Iterable[str]) -> list[WordSenses | None]:
        """Each word's kinds of use under this design, or None if it is too rare for them."""

        def induce(term: Term) -> WordSenses | None:
            with suppress(InputError):
                return induce_senses(self.design, self._explainer.index, term, resample=False)
            return None

        with use_threads(None):
            return [*map(induce, self._terms(words))]

    def explanations(self, rows: pd.DataFrame) -> list[Explanation]:
        """What sets the two sides apart, for each of some rows of ``frame``.

        The examples need the text to be read again, so ask for many rows at once.
        """
        if len(untested := rows[rows["p"].isna()]):
            raise InputError(f"There is nothing to explain. {untested['reason'].iloc[0]}")
        keys = list(zip(rows["word"], rows["label"], rows["baseline_label"], strict=True))
        if new := [key for key in keys if key not in self._explained]:
            terms, number = self._terms(word for word, *_ in new), self.design.labels.index
            wanted = [
                (term, [number(a), number(b)]) for term, (_, a, b) in zip(terms, new, strict=True)
            ]
            with use_threads(None):
                for key, usages in zip(new, self._explainer.explain(wanted), strict=True):
                    self._explained[key] = Explanation(*usages)
        return [self._explained[key] for key in keys]

    def explained(self, n: int | None = None) -> "Comparison":
        """The same result, in whose ``frame`` the first ``n`` rows have their explanations.

        If the groups are periods, those rows' words also get the date of their ``change``.
        """
        frame = self.table.iloc[: self._top].copy()
        first = frame.dropna(subset="p").head(
            min(self._n_shown, _MOST_EXPLAINED) if n is None else n
        )
        cells = [
            [
                part
                for usage in explanation
                for part in usage._replace(examples=[" ".join(p).strip() for p in usage.examples])  # type: ignore[misc]
            ]
            for explanation in self.explanations(first)
        ]
        explanations = pd.DataFrame(cells, first.index, list(EXPLANATIONS), dtype=object)
        words = first["word"].unique().tolist()
        changes = dict(
            zip(words, parallel_map(self._explainer.change, self._terms(words)), strict=True)
        )
        frame["change"] = [
            (change := changes.get(word)) and change._asdict() for word in frame["word"]
        ]
        return replace(self, frame=frame.join(explanations))

    def summary(self) -> str:
        """The design, the table, and what sets each first word's largest difference apart."""
        lines, tested = self.describe(), self._shown()
        if len(tested):
            cut = f" These are the first {len(tested):,}." if len(tested) < self.n_tests else ""
            found = f"{self.n_discoveries:,} of {self.n_tests:,} tests"
            lines.append(f"{found} have q <= {FALSE_DISCOVERY_RATE}.{cut}")
            lines += ["", *table_text(self._in_path_order(tested), self.design), "", DISTANCE_SCALE]
            lines += [
                f"{name}: {READINGS[name]}" for name in READINGS if name in {*tested["reading"]}
            ]
        if untested := self.untested():
            lines += ["", "Not tested:", *(f"  {line}" for line in untested)]
        largest = (
            tested.dropna(subset="examples_group").drop_duplicates("word").head(_WORDS_EXPLAINED)
        )
        for row, explanation in zip(largest.itertuples(), self.explanations(largest), strict=True):
            lines += ["", *story_text(row, explanation, self.design)]
        return "\n".join(map(printable, lines))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the distances with their 95% intervals, beside the corpus's drift.

        Up to six words that were named, in three or more ordered groups, are drawn as paths.
        Anything else has a row for each difference.
        """
        rows, design = self._shown(), self.design
        if rows.empty:
            raise InputError(f"There is nothing to draw. {self.table['reason'].iloc[0]}")
        paths = design.ordered and len(design.labels) > 2 and rows["word"].nunique() <= MOST_PATHS
        draw = draw_paths if paths and self.terms is not None else draw_rows
        return draw(ax, rows, design, " ".join(self.describe()))

    def explorer(
        self, *, cite: Sequence[str] = (), title: str | None = None, max_words: int | None = None
    ) -> "Explorer":
        """A web page that quotes only the tested words. The parameters are :func:`explore`'s."""
        from cca_embed.plotting.explorer.page import Explorer

        if self.embeddings is None:
            raise InputError("A page needs the words' own vectors. Save a table or a plot instead.")
        sources = Sources(self.design, cite) if cite else self.sources
        cited = replace(self, _explainer=replace(self._explainer, sources=sources))
        return Explorer(
            self.embeddings,
            self.tokens,
            differences=describe_differences(cited),
            corpus=describe_corpus(self.design, self.corpus_name),
            title=title or f"{self.corpus_name or 'Words'} by {self.design.field}",
            max_words=max_words,
        )

    def save(self, path: StrPath) -> None:
        """Write the table or the plot, as any result does, or the :meth:`explorer` as ``.html``."""
        if check_result_path(path, ".html") == ".html":
            self.explorer().save(path, self.command)
        else:
            super().save(path)

    @property
    def _n_shown(self) -> int:
        return self._top or (SHOWN if self.terms is None else len(self.table))

    def _shown(self) -> pd.DataFrame:
        return self.frame.head(self._n_shown).dropna(subset="p")

    def _in_path_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each named word's groups in their order, which for periods is its path."""
        if self.terms is None:
            return rows
        groups = [*map(self.design.labels.index, rows["label"])]
        return rows.iloc[np.lexsort((groups, pd.factorize(rows["word"])[0]))]

    def _terms(self, words: Iterable[str]) -> list[Term]:
        """The term of each word, which may repeat."""
        words, known = list(words), {term.name: term for term in self.terms or ()}
        if new := set(words) - set(known):
            numbers = {word: number for number, word in enumerate(self.tokens.words) if word in new}
            for word in new:
                if word in numbers:
                    known[word] = Term.of_word(self.tokens, numbers[word])
                    continue
                terms, unknown = find_terms([word], self.tokens)
                if unknown:
                    raise InputError(unknown[word])
                known[word] = terms[0]
        return [known[word] for word in words]
