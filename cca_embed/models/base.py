"""The two bases of every model, and the way from a corpus to a model's own ``_train``.

A fit checks the parameters, reads the text, checks the memory budget, counts if the model is a
``CountModel``, calls ``_train`` and labels the result. ``fit`` and ``_fit`` below do just that.
"""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, cast

import numpy as np

from cca_embed.cluster.connection import connect
from cca_embed.cluster.counting import fetch_if_small
from cca_embed.counts.context import Context
from cca_embed.counts.counts import EARLIER_CONTEXT, Counts, is_counts_file
from cca_embed.counts.vocabulary import vocabulary_size
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.contexts import ContextProjections
from cca_embed.embeddings.subwords import Subwords
from cca_embed.models.budget import Peak, check_counting, svd_peak, threads_that_fit
from cca_embed.models.estimator import TextTransformer
from cca_embed.models.factorising import check_not_empty
from cca_embed.models.inputs import (
    Data,
    Input,
    count_words,
    read,
    read_like,
    selection,
    with_vocabulary,
)
from cca_embed.reading.conditions import Where
from cca_embed.reading.fields import TextField
from cca_embed.reading.sheets import Metadata
from cca_embed.runtime.checks import Allowed, Between, Seed, check_fields, resolve_seed
from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.threads import use_limits, use_threads
from cca_embed.text.phrases import PhraseList
from cca_embed.text.phrases.joiner import used_phrases
from cca_embed.text.preprocess import PreprocessSpec, get_preprocessor
from cca_embed.text.tokenizing import Corpus, ReadingOptions, check_options
from cca_embed.text.tokens import Tokens

if TYPE_CHECKING:
    from distributed import Client

READING = tuple(ReadingOptions.__annotations__)
"""The parameters that say how text becomes tokens."""
UNSAVED_PARAMS = (*READING, "n_jobs", "memory", "scheduler")
"""A file does not record these as they were given. It describes the text that was used."""
PRIVATE_PARAMS = ("where", "phrase_list", "metadata")
"""These can name people who are not in the text, so a fitted model's pickle withholds them."""
WITHHELD = "<withheld>"


class DefaultDimension(int):
    """A number of dimensions that nobody chose, and that therefore shrinks to fit a small text."""


class Fitted(NamedTuple):
    """What ``_train`` returns. ``vectors`` has a row for each word of the vocabulary.

    It has fewer columns than ``n_components`` if the text supports no more.
    """

    vectors: np.ndarray
    singular_values: np.ndarray | None = None
    subwords: Subwords | None = None
    contexts: ContextProjections | None = None


