"""Two models in one space, and how well their words find each other there."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cca_embed.analysis.alignment.maps import ranks
from cca_embed.analysis.alignment.pairing import dictionary_rows
from cca_embed.analysis.interval_plot import new_axes
from cca_embed.analysis.result import Result
from cca_embed.analysis.word_lists import Dictionary
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.cosine import unit
from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import use_threads

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FURTHEST_PLOTTED = 100


@dataclass(frozen=True, eq=False, repr=False)
class Alignment(Result):
    """What :func:`align` returns.

    Attributes
    ----------
    source, target : Embeddings
        The models in one space. Compare ``source`` only with this ``target``.
    frame : pandas.DataFrame
        The held-out pairs, under a map that was learned without them: ``source``, ``target``,
        their ``cosine``, and the ``rank`` of the target word among all the target's words.
    method : str
    target_moved : bool
        False if ``target`` is the model that was given.
    n_pairs, n_grown : int
        The pairs that were given or shared, and those that the map found for itself.
    """

    source: Embeddings
    target: Embeddings
    frame: pd.DataFrame
    method: str
    target_moved: bool
    n_pairs: int
    n_grown: int

    def precision(self, k: int = 1) -> float:
        """The share of the held-out words that have a counterpart among their ``k`` nearest."""
        check_integer("k", k, 1)
        return float((self._best_ranks() <= k).mean())

    def interval(self, k: int = 1) -> tuple[float, float]:
        """Wilson's 95% interval for :meth:`precision`."""
        from scipy.stats import binomtest

        best = self._best_ranks()
        low, high = binomtest(int((best <= k).sum()), len(best)).proportion_ci(method="wilson")
        return float(low), float(high)

    def _best_ranks(self) -> pd.Series:
        return self.frame.groupby("source")["rank"].min()

    def tested_on(self, dictionary: Dictionary, encoding: str | None = None) -> "Alignment":
        """The same alignment, with the pairs of a test dictionary as its held-out ones."""
        pairs = dictionary_rows(self.source, self.target, dictionary, encoding)
        if not len(pairs):
            raise InputError("The models know no pair of `dictionary`. Test on commoner words.")
        with use_threads(None):
            return replace(self, frame=pair_table(self.source, self.target, pairs))

    def translate(
        self, word: str, n: int = 10, *, from_spelling: bool = False
    ) -> list[tuple[str, float]]:
        """The ``n`` words of the target that are nearest to a word of the source, with cosines."""
        source = self.source.lenient() if from_spelling else self.source.strict()
        return self.target.most_similar(source[word], n)

    def summary(self) -> str:
        grown = f" and {self.n_grown:,} mutual nearest neighbours" if self.n_grown else ""
        name = "CCA" if self.method == "cca" else "Procrustes"
        lines = [
            f"Aligned by {name} on {self.n_pairs:,} pairs{grown}.",
            f"Of {len(self._best_ranks()):,} held-out words, the counterpart is",
        ]
        for k, place in [(1, "the nearest word"), (10, "among the ten nearest")]:
            low, high = self.interval(k)
            share = f"{self.precision(k):6.1%} (95% interval {low:.1%} to {high:.1%})"
            lines.append(f"  {place:21}  for {share}")
        return "\n".join(lines)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the precision at each k, with its interval."""
        ax = ax or new_axes(3.6)
        ks = np.unique(np.geomspace(1, min(_FURTHEST_PLOTTED, len(self.target)), 30).round())
        low, high = 100 * np.array([self.interval(int(k)) for k in ks]).T
        (line,) = ax.plot(ks, [100 * self.precision(int(k)) for k in ks], label=self.method)
        ax.fill_between(ks, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
        ax.set(xscale="log", ylim=(0, 101), xlabel="Nearest words of the target")
        ax.set_ylabel("Held-out words that find\ntheir counterpart (%)")
        ax.xaxis.set_major_formatter("{x:.0f}")
        return ax

    def __repr__(self) -> str:
        return f"<Alignment by {self.method}: held-out precision at 1 of {self.precision():.1%}>"


def pair_table(source: Embeddings, target: Embeddings, pairs: np.ndarray) -> pd.DataFrame:
    """How near the two words of each pair are, for models that are in one space."""
    ours, theirs = pairs.T
    return pd.DataFrame(
        {
            "source": [source.words[row] for row in ours],
            "target": [target.words[row] for row in theirs],
            "cosine": (unit(source.vectors[ours]) * unit(target.vectors[theirs])).sum(axis=1),
            "rank": ranks(source.vectors, target.vectors, pairs),
        }
    )
