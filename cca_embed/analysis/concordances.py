"""Every occurrence of some words, with its source, its passage and its vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cca_embed.analysis.corpus import read_corpus, train
from cca_embed.analysis.designs.design import NONE, Design, make_design
from cca_embed.analysis.interval_plot import MOST_ROWS, row_axes
from cca_embed.analysis.result import Result
from cca_embed.analysis.sources import Sources, marked
from cca_embed.analysis.terms import Term, find_terms, join_named_phrases
from cca_embed.analysis.word_index import WordIndex, check_room
from cca_embed.analysis.word_lists import WordList, listed, read_words
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.lookup import shortened
from cca_embed.models.base import EmbeddingModel
from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.printable import printable
from cca_embed.runtime.threads import use_limits
from cca_embed.text import Corpus, Passage, Tokens
from cca_embed.text.groups import Bins, Split

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Concordance(Result):
    """The occurrences of some terms, in the order of the text. :func:`concordance` makes it.

    It holds the whole corpus with all its fields, so share its ``frame`` and not a pickle of it.

    Attributes
    ----------
    frame : pandas.DataFrame
        A row for each occurrence: the ``term``; the ``document``'s number in the input, from 1; its
        ``date`` and ``group``, if it has them; the cited fields; and the text ``before``, the
        ``word`` as written, and the text ``after``.
    terms : list of Term
    places : int array
        Where each occurrence stands among the tokens.
    given : array or None
        The vectors that :meth:`with_vectors` was given.
    """

    command: ClassVar[str] = "concordance"

    frame: pd.DataFrame
    terms: list[Term]
    places: np.ndarray
    tokens: Tokens
    design: Design
    sources: Sources
    model: EmbeddingModel
    embeddings: Embeddings | None
    given: np.ndarray | None = None

    @cached_property
    def vectors(self) -> np.ndarray:
        """A unit vector for each row: the direction of its context, or zeros if it has none.

        Unless ``embeddings`` were given, the first use of this trains the model.
        """
        if self.given is not None:
            return self.given
        with use_limits(self.model.n_jobs, self.model.memory):
            embeddings = (
                train(self.tokens, self.model) if self.embeddings is None else self.embeddings
            )
            index = WordIndex.of(self.tokens, embeddings)
        return np.vstack([index.occurrence_vectors(t, index.places(t)) for t in self.terms])

    @property
    def fields(self) -> pd.DataFrame:
        """Every field of each row's document. None of this is saved or printed."""
        documents = np.searchsorted(self.tokens.document_starts, self.places, "right") - 1
        return self.tokens.fields.iloc[documents].reset_index(drop=True)

    def with_vectors(self, vectors: ArrayLike) -> "Concordance":
        """The same occurrences with another encoder's vectors, one for each row of ``frame``.

        :func:`compare` and :func:`senses` take the result in place of a corpus. A row of zeros or
        with NaN leaves its occurrence out.
        """
        array = np.asarray(vectors, np.float32)
        if array.ndim != 2 or len(array) != len(self.frame) or array.shape[1] < 2:
            raise InputError(
                f"The vectors have the shape {array.shape}. Give a row of numbers for each of the "
                f"{len(self.frame):,} occurrences, in the order of `frame`."
            )
        return replace(self, given=np.where(np.isfinite(array).all(1, keepdims=True), array, 0))

    def summary(self) -> str:
        """A line for each occurrence, with the word in brackets and then its source."""
        passages = map(Passage, *(self.frame[part] for part in Passage._fields))
        lines = zip(map(marked, passages), self.sources.lines(self.places), strict=True)
        return "\n".join(printable(f"{passage}  ({source})") for passage, source in lines)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a tick for each occurrence, at its date or else at its document's number."""
        documents, dates = self.design.documents_at(self.places), self.design.dates
        x = self.frame["document"].to_numpy() if dates is None else dates[documents]
        names = [term.name for term in self.terms]
        ax = row_axes(ax, [*map(shortened, names[: MOST_ROWS + 1])])
        ax.plot(x, [*map(names.index, self.frame["term"])], "|", alpha=0.5, markersize=10)
        ax.set_xlabel("document" if dates is None else "date")
        return ax

    def __repr__(self) -> str:
        return f"<Concordance: {len(self.frame):,} occurrences of {len(self.terms):,} terms>"


