"""Which of a word's neighbours would another sample of documents give again?"""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cca_embed.analysis.bootstrap.intervals import interval, seed_part, span
from cca_embed.analysis.bootstrap.queries import Vocabulary, warn_of_thin
from cca_embed.analysis.bootstrap.refits import Bootstrap, check_resamples, warn_of_seed
from cca_embed.analysis.corpus import read_corpus
from cca_embed.analysis.designs.design import Design, make_design
from cca_embed.analysis.interval_plot import draw_intervals, row_axes
from cca_embed.analysis.result import Result
from cca_embed.analysis.terms import expand_terms
from cca_embed.analysis.word_lists import WordList, read_words
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.cosine import top, unit
from cca_embed.embeddings.lookup import shortened
from cca_embed.models.base import EmbeddingModel
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.printable import printable
from cca_embed.runtime.text_table import table_lines
from cca_embed.runtime.threads import use_limits
from cca_embed.text import Corpus

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NEAREST = 10
FIRM = 0.5
# These two turn the resamples' agreement into a chance in new text. They were fitted by logistic
# regression on the disjoint halves of four corpora, and chapter 19 tests them on others.
FLATTENING, SCARCITY = 0.75, 7.0
COLUMNS = ["query", "word", "count", "documents", "cosine", "low", "high", "share"]