@dataclass(eq=False, repr=False)
class EmbeddingModel(TextTransformer):
    """The base of every model: a scikit-learn estimator from text to word vectors.

    Parameters
    ----------
    n_components : int
        The dimension of the vectors, up to 4,096. The default shrinks to what a small text
        supports. A number that you give is never changed: one that is too large is an error.
    window : int
        How many words on each side are context.
    min_count : int
        Words seen less often get no vector, and leave a gap in the window.
    max_vocab : int or None
        Keep at most this many of the most frequent words.
    preprocess : str or list
        ``"default"``, ``"none"``, ``"terms"``, ``"light"``, ``"heavy"`` or a list of steps. Counts
        and tokens bring their own, which ``"default"`` gives way to.
    encoding : str or None
        For files whose encoding cannot be told.
    text_field : str, list of str or None
        The fields or columns that hold the text, if they cannot be told.
    metadata : path, DataFrame or None
        A sheet of fields, joined by file name or by a shared id column.
    name_fields : str or None
        A pattern for the fields in the files' names, such as ``"{party}_{year}"``.
    unit : {"auto", "line", "paragraph", "document"}
        Where a window stops. ``"auto"`` is a line, but joins lines that were wrapped to a fixed
        width. Counts and tokens bring their own, which ``"auto"`` gives way to.
    where : str or list of str
        Conditions on a document's fields, such as ``"year>=1990"``.
    keep_repeats : bool
        Count every copy of a repeated unit, and not only the first five.
    dedupe : bool
        Keep only the first of equal units.
    phrases : bool
        Find phrases such as "human rights", and make each one word.
    phrase_list : path, list of str or None
        Phrases of your own to join.
    random_state : int or None
        The seed.
    n_jobs : int or None
        Threads; every core by default.
    memory : str, int or None
        A budget such as ``"2GB"``; by default 70% of the machine's or container's memory.

    Attributes
    ----------
    embeddings_ : Embeddings
    timings_ : dict
        Seconds spent ``"scanning"`` the text and on the ``"reduction"`` to vectors.
    """

    method: ClassVar[str]
    version: ClassVar[int] = 1
    """Rises whenever the method's vectors change, so that recorded results can be told stale."""
    _repeats_on_threads: ClassVar[bool] = True
    """Whether a seed gives the same vectors at any number of threads."""
    _allowed: ClassVar[Allowed] = {
        "n_components": Between(1, 4096),
        "min_count": Between(1),
        "max_vocab": Between(1),
    }
    """The range or the choices of each parameter. A subclass lists only those that it adds."""

    n_components: int = DefaultDimension(200)
    _: KW_ONLY
    window: int = 2
    min_count: int = 5
    max_vocab: int | None = None
    preprocess: PreprocessSpec = "default"
    encoding: str | None = None
    text_field: TextField = None
    metadata: Metadata = None
    name_fields: str | None = None
    unit: str = "auto"
    where: Where = ()
    keep_repeats: bool = False
    dedupe: bool = False
    phrases: bool = False
    phrase_list: PhraseList | None = None
    random_state: Seed = 0
    n_jobs: int | None = None
    memory: str | int | None = None

    # What a model defines.

    def _train(self, data: Any, seed: int, /) -> Fitted:
        """The method itself. ``data`` is ``Tokens``, or for a ``CountModel`` it is ``Counts``."""
        raise NotImplementedError

    def _context(self) -> Context:
        """The context that the model looks at."""
        return Context.positional(self.window)

    def _peak(self, corpus: Data, size: int) -> Peak:
        """The memory that a fit to the first ``size`` words holds and cannot spill to disk."""
        return Peak(columns=3 * self.n_components)

    # A fit.

    def fit(self, X: Input, y: object = None, *, keep_text: bool = True) -> Self:
        """Train on a path, documents, a DataFrame or ``Tokens``. ``y`` is ignored.

        A model that has ``partial_fit`` also takes counts, and keeps what it read so that it can
        add to it. With ``keep_text=False`` it does not, and needs less memory.
        """
        with self._resources() as client:
            started, seed = time.perf_counter(), resolve_seed(self.random_state)
            corpus = read(X, self._reading(), client)
            self._fit(corpus, seed, started, release=not keep_text and not isinstance(X, Tokens))
            self._remember(corpus if keep_text else None)
        return self

    @contextmanager
    def _resources(self) -> Iterator["Client | None"]:
        """Check the parameters, then hold a block to the model's threads, budget and cluster."""
        self._validate()
        scheduler = getattr(self, "scheduler", None)
        with use_limits(self.n_jobs, self.memory), connect(scheduler) as client:
            yield client

    def _validate(self) -> None:
        """Refuse bad parameters before any work is done."""
        for name in PRIVATE_PARAMS:
            if isinstance(value := getattr(self, name), str) and value == WITHHELD:
                raise InputError(f"A fitted model's pickle leaves out `{name}`. Set it again.")
        check_fields(self)
        check_options(self._reading())
        self._context()

    def _fit(self, corpus: Data, seed: int, started: float, release: bool = False) -> None:
        """Train on a corpus that has been read. With ``release``, counting may empty it."""
        with use_threads(self._check_memory(corpus)):
            scanned = [self._prepare(corpus, release)]
            halfway = time.perf_counter()
            fitted = self._train(scanned.pop(), seed)  # it may free the counts when it is done
        if (found := self._dimension(fitted.vectors.shape[1])) < self.n_components:
            log.info(
                f"This text supports only {found:,} dimensions, so the vectors have that many."
            )
        self.embeddings_ = self._label(corpus, fitted, seed)
        if fitted.singular_values is not None:
            self.singular_values_ = fitted.singular_values
        self.timings_ = {"scanning": halfway - started, "reduction": time.perf_counter() - halfway}

    def _check_memory(self, corpus: Data) -> int | None:
        """Refuse a budget that is too small, and return the number of threads that it allows."""
        size = self._vocabulary_size(corpus)
        if self.n_components > size:
            return None  # the vectors will be fewer and shorter than the estimate assumes
        return threads_that_fit(corpus, size, self.n_components, self._peak(corpus, size))

    def _prepare(self, corpus: Data, release: bool = False) -> Counts | Tokens:
        """What ``_train`` is given."""
        if not isinstance(corpus, Tokens):
            raise InputError(f"{self.method} needs the text itself, not counts. Train on the text.")
        return corpus

    def _dimension(self, largest: int) -> int:
        """The number of dimensions to give, for a text that supports at most ``largest``."""
        check_not_empty(largest)
        if self.n_components > largest and not isinstance(self.n_components, DefaultDimension):
            raise InputError(
                f"This text supports at most {largest:,} dimensions, not {self.n_components:,}. "
                f"Use `n_components={largest}`, lower `min_count`, or add text."
            )
        return int(min(self.n_components, largest))

    def _label(self, corpus: Data, fitted: Fitted, seed: int) -> Embeddings:
        """Attach the words to the vectors, with a record of how they were made."""
        size, dimension = fitted.vectors.shape
        parameters = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
            if name not in UNSAVED_PARAMS
        }
        parameters |= {"n_components": dimension, "random_state": seed, "unit": corpus.unit}
        parameters |= {"preprocess": corpus.preprocess, **selection(self._reading())}
        parameters.pop("where", None)  # a condition names what was left out
        metadata: dict[str, Any] = {"method": self.method, "parameters": parameters}
        metadata |= {"n_tokens": corpus.n_tokens, "unit": corpus.unit}
        if corpus.provenance is not None:
            metadata["provenance"] = corpus.provenance.to_json()
        return Embeddings(
            corpus.words[:size],
            np.ascontiguousarray(fitted.vectors, np.float32),
            frequencies=corpus.frequencies[:size],
            preprocess=corpus.preprocess,
            phrases=used_phrases(corpus.phrases, corpus.words),
            metadata=metadata,
            subwords=fitted.subwords,
            contexts=fitted.contexts,
        )

    def _remember(self, corpus: Data | None) -> None:
        """Only a ``CountModel`` has a use for the text after a fit."""

    def _reading(self) -> ReadingOptions:
        return cast(ReadingOptions, {name: getattr(self, name) for name in READING})

    def _vocabulary_size(self, corpus: Data) -> int:
        return vocabulary_size(corpus.frequencies, self.min_count, self.max_vocab)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the fitted model: no text, and nothing about what was left out."""
        state = {name: value for name, value in vars(self).items() if name != "_text"}
        if "embeddings_" in state:
            given = (
                n for n in PRIVATE_PARAMS if not isinstance(state[n], tuple | None) or state[n]
            )
            state |= dict.fromkeys(given, WITHHELD)
        return state

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Unlike a pickle, a copy stays in this process and so keeps everything."""
        copy = replace(self)
        vars(copy).update(deepcopy(vars(self), memo))
        return copy

    # Parts of a fit, for callers that share work between several.

    def tokenize(self, X: Corpus) -> Tokens:
        """Read a corpus with this model's options, in this process."""
        if isinstance(X, Counts) or is_counts_file(X):
            raise InputError("This needs the text itself, not counts. Give the text.")
        self._validate()
        with use_limits(self.n_jobs, self.memory):
            return cast(Tokens, read(X, self._reading()))

    def scan(self, X: Input) -> Counts | Tokens:
        """Run the first phase alone, for any model with the same :meth:`scan_key` to fit."""
        with self._resources():
            return self._prepare(read(X, self._reading()))

    def scan_key(self) -> str:
        """Equal for two models exactly when one :meth:`scan` serves both."""
        options = {**self._reading(), "preprocess": get_preprocessor(self.preprocess).spec}
        return json.dumps(options, default=lambda v: v.to_json() if hasattr(v, "iloc") else repr(v))

    def refit(self, tokens: Tokens, words: Sequence[str]) -> Embeddings:
        """The vectors of a resample, on a vocabulary held fixed. The model is left as it is.

        The tokens are used as they are, whatever the reading options say. The vocabulary is those
        of ``words`` that occur in them, in that order, whatever its limits say.
        """
        self._validate()
        with use_limits(self.n_jobs, self.memory):
            tokens, size = with_vocabulary(tokens, words)
            model = replace(self, min_count=1, max_vocab=size)
            model._fit(tokens, resolve_seed(self.random_state), time.perf_counter(), release=True)
        return model.embeddings_