def concordance(
    corpus: Corpus,
    words: WordList,
    *,
    by: str | None = None,
    bins: Bins = None,
    split: Split = None,
    cite: str | Sequence[str] = (),
    width: int = 12,
    model: EmbeddingModel | None = None,
    embeddings: Embeddings | None = None,
    text_field: str | None = None,
) -> Concordance:
    """Find every occurrence of some words, with its source and the text around it.

    Parameters
    ----------
    corpus : path, DataFrame, iterable or Tokens
    words : list of str, str or path
        Words, phrases, or patterns such as ``"immigr*"`` and ``"migrant|refugee"``.
    by, bins, split : optional
        Give each row its group, as :func:`compare` makes them.
    cite : str or sequence of str, optional
        Fields to add to each row's source, such as the speaker.
    width : int, default 12
        The most words on each side.
    model, embeddings, text_field : optional
        As for :func:`compare`. Nothing is trained until the result's ``vectors`` are used.

    Raises
    ------
    InputError
        If none of the words occurs.

    Examples
    --------
    >>> corpus = [{"text": "Lower taxes now", "year": 1980}, {"text": "A tax on tea", "year": 1773}]
    >>> concordance(corpus, "tax*").frame
       term  document  date before   word   after
    0  tax*         1  1980  Lower  taxes     now
    1  tax*         2  1773      A    tax  on tea
    """
    check_integer("width", width, 1, 1000)
    queries = read_words(words)
    tokens, model = read_corpus(corpus, model, embeddings, text_field)
    tokens = join_named_phrases(tokens, queries)
    with use_limits(model.n_jobs, model.memory):
        design = make_design(tokens, by, bins=bins, split=split, together=NONE, adjust=NONE)
        sources = Sources(design, cite)
        terms, unknown = find_terms(queries, tokens)
        if not terms:
            raise InputError(" ".join(unknown.values()))
        for note in (*unknown.values(), *(term.describe() for term in terms if term.pooled)):
            log.info("%s", note)
        runs = [*map(WordIndex.of(tokens).places, terms)]
        places = np.concatenate(runs)
        passages = pd.DataFrame(tokens.passages(places, width), columns=Passage._fields)
    frame = pd.concat([sources.frame(places), passages], axis=1)
    frame.insert(0, "term", np.repeat([term.name for term in terms], [*map(len, runs)]))
    return Concordance(frame, terms, places, tokens, design, sources, model, embeddings)


def choose_terms(
    queries: list[str] | None, tokens: Tokens, uses: Concordance | None
) -> tuple[list[Term] | None, dict[str, str]]:
    """The terms that were named, or ``None`` for a ranking, and why some queries are none."""
    if queries is None:
        return None if uses is None else uses.terms, {}
    terms, unknown = find_terms(queries, tokens)
    if uses is not None and uses.given is not None:
        have = {number for term in uses.terms for number in term.ids}
        if lacking := [term.name for term in terms if not have.issuperset(term.ids)]:
            raise InputError(
                f"The concordance has no vectors for {listed(lacking)}. Add them to it."
            )
    return terms, unknown


def make_index(
    tokens: Tokens, model: EmbeddingModel, embeddings: Embeddings | None, uses: Concordance | None
) -> tuple[WordIndex, Embeddings | None]:
    """The index that gives each occurrence its vector, and the words' vectors if it needs any."""
    check_room(tokens)
    if uses is not None and uses.given is not None:
        return WordIndex.of(tokens).with_given(uses.places, uses.given), None
    if embeddings is None:
        embeddings = (
            train(tokens, model) if uses is None or uses.embeddings is None else uses.embeddings
        )
    return WordIndex.of(tokens, embeddings), embeddings