@dataclass(frozen=True, eq=False, repr=False)
class Stability(Result):
    """What :func:`stability` returns.

    Attributes
    ----------
    frame : pandas.DataFrame
        A row for each ``query`` and neighbouring ``word``: the word's ``count``, the ``documents``
        that hold it, the ``cosine`` in the whole corpus, its 95% interval from ``low`` to ``high``,
        the ``share`` of new corpora of this size that are expected to have it among the query's ten
        nearest, and the part of the resamples that ``kept`` it there. Documents that count as one
        are counted once.
    queries : pandas.DataFrame
        Each ``query``, its ``count`` and ``documents``, and the ``reason`` if it has no vector.
    draws : array of shape (resamples, len(frame))
        The cosines in each resample. NaN where either word dropped out.
    embeddings : Embeddings
        The vectors of the whole corpus.
    resampled : str
        What was drawn, such as "233 documents".
    seed_part : float
        The part of the resamples' squared distance from ``cosine`` that is the seed's noise.
    design : Design
    """

    command = "stability"

    frame: pd.DataFrame
    queries: pd.DataFrame
    draws: np.ndarray
    embeddings: Embeddings
    resampled: str
    seed_part: float
    design: Design

    def records(self) -> list[dict[str, object]]:
        """For each query a dictionary that JSON can hold, with a list of its ``neighbors``."""
        neighbors: dict[object, list[object]] = {query: [] for query in self.queries["query"]}
        for row in super().records():
            neighbors[row.pop("query")].append(row)
        return [
            {"query": query, "count": count, "documents": documents, "neighbors": neighbors[query]}
            | {"together": self.design.together}
            | ({"reason": reason} if isinstance(reason, str) else {})
            for query, count, documents, reason in self.queries.itertuples(index=False)
        ]

    def summary(self) -> str:
        lines = [
            f"A model was trained on the text, and on {len(self.draws):,} resamples of it.",
            *map(printable, self.design.describe()),
            "Share is the chance that as much new text would have the word among the ten nearest.",
            "",
        ]
        for query, count, documents, reason in self.queries.itertuples(index=False):
            if isinstance(reason, str):
                lines += [*table_lines([[f"{shortened(query)}: no vector"]]), ""]
                continue
            rows = [
                [shortened(word), f"{n:,}", f"{cosine:.2f}", span(low, high), f"{share:.0%}"]
                for _, word, n, _, cosine, low, high, share in self._of(query)[COLUMNS].to_numpy()
            ]
            seen = f"{count:,} times, in {documents:,} of {self.resampled}"
            lines += table_lines([[f"{shortened(query)} ({seen})"]])
            head = ["", "count", "cosine", "95% interval", "share"]
            lines += [*table_lines([head, *rows], right=range(1, 5), indent=2), ""]
        return "\n".join(lines[:-1])

    def _of(self, query: str) -> pd.DataFrame:
        return self.frame[self.frame["query"] == query]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each cosine with its interval. A dot is hollow if the share is under a half."""
        labels, headings, places = list[str](), [], list[int]()
        for query, rows in self.frame.groupby("query", sort=False):
            headings.append(len(labels))
            places += range(len(labels) + 1, len(labels) + 1 + len(rows))
            labels += [query, *rows["word"]]
        ax, frame = row_axes(ax, list(map(shortened, labels)), headings), self.frame
        draw_intervals(ax, places, frame.cosine, frame.low, frame.high, frame.share >= FIRM)
        shares = ax.secondary_yaxis("right")
        shares.set_yticks(places, [f"{share:.0%}" for share in frame.share])
        shares.set_ylabel("Chance of being among the ten nearest in new text", fontsize="small")
        shares.tick_params(length=0)
        shares.spines[:].set_visible(False)
        ax.set_xlabel("Cosine, with its 95% interval")
        return ax

    def __repr__(self) -> str:
        return f"<Stability of {len(self.queries):,} words in {len(self.draws):,} resamples>"


def stability(
    corpus: Corpus,
    words: WordList,
    *,
    together: str | None = None,
    resamples: int = 25,
    model: EmbeddingModel | None = None,
    text_field: str | None = None,
) -> Stability:
    """Train again on documents drawn with replacement, and see which neighbours recur.

    This follows Antoniak and Mimno (2018). The vocabulary is that of the whole corpus, and a word
    that drops out of a resample is missing from it. One or two texts are cut into blocks.

    Parameters
    ----------
    corpus : path, data frame, strings or Tokens
    words : list, path or comma-joined str
        The queries. One that has no vector gets a warning, and an error if none has.
    together : str, optional
        A field, such as the speaker, whose documents are drawn as one. By default the corpus's
        fields are searched for one, and ``"none"`` turns that off.
    resamples : int
    model : estimator, optional
        What to train, with its reading options, seed and threads. By default ``SmoothedCCA()``.
    text_field : str, optional
        The field or column that holds the text.
    """
    check_resamples(resamples)
    typed = read_words(words)
    tokens, model = read_corpus(corpus, model, text_field=text_field)
    with use_limits(model.n_jobs, model.memory):
        design = make_design(tokens, together=together)
        bootstrap = Bootstrap(design, model)
        queries = _queries(expand_terms(typed, tokens), bootstrap)
        asked = queries["query"][queries["reason"].isna()].tolist()
        full = bootstrap.fit()
        pairs = [(q, w, c) for q in asked for w, c in full.most_similar(q, NEAREST)]
        frame = pd.DataFrame(pairs, columns=["query", "word", "cosine"])
        if frame.empty:
            raise InputError("The vocabulary has only one word. Lower `min_count`, or add text.")
        found, reseeded = bootstrap.resample(lambda refit: measure_pairs(refit, frame), resamples)

    cosines, draws = frame.pop("cosine").to_numpy(), found[:, 0]
    rows = pd.Index(bootstrap.words).get_indexer(frame["word"])
    frame["count"] = bootstrap.tokens.frequencies[rows]
    frame["documents"] = bootstrap.clusters_with(rows)
    frame["cosine"] = cosines
    frame["low"], frame["high"] = interval(cosines, draws, bootstrap.effective_size())
    kept, n = found[:, 1].mean(axis=0), bootstrap.clusters.max() + 1
    spread = frame["query"].map(queries.set_index("query")["documents"]), frame["documents"]
    frame["share"] = recurrence(kept, resamples, (1 / np.array(spread) - 1 / n).sum(axis=0))
    frame["kept"] = kept
    warn_of_seed(noise := seed_part(cosines, draws, reseeded[0]), model)
    return Stability(frame, queries, draws, full, bootstrap.describe(), noise, design)


def recurrence(kept: np.ndarray, resamples: int, scarcity: np.ndarray) -> np.ndarray:
    """The chance that a neighbour recurs in new text, from the part of the resamples that kept it.

    Resamples share the corpus's accidents, so their odds are too extreme. And they keep the uses
    of a word that only a few documents hold, where new text may lack it or use it in another way.
    ``scarcity`` adds up 1/d - 1/n for the two words, if d of the n documents hold a word.
    """
    from scipy.special import expit, logit

    smoothed = (kept * resamples + 0.5) / (resamples + 1)
    return expit(FLATTENING * logit(smoothed) - SCARCITY * scarcity)


def _queries(typed: Iterable[str], bootstrap: Bootstrap) -> pd.DataFrame:
    """The queries as the corpus spells them, checked before any training."""
    vocabulary = Vocabulary(bootstrap.tokens, len(bootstrap.words))
    entries = vocabulary.entries(typed)
    reasons = [None if entry.has_vector else vocabulary.why_not(entry) for entry in entries]
    if all(reasons):
        raise InputError("\n".join(map(str, reasons[:NEAREST])))
    for reason in filter(None, reasons):
        warnings.warn(reason, InputWarning, stacklevel=3)
    warn_of_thin(entries, bootstrap)
    documents = iter(bootstrap.clusters_with([e.row for e in entries if e.row is not None]))
    return pd.DataFrame(
        {
            "query": [entry.word for entry in entries],
            "count": [entry.occurrences for entry in entries],
            "documents": [0 if entry.row is None else next(documents) for entry in entries],
            "reason": reasons,
        }
    )


def measure_pairs(refit: Embeddings, pairs: pd.DataFrame) -> np.ndarray:
    """Two rows: each pair's cosine, and 1 if its word is among its query's nearest."""
    rows = {word: row for row, word in enumerate(refit.words)}
    vectors, last, found = unit(refit.vectors), None, []
    for query, word in zip(pairs["query"], pairs["word"], strict=True):
        if query not in rows or word not in rows:
            found.append((np.nan, False))
            continue
        if query != last:
            last, cosines = query, vectors @ vectors[rows[query]]
            cosines[rows[query]] = -np.inf
            nearest = top(cosines, NEAREST)
        found.append((cosines[rows[word]], rows[word] in nearest))
    return np.array(found, np.float64).T
