"""gensim's word2vec behind the shared interface."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from cca_embed.counts.context import Context
from cca_embed.models.base import EmbeddingModel, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.inputs import Data
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.runtime.errors import InputError, import_extra
from cca_embed.runtime.progress import Advance, progress
from cca_embed.runtime.spill import scratch_path
from cca_embed.runtime.threads import thread_count
from cca_embed.text.tokens import LINE_END, Tokens

if TYPE_CHECKING:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

BATCH_WORDS = 10_000  # the size of gensim's buffer
LONGEST_LINE = 1000
_GENSIM_BYTES, _BYTES_PER_WORD = 80 * 10**6, 300  # its libraries and buffers; its vocabulary


@dataclass(eq=False, repr=False, kw_only=True)
class Word2VecModel(EmbeddingModel):
    """The base of ``CBOW`` and ``SkipGram``. The defaults are gensim's, except for the dimension.

    Threads update shared vectors without locks, so a run repeats only with ``n_jobs=1``. Lines are
    folded every 1,000 words.

    Parameters
    ----------
    min_count : int
        Words seen less often get no vector. As in gensim, the window closes over them.
    epochs : int
        Passes over the text.
    learning_rate : float
        The first step size, which falls linearly to 0.0001.
    negative : int
        Noise words drawn for each prediction.
    sample : float
        Words above about this share of the text are randomly skipped; 0 keeps them all.
    """

    _skip_gram: ClassVar[bool]
    _repeats_on_threads = False
    _allowed: ClassVar[Allowed] = {
        "epochs": Between(1),
        "learning_rate": Between(1e-4, 1),
        "negative": Between(1, 1000),
        "sample": Between(0, 0.5),
    }

    window: int = 5
    epochs: int = 5
    learning_rate: float = 0.025
    negative: int = 5
    sample: float = 1e-3

    def _train(self, tokens: Tokens, seed: int) -> Fitted:
        size = self._vocabulary_size(tokens)
        frequencies = tokens.frequencies[:size].tolist()
        # gensim shares a file among its threads by bytes, so every name has the same length.
        names = [str(i).zfill(len(str(size))) for i in range(size)]
        with scratch_path() as path:
            longest = _write_ids(tokens, names, path)
            k = self._dimension(size if longest > 1 else 0)
            model = import_extra("gensim", "gensim").models.Word2Vec(
                sg=int(self._skip_gram),
                vector_size=k,
                window=self.window,
                min_count=1,
                alpha=self.learning_rate,
                negative=self.negative,
                sample=self.sample,
                seed=seed,
                workers=thread_count(),
            )
            model.build_vocab_from_freq(dict(zip(names, frequencies, strict=True)))
            with progress("Training", self.epochs) as advance:
                model.train(
                    **_route(model, path, longest),
                    total_words=sum(frequencies),
                    epochs=self.epochs,
                    callbacks=[_reporter(advance)],
                )
        vectors = model.wv[names]
        if not np.isfinite(vectors).all():
            raise InputError("Training diverged. Lower `learning_rate`.")
        return Fitted(vectors)

    def _validate(self) -> None:
        super()._validate()
        import_extra("gensim", "gensim")

    def _peak(self, corpus: Data, size: int) -> Peak:
        return Peak(4 * self.n_components, _GENSIM_BYTES + _BYTES_PER_WORD * size)

    def _context(self) -> Context:
        return Context.bag(self.window, "flat")


@dataclass(eq=False, repr=False, kw_only=True)
class CBOW(Word2VecModel):
    """Predict each word from the mean of its context (Mikolov et al. 2013), trained by gensim.

    A run repeats only with ``n_jobs=1``. The parameters are those of ``EmbeddingModel`` and
    ``Word2VecModel``: ``epochs``, ``learning_rate``, ``negative`` and ``sample``.

    Examples
    --------
    >>> CBOW(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, cbow>
    """

    method = "cbow"
    _skip_gram = False


@dataclass(eq=False, repr=False, kw_only=True)
class SkipGram(Word2VecModel):
    """Predict each context word from the word itself (Mikolov et al. 2013), trained by gensim.

    A run repeats only with ``n_jobs=1``. The parameters are those of ``EmbeddingModel`` and
    ``Word2VecModel``: ``epochs``, ``learning_rate``, ``negative`` and ``sample``.

    Examples
    --------
    >>> SkipGram(2, min_count=1).fit(["red rose be red red"]).embeddings_
    <Embeddings: 3 words, 2 dimensions, skipgram>
    """

    method = "skipgram"
    _skip_gram = True


def _route(model: "Word2Vec", path: Path, longest: int) -> dict[str, object]:
    """``corpus_file``, which runs no Python for each token, unless it would lose words.

    It reads one line more than its buffer holds, and drops what subsampling leaves no room for.
    """
    from gensim.models.word2vec import LineSentence

    facts = model.wv.expandos
    kept = np.average(facts["sample_int"] / 2**32, weights=facts["count"])
    if kept * (BATCH_WORDS + longest) < 0.98 * BATCH_WORDS:
        return {"corpus_file": str(path)}
    return {"corpus_iterable": LineSentence(path)}


def _write_ids(tokens: Tokens, names: list[str], path: Path) -> int:
    """Write the vocabulary's tokens as numbers, and return the length of the longest line.

    Numbers survive gensim's splitting whatever a word holds. Long lines are folded.
    """
    lookup, run, longest = np.array([*names, "\n"], dtype=object), 0, 0
    try:
        with path.open("w", encoding="ascii", newline="") as file:
            for block in tokens.blocks():
                ids = block[block < len(names)]
                places = np.arange(len(ids))
                column = places - np.maximum.accumulate(np.where(ids < 0, places, -1 - run))
                run = int(column[-1]) if len(ids) else run
                longest = int(column.max(initial=longest))
                folds = np.flatnonzero((column > 1) & (column % LONGEST_LINE == 1))
                text = " ".join(lookup[np.insert(ids, folds, LINE_END)].tolist())
                file.write(text + " ")
    except OSError as error:
        raise InputError(
            f"Cannot write to {tempfile.gettempdir()}: {error.strerror or error}. "
            "Free some space, or point TMPDIR at a larger disk."
        ) from error
    return min(longest, LONGEST_LINE)


def _reporter(advance: Advance) -> "CallbackAny2Vec":
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):
        def on_epoch_end(self, model: "Word2Vec") -> None:
            advance(1)

    return Reporter()
