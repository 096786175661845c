"""The result object."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from numbers import Real
from types import MappingProxyType
from typing import TYPE_CHECKING, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.embeddings import formats
from cca_embed.embeddings.analogies import solve_analogies
from cca_embed.embeddings.contents import Contents, Json
from cca_embed.embeddings.contexts import ContextProjections, TokenVectors, embed_tokens
from cca_embed.embeddings.cosine import inverse_norms, top, unit
from cca_embed.embeddings.documents import Documents, count_words
from cca_embed.embeddings.keyed_vectors import (
    Term,
    Terms,
    keyed_vectors,
    missing_attribute,
    weighted_terms,
)
from cca_embed.embeddings.lookup import Lookup
from cca_embed.embeddings.query import Query, Unseen
from cca_embed.embeddings.space_map import SpaceMap
from cca_embed.embeddings.subwords import Subwords
from cca_embed.embeddings.word_forms import other_forms
from cca_embed.runtime.checks import check_integer
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath
from cca_embed.text.preprocess import PreprocessSpec, Scheme

if TYPE_CHECKING:
    import pandas as pd
    from gensim.models import KeyedVectors


class Embeddings:
    """Words and their vectors.

    ``embeddings[word]`` is a word's vector, and a list of words gives a row for each. A query that
    is not found as typed goes through the model's preprocessing and phrases. ``word in embeddings``
    tells whether it is then in the vocabulary. A word whose vector is all zeros is not.

    For a word outside the vocabulary, a model with subwords can build a vector from its spelling.
    ``embeddings[word]`` and the vectors of documents do so, with an ``UnseenWordWarning``. Such a
    vector is no evidence about the corpus, so :meth:`most_similar`, :meth:`similarity` and the
    other queries raise ``UnknownWordError``, unless they are given ``from_spelling=True``.

    It is built once: :meth:`transformed`, :meth:`subset` and :meth:`replace` give new objects.

    Parameters
    ----------
    words : sequence of str
        The vocabulary, most frequent first.
    vectors : array of shape (len(words), k)
        A float32 or float64 array is kept, not copied. Do not change it after the first query.
    frequencies : int array of shape (len(words),), optional
        How often each word occurs in the corpus.
    preprocess : str, list or None
        The preprocessing that made the words. ``None`` means unknown, as for a word2vec file:
        a query is then tried in lower case and under the ``default`` scheme.
    phrases : iterable of str
        The runs of words, such as ``"human rights"``, that were joined by ``_`` in the corpus.
    metadata : dict, optional
        JSON values. Models record ``method``, ``parameters``, ``n_tokens`` and ``unit``.
    subwords : Subwords, optional
        The source of vectors for unseen words.
    contexts : ContextProjections, optional
        What :meth:`embed_tokens` needs. Its arrays are kept among the ``extras``.
    extras : dict of arrays, optional
        Further parts of a model, by name. An ``.npz`` file keeps them.

    Examples
    --------
    >>> embeddings = Embeddings(["river", "stream", "bank"], [[1, 0], [4, 3], [0, 1]])
    >>> [(word, round(cosine, 2)) for word, cosine in embeddings.most_similar("river")]
    [('stream', 0.8), ('bank', 0.0)]
    """

    _unseen: Unseen = "warn"

    def __init__(
        self,
        words: Sequence[str],
        vectors: ArrayLike,
        *,
        frequencies: ArrayLike | None = None,
        preprocess: PreprocessSpec | None = "none",
        phrases: Iterable[str] = (),
        metadata: Mapping[str, Json] | None = None,
        subwords: Subwords | None = None,
        contexts: ContextProjections | None = None,
        extras: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.words = list(words)
        self.vectors = np.asarray(vectors)
        if self.vectors.dtype not in (np.float32, np.float64):
            self.vectors = self.vectors.astype(np.float32)
        self.frequencies = None if frequencies is None else np.asarray(frequencies, np.int64)
        self.preprocess = cast(Scheme | None, getattr(preprocess, "spec", preprocess))
        self.phrases = tuple(sorted(phrases))
        self.metadata = dict(metadata or {})
        self.subwords = subwords
        self.extras = dict(extras or {}) | ({} if contexts is None else contexts.to_extras())
        self._lookup = Lookup(self.words, self.preprocess, self.phrases)
        self._contents.check()

    @property
    def _contents(self) -> Contents:
        return Contents(**{part.name: getattr(self, part.name) for part in fields(Contents)})

    @property
    def dim(self) -> int:
        """The number of components in a vector."""
        return self.vectors.shape[1]

    @property
    def contexts(self) -> ContextProjections | None:
        """The context projections of a model that was trained with ``contextual``."""
        return self._contents.contexts

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.index(word) is not None

    def __repr__(self) -> str:
        method = f", {self.metadata['method']}" if "method" in self.metadata else ""
        return f"<Embeddings: {len(self):,} words, {self.dim} dimensions{method}>"

    # New objects.

    def transformed(
        self,
        matrix: ArrayLike | None = None,
        *,
        center: ArrayLike | None = None,
        normalize: bool = False,
    ) -> Self:
        """The same model in another space, where a vector x is (x - ``center``) ``matrix``.

        Unseen words make the same move, and context projections go through the matrix. Other
        ``extras`` belong to the old space and are left out. A zero vector stays zero.

        Parameters
        ----------
        matrix : array of shape (k, m), optional
            A rotation, or any other linear map.
        center : array of shape (k,), optional
        normalize : bool
            Give x unit length before centring, and again after it.
        """
        move = SpaceMap.checked(self.dim, matrix, center, normalize)
        return self.replace(**vars(self._contents.moved(move)))

    def subset(self, words: Iterable[str]) -> Self:
        """The model with only these words, in the vocabulary's order.

        Subwords and context projections keep the same rows, so an unseen word is spelled from the
        words that remain. Other ``extras`` are left out. A word outside the vocabulary is an error.
        """
        rows = set()
        for word in [words] if isinstance(words, str) else words:
            if (row := self._lookup.find(word)) is None:
                raise self._lookup.unknown(word)
            rows.add(row)
        return self.replace(**vars(self._contents.take(np.array(sorted(rows), int))))

    def replace(self, **arguments: object) -> Self:
        """A new object with some of the constructor's arguments changed. It shares the rest."""
        given = dict(vars(self._contents))
        given.update(arguments)
        new = type(self)(**given)
        new._unseen = self._unseen
        return new

    def strict(self) -> Self:
        """A view that builds no vector from spelling, so ``view[word]`` refuses an unseen word.

        Documents and sentences leave such words out, as they do in a model with no subwords.
        """
        view = copy.copy(self)
        view._unseen = "refuse"
        return view

    def lenient(self) -> Self:
        """A view that builds vectors for unseen words in every query, without a warning."""
        view = copy.copy(self)
        view._unseen = "allow"
        return view

    # From words to vectors.

    def index(self, word: str) -> int | None:
        """The row of a word, or ``None`` if it is not in the vocabulary."""
        row = self._lookup.find(word)
        return row if row is not None and self.vectors[row].any() else None

    def count(self, word: str) -> int | None:
        """How often a word occurs in the corpus.

        ``None`` if it is outside the vocabulary or the counts are unknown, as in a word2vec file.
        """
        row = self._lookup.find(word)
        return None if row is None or self.frequencies is None else int(self.frequencies[row])

    def __getitem__(self, word: str | Iterable[str]) -> np.ndarray:
        if not isinstance(word, Iterable):
            raise TypeError(f"A word must be a string, not {type(word).__name__}.")
        with self._query() as query:
            return query.vectors([word])[0] if isinstance(word, str) else query.vectors(word)

    def get(self, word: str) -> np.ndarray | None:
        """Like ``embeddings[word]``, but ``None`` for a word that has no vector."""
        with self._query() as query:
            return query.vector(word)

    def _query(self) -> Query:
        return Query(
            self._lookup, self.vectors, self.subwords, self._unseen, self._unseen != "refuse"
        )

    # Queries about the corpus.

    def _corpus_vectors(self, terms: Iterable[Term], from_spelling: bool) -> np.ndarray:
        """A row for each word or vector. A word that the corpus lacks must have been asked for."""
        unseen: Unseen = "allow" if from_spelling or self._unseen == "allow" else "refuse"
        return Query(self._lookup, self.vectors, self.subwords, unseen).vectors(terms)

    @cached_property
    def _inverse_norms(self) -> np.ndarray:
        return inverse_norms(self.vectors)

    def similarity(self, first: str, second: str, *, from_spelling: bool = False) -> float:
        """The cosine between two words."""
        a, b = unit(self._corpus_vectors([first, second], from_spelling))
        return float(np.clip(a @ b, -1, 1))

    def n_similarity(
        self, first: Iterable[str], second: Iterable[str], *, from_spelling: bool = False
    ) -> float:
        """The cosine between the mean vectors of two lists of words."""
        lists = [[words] if isinstance(words, str) else list(words) for words in (first, second)]
        if not all(lists):
            raise InputError("One of the lists is empty. Give at least one word in each.")
        a, b = (unit(self._corpus_vectors(words, from_spelling).mean(axis=0)) for words in lists)
        return float(np.clip(a @ b, -1, 1))

    def most_similar(
        self,
        positive: Terms | None = None,
        negative: Terms | None = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        *,
        word: Terms | None = None,
        n: int | None = None,
        min_count: int = 0,
        hide_forms: bool = False,
        from_spelling: bool = False,
    ) -> list[tuple[str, float]]:
        """The nearest other words, as ``(word, cosine)`` with the nearest first.

        Call it as ``most_similar(word, n)``, or as gensim's method of this name. In a tie the more
        frequent word comes first.

        Parameters
        ----------
        positive, word : str, vector or list
            A list stands for the sum of its items: words at unit length, vectors as they are, or
            ``(item, weight)`` pairs.
        negative : str, vector or list
            What to subtract. An integer in this place is ``n``.
        topn, n : int
            How many words to list. ``topn=None`` gives an array of every row's cosine instead.
        clip_start, clip_end : int
            The range of rows that can be answers.
        restrict_vocab : int, optional
            Only so many of the first rows can be answers.
        min_count : int
            Leave out words that occur less often in the corpus.
        hide_forms : bool
            Leave out the :meth:`other_forms` of the query's words.
        from_spelling : bool
            Build a vector for a word that the corpus lacks, instead of refusing it.
        """
        if n is None and isinstance(negative, Real):
            n, negative = cast(int, negative), None
        if n is not None:
            check_integer("n", n, 1)
            topn = n
        terms = [
            term
            for side, sign in [(word, 1), (positive, 1), (negative, -1)]
            for term in weighted_terms(side, sign, self.words, self.dim)
        ]
        cosines = self._cosines(terms, from_spelling)
        if restrict_vocab:
            check_integer("restrict_vocab", restrict_vocab, 1)
            clip_start, clip_end = 0, restrict_vocab
        allowed = slice(clip_start, clip_end or None)
        if topn is None:
            return cosines[allowed]  # type: ignore[return-value]
        check_integer("topn", topn, 0)
        words = [term for term, _ in terms if isinstance(term, str)]
        cosines[self._hidden(words, allowed, min_count, hide_forms)] = -np.inf
        best = top(cosines, max(topn, 1))[:topn]
        return [(self.words[row], float(cosines[row])) for row in best]

    def _cosines(self, terms: list[tuple[Term, float]], from_spelling: bool) -> np.ndarray:
        """The cosine of every row with the weighted sum of the terms."""
        if not terms:
            raise InputError("The query is empty. Give a word, a vector or a list of them.")
        vectors = self._corpus_vectors((term for term, _ in terms), from_spelling)
        is_word = np.array([isinstance(term, str) for term, _ in terms])
        vectors[is_word] = unit(vectors[is_word])
        direction = unit(np.array([weight for _, weight in terms], vectors.dtype) @ vectors)
        if not direction.any():
            raise InputError("The query adds up to zeros, so no word is near it. Change its terms.")
        return np.clip(self.vectors @ direction * self._inverse_norms, -1, 1)

    def _hidden(
        self, words: list[str], allowed: slice, min_count: int, hide_forms: bool
    ) -> np.ndarray:
        """A mask of the rows that cannot answer a query about these words."""
        check_integer("min_count", min_count, 0)
        hidden = np.ones(len(self), bool)
        hidden[allowed] = self._inverse_norms[allowed] == 0
        if min_count:
            if self.frequencies is None:
                raise InputError(
                    "These vectors came without counts. Leave out `min_count`, or use the "
                    "model's .npz file."
                )
            hidden |= self.frequencies < min_count
        forms = [form for word in words for form in self.other_forms(word)] if hide_forms else []
        hidden[[row for row in map(self.index, words + forms) if row is not None]] = True
        return hidden

    def other_forms(self, word: str) -> list[str]:
        """The words of the vocabulary that differ from this one only in case, accents or ending.

        The endings differ by one added letter, or as those of many other pairs in the vocabulary
        do, such as -y and -ies. No language is assumed, and only spelling counts.
        """
        forms = self._lookup.forms(word)
        return other_forms(forms[0], self._lookup.rows) if len(forms) == 1 else []

    def analogy(
        self,
        a: str,
        b: str,
        c: str,
        n: int = 10,
        *,
        method: str = "3cosadd",
        from_spelling: bool = False,
    ) -> list[tuple[str, float]]:
        """The ``n`` best answers to "``a`` is to ``b`` as ``c`` is to what?", as ``(word, score)``.

        ``method`` is ``"3cosadd"``, ``"3cosmul"`` or ``"thesis"``: see :func:`solve_analogies`.
        """
        check_integer("n", n, 1)
        terms, known = self._corpus_vectors([a, b, c], from_spelling), map(self.index, (a, b, c))
        question = [len(self) + i if row is None else row for i, row in enumerate(known)]
        (rows,), (scores,) = solve_analogies(
            self.vectors, [question], method=method, n=min(n, len(self)), unseen=terms
        )
        return [(self.words[row], float(scores[i])) for i, row in enumerate(rows) if row >= 0]

    def doesnt_match(self, words: Iterable[str], *, from_spelling: bool = False) -> str:
        """The word that is furthest from the mean direction of all the words."""
        words = words.split() if isinstance(words, str) else list(words)
        if len(words) < 3:
            raise InputError("Among fewer than three words none is the odd one. Give more.")
        vectors = unit(self._corpus_vectors(words, from_spelling))
        return words[int(np.argmin(vectors @ vectors.mean(axis=0)))]

    # Text.

    def embed_documents(self, documents: Documents) -> np.ndarray:
        """The mean word vector of each document, as an array of shape (n, k).

        A document is a string or a list of tokens. Both go through the model's preprocessing and
        phrases, except that a token in the vocabulary is not preprocessed. Words with no vector are
        left out. A document that has none gets zeros, as do ``None``, NaN and ``pd.NA``.
        ``DocumentVectors`` pools the words better than a mean does.
        """
        means = []
        with self._query() as query:
            for words, counts in count_words(documents, self._lookup):
                table, found = query.table(words)
                totals = counts @ table
                totals /= np.maximum(counts @ found, 1)[:, None]
                means.append(totals.astype(self.vectors.dtype, copy=False))
        return np.concatenate(means) if len(means) > 1 else means[0]

    def embed_tokens(
        self, sentence: str | Iterable[str], *, normalize: bool = True
    ) -> TokenVectors:
        """A vector for each token of a sentence, which depends on the words around it.

        A row is the word's vector and then its projected context: [wΦw, cΦc], of 2k numbers, or
        [wΦw, lΦl, rΦr], of 3k, from TSCCA. The model must have been trained with ``contextual``.

        Parameters
        ----------
        sentence : str or list of str
            A string goes through the model's preprocessing and phrases. A list gets one row for
            each item: zeros if preprocessing leaves nothing of it, the mean if it splits into
            words, and the phrase's row if it is part of one.
        normalize : bool
            Give each part of k numbers unit length, so that word and context count alike.

        Returns
        -------
        words, vectors : list of str, and array of shape (len(words), 2k or 3k)
        """
        if (contexts := self.contexts) is None:
            raise InputError(
                "This model has no context projections. Train smoothed-cca, oscca or tscca with "
                "`contextual=True`, and save it as .npz."
            )
        with self._query() as query:
            boundary = str(self.metadata.get("unit", "line"))
            words, parts = embed_tokens(sentence, query, contexts, boundary)
        width = parts.shape[1] * self.dim
        return TokenVectors(words, (unit(parts) if normalize else parts).reshape(-1, width))

    # Other tools and files.

    @property
    def index_to_key(self) -> list[str]:
        """gensim's name for ``words``."""
        return self.words

    @property
    def key_to_index(self) -> Mapping[str, int]:
        """The row of each word, as in gensim."""
        return MappingProxyType(self._lookup.rows)

    @property
    def vector_size(self) -> int:
        """gensim's name for ``dim``."""
        return self.dim

    if not TYPE_CHECKING:  # A type checker would take every name for an attribute.

        def __getattr__(self, name: str) -> None:
            raise AttributeError(missing_attribute(name), name=name, obj=self)

    def __sklearn_clone__(self) -> Self:
        return self  # As an estimator's parameter, it would be copied for every fold.

    def to_frame(self) -> "pd.DataFrame":
        """A copy of the vectors as a data frame, with the words as its index."""
        import pandas as pd

        return pd.DataFrame(self.vectors, index=pd.Index(self.words, name="word"), copy=True)

    def to_gensim(self) -> "KeyedVectors":
        """A copy as gensim's ``KeyedVectors``, with the frequencies as its ``count`` attribute."""
        return keyed_vectors(self.words, self._lookup.rows, self.vectors, self.frequencies)

    def save(self, path: StrPath, format: str | None = None, *, force: bool = False) -> None:
        """Write a file. An existing one is replaced only once the new one is whole.

        Parameters
        ----------
        path : path
        format : {"npz", "word2vec-text", "word2vec-binary", "glove", "projector", "model2vec"}
            By default the suffix decides: ``.npz``, ``.vec`` or ``.txt``, ``.bin``, ``.glove``,
            ``.tsv``. Only ``npz`` keeps the whole model. ``model2vec`` writes a folder.
        force : bool
            Also replace a side file that is not from an earlier export: the ``_metadata.tsv`` of
            the Projector, or another program's files in a model2vec folder.
        """
        formats.write(self._contents, path, format, force)

    @classmethod
    def load(cls, path: StrPath, *, encoding: str | None = None) -> Self:
        """Read a model, a word2vec, GloVe or Projector file, or a table from R or pandas.

        The content decides the format, whatever the file is called. Vector files may be compressed.
        Nothing is ever unpickled. ``encoding`` is that of the words, if it cannot be told.
        A header may give up to 2**31 - 1 words and 100,000 dimensions. Of a word that is listed
        twice, the first vector is kept. In a table with several columns of text, that of the words
        must be called ``word``, and columns such as ``id`` and ``count`` are left out.
        Other tools write a row of zeros for a word that they lack, so such rows are left out.
        """
        return cls(**vars(formats.read(path, encoding)[1]))