@dataclass(eq=False, repr=False)
class CountModel(EmbeddingModel):
    """A model whose ``_train`` needs only the counts of its ``_context``.

    It can therefore train on a counts file, and take more text later. Each of the following
    parameters belongs to the subclasses that declare it.

    Parameters
    ----------
    oversampling : int
        Extra columns p in the randomized SVD's sketch.
    power_iterations : int
        Its number q of power iterations.
    contextual : bool
        Keep the context projections, so that ``Embeddings.embed_tokens`` works. The word vectors
        stay the same, and the model grows by their size for each channel of the context.
    scheduler : str, ``distributed.Client`` or None
        A Dask scheduler's address, a client, or ``"local"`` to start a cluster on this machine.
        The workers then read the input and count it. As Dask requires, a script that starts a
        cluster needs an ``if __name__ == "__main__"`` guard.

    Attributes
    ----------
    n_entries_ : int
        The number of non-zero counts, which sets the cost of the reduction.
    singular_values_ : array of shape (n_components,)
        For the methods that factorise a matrix.
    """

    _allowed: ClassVar[Allowed] = {"oversampling": Between(0), "power_iterations": Between(0, 100)}

    def _count(self, corpus: Data, release: bool) -> Counts:
        """The counts that ``_train`` is given. With ``release``, the tokens are not used again."""
        return count_words(corpus, self._context(), self.min_count, self.max_vocab)

    def _peak(self, corpus: Data, size: int) -> Peak:
        return svd_peak(self.n_components, getattr(self, "oversampling", 0), size)

    def _prepare(self, corpus: Data, release: bool = False) -> Counts:
        counts = fetch_if_small(self._count(corpus, release))
        self.n_entries_ = counts.n_entries
        return counts

    def _fit(self, corpus: Data, seed: int, started: float, release: bool = False) -> None:
        model = self._suited_to(corpus)
        EmbeddingModel._fit(model, corpus, seed, started, release)
        self._copy_results(model)

    def _suited_to(self, corpus: Data | None) -> Self:
        """The model itself, or a copy with the context of counts from an earlier release."""
        parameters, usual = self.get_params(), type(self)().get_params()
        earlier = {
            n: v for n, v in EARLIER_CONTEXT.items() if n in usual and parameters[n] == usual[n]
        }
        if not earlier or not isinstance(corpus, Counts) or corpus.holds(self._context()):
            return self
        model = replace(self).set_params(**earlier)
        return model if corpus.holds(model._context()) else self

    def _copy_results(self, model: Self) -> None:
        vars(self).update({name: v for name, v in vars(model).items() if name.endswith("_")})

    def count(self, X: Input) -> Counts:
        """Count every word in this model's context, to save, merge or fit later."""
        with self._resources() as client:
            counts = self._to_keep(self._count_all(read(X, self._reading(), client)), client)
        return replace(counts, defaults={"method": self.method, "window": int(self.window)})

    def scan(self, X: Input) -> Counts:
        with self._resources() as client:
            corpus = read(X, self._reading(), client)
            self._check_memory(corpus)
            context = self._suited_to(corpus)._context()
            counts = count_words(corpus, context, self.min_count, self.max_vocab)
            return self._to_keep(counts, client)

    def scan_key(self) -> str:
        limits = [str(self.min_count), str(self.max_vocab)]
        return super().scan_key() + json.dumps([str(self._context()), *limits])

    def fit_path(
        self, X: Input, power_iterations: Iterable[int]
    ) -> Iterator[tuple[int, Embeddings]]:
        """Yield ``(q, embeddings)`` for each q in rising order, counting the text only once.

        Each result equals that of a separate fit with ``power_iterations=q``.
        """
        seed = resolve_seed(self.random_state)
        steps = {q: replace(self).set_params(power_iterations=q) for q in power_iterations}
        if not steps:
            raise InputError("`power_iterations` is empty. Give at least one value.")
        for step in steps.values():
            step.set_params(random_state=seed)._validate()
        counts = self.scan(X)
        for q in sorted(steps):
            step = steps.pop(q).fit(counts, keep_text=False)
            self._copy_results(step)
            yield q, step.embeddings_

    def partial_fit(self, X: Input, y: object = None) -> Self:
        """Add text, new words included. The result equals one fit to all of the text so far.

        But ``phrases`` are found in the first text alone, and repeats are looked for within each
        text. After an error the model is as it was, without the new text.

        A pickle holds none of the text, so an unpickled model cannot take more. To add
        text in a later run, save the result of :meth:`count`, fit that, and go on from there.
        """
        from cca_embed.counts.merging import add_up

        earlier = getattr(self, "_text", None)
        if earlier is None and hasattr(self, "embeddings_"):
            raise InputError(
                "This model no longer has its earlier text: it was pickled, or fitted on a "
                "cluster. Fit the earlier text or its saved counts again, and then add the new."
            )
        with self._resources() as client:
            started, seed = time.perf_counter(), resolve_seed(self.random_state)
            count = self._suited_to(earlier)._count_all
            parts = [("the earlier text", count(earlier))] if earlier else []
            new = (
                read_like(earlier, X, self._reading())
                if earlier
                else read(X, self._reading(), client)
            )
            total = add_up([*parts, ("the new text", count(new))])
            del parts, new
            self._fit(total, seed, started)
            self._remember(total)
        return self

    def _count_all(self, corpus: Data) -> Counts:
        check_counting(corpus, self._context())
        return count_words(corpus, self._context())

    def _to_keep(self, counts: Counts, client: "Client | None") -> Counts:
        """The counts, fetched from the workers unless the caller's own client will outlast us."""
        asked = selection(self._reading()) | {"phrases": self.phrases}
        stays_open = client is getattr(self, "scheduler", None)
        return replace(counts if stays_open else counts.fetched(), asked=asked)

    def _remember(self, corpus: Data | None) -> None:
        at_hand = isinstance(corpus, Tokens) or (isinstance(corpus, Counts) and corpus.is_local)
        self._text = corpus if at_hand else None
