"""The default model."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from cca_embed.cluster.connection import Scheduler
from cca_embed.counts.context import Channel, Context
from cca_embed.counts.counts import Counts
from cca_embed.embeddings.subwords import Subwords
from cca_embed.linalg import dense
from cca_embed.linalg.operators import WideOperator
from cca_embed.linalg.shifted import shifted_svd
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.default.refining import (
    add_context_estimate,
    context_columns,
    regress,
    regression_bytes,
    scale_columns,
    whiten,
)
from cca_embed.models.default.roots import count_roots, scaled_roots
from cca_embed.models.default.spelling import add_subword_vectors, spelling_bytes
from cca_embed.models.factorising import (
    check_not_empty,
    context_side,
)
from cca_embed.models.inputs import Data
from cca_embed.models.weighting import Diagonals, scaled_counts
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import parallel_for, slices

SUBWORD_FREQUENCY = 50  # τ: past it, spelling's weight falls with a word's frequency
SUBWORD_FLATTENING = 0.25  # averaging favours the leading dimensions; σ to minus this undoes it
AGREEMENT = 0.2  # the cosine with a word's own vector from which its spelling counts in full
CHECKED_GAIN = 1.25  # spelling that has been checked deserves more weight


@dataclass(eq=False, repr=False, kw_only=True)
class SmoothedCCA(CountModel):
    """OSCCA with a wide context, smoothed context counts and subword smoothing.

    The context has three channels: a bag weighted by 1/distance, which carries topic, and the
    word on each side, which carries grammar. A channel's counts become
    ``√n(w, c) / (n(w) n(c))^(1/4)`` (Stratos et al. 2015). For the two positions, n(c) is first
    raised to a smoothing power and rescaled to the same total (Levy et al. 2015). The first
    singular vector encodes only frequency and is dropped. A word's row of U σ^γ, at unit length,
    is moved towards what its contexts' vectors predict for it, and the space is partly whitened.
    Last, it is moved towards what its spelling predicts, if the two agree: the rarer, the further.

    A seed gives the same bytes at any thread count and memory budget. For the vectors of version
    0.1, set ``warm_up=False, context_weight=0, whitening=0, subword_check=False``.

    Parameters
    ----------
    window : int
        The reach of the bag, up to 100. Time and memory grow with it.
    neighbor_weight : float
        The weight of the two adjacent positions beside the bag. Raise it for grammar, lower it
        for topic; 0 leaves them out.
    neighbor_smoothing : float
        The power on the positions' context counts. 1 is plain CCA; less gives frequent
        neighbours, which are mostly function words, more say.
    singular_power : float
        The power γ of the singular values.
    subwords : bool
        Smooth by spelling, and give vectors to unseen words.
    subword_weight : float
        λ: spelling's weight is in proportion to λ (τ / (τ + f(w)))^(1/4), where τ = 50.
    subword_check : bool
        Fit a map from spelling to meaning, and leave it out for a word whose contexts disagree.
        Otherwise every word moves towards those that are spelled like it.
    warm_up : bool
        Start the SVD from that of the commonest words, in place of its first pass, and round the
        matrix to four bytes an entry. This halves its memory, and the seed matters less.
    context_weight : float
        The weight of what the contexts' vectors predict, beside the word's own row; 0 skips it.
    whitening : float
        From 0, which leaves the space alone, to 0.5, which gives every direction equal variance.

    The shared parameters are those of ``EmbeddingModel`` and ``CountModel``.

    Examples
    --------
    >>> text = ["the cat sat on the mat", "the dog sat on the rug"]
    >>> SmoothedCCA(3, min_count=1).fit(text).embeddings_
    <Embeddings: 7 words, 3 dimensions, smoothed-cca>
    """

    method = "smoothed-cca"
    version = 2
    _allowed: ClassVar[Allowed] = {
        "neighbor_weight": Between(0, 100),
        "neighbor_smoothing": Between(0, 1),
        "singular_power": Between(0, 1),
        "subword_weight": Between(0, 100),
        "context_weight": Between(0, 100),
        "whitening": Between(0, 0.5),
    }

    window: int = 20
    oversampling: int = 55
    power_iterations: int = 1
    neighbor_weight: float = 0.5
    neighbor_smoothing: float = 0.6
    singular_power: float = 0.3
    subwords: bool = True
    subword_weight: float = 0.85
    subword_check: bool = True
    warm_up: bool = True
    context_weight: float = 3.0
    whitening: float = 0.35
    contextual: bool = False
    scheduler: Scheduler = None

    def _train(self, counts: Counts, seed: int) -> Fitted:
        # Weight: Ω.
        omega = weight(counts, self.neighbor_weight, self.neighbor_smoothing, self.warm_up)
        # Factorise. The first singular vector only says how common a word is.
        k, size = self.n_components + 1, self.n_components + 1 + self.oversampling
        ((U, s),) = shifted_svd(omega, k, size, [self.power_iterations], seed, self.warm_up)
        U, s = U[:, 1:], s[1:]
        check_not_empty(len(s))
        # Finish: scale the dimensions, look at the contexts again, whiten, and add spelling.
        contexts = context_side(omega, U, s, counts.context) if self.contextual else None
        vectors = scale_dimensions(U, s, self.singular_power)
        parts, counts = list(omega.parts), replace(counts, matrices=[])
        del U, omega  # the last steps need the room
        with progress("Refining", 2) as advance:
            add_context_estimate(vectors, parts, counts.frequencies, self.context_weight)
            del parts
            advance(1)
            whiten(vectors, counts.frequencies, self.whitening)
            subwords = self._spell(vectors, counts, s) if self.subwords else None
            advance(1)
        return Fitted(vectors, s, subwords, contexts)

    def _count(self, corpus: Data, release: bool) -> Counts:
        if not self.warm_up:
            return super()._count(corpus, release)
        return count_roots(corpus, self._context(), self.min_count, self.max_vocab, release)

    def _spell(self, vectors: np.ndarray, counts: Counts, s: np.ndarray) -> Subwords:
        if self.subword_check:
            return add_checked_spelling(vectors, counts, self.subword_weight)
        return add_spelling(vectors, counts, s, self.subword_weight)

    def _context(self) -> Context:
        bag = Context.bag(self.window)
        return bag + Context.positional(1) if self.neighbor_weight else bag

    def _peak(self, corpus: Data, size: int) -> Peak:
        k, channels = self.n_components, len(self._context().channels)
        svd = super()._peak(corpus, size)
        refining = context_columns(k, channels) if self.context_weight else 0
        spelling = spelling_bytes(corpus.words[:size]) if self.subwords else 0
        return Peak(
            max(svd.columns, refining) + (channels * k if self.contextual else 0),
            max(svd.other_bytes, spelling, regression_bytes(k, channels, size)),
        )


def weight(
    counts: Counts, neighbor_weight: float, neighbor_smoothing: float, roots: bool = True
) -> WideOperator:
    """Ω: for each channel, √n(w, c) / (n(w) n(c))^(1/4). The counts may be ``roots`` already."""
    f = counts.frequencies.astype(np.float64)

    def scalings(channel: Channel, rows: np.ndarray, columns: np.ndarray) -> Diagonals:
        # n(w) is f(w) times the context that a token has on average, and so is n(c).
        adjacent = channel.kind == "position"
        smoothed = f ** (neighbor_smoothing if adjacent else 1)
        smoothed *= f.sum() / smoothed.sum()
        per_token = max(rows.sum(), 1) / f.sum()
        share = (neighbor_weight if adjacent else 1) / np.sqrt(per_token)
        return f**-0.25, share * smoothed**-0.25

    return scaled_roots(counts, scalings) if roots else scaled_counts(counts, 0.5, scalings)


def scale_dimensions(U: np.ndarray, s: np.ndarray, power: float) -> np.ndarray:
    """u(w): the rows of U σ^power, at unit length."""
    return scale_columns(U, s**power, unit_rows=True)


def add_checked_spelling(vectors: np.ndarray, counts: Counts, strength: float) -> Subwords:
    """Add p(w) = s(w) B to each unit row, as far as they agree. Returns what gives p(w)."""
    subwords = Subwords(counts.words, counts.frequencies, vectors.copy(), prior=2, stem_weight=2)
    spelled = np.zeros_like(vectors)
    add_subword_vectors(subwords, np.ones(len(vectors)), spelled)
    B = regress(vectors, [spelled], counts.frequencies)
    dense.matmul(subwords.units, B, out=subwords.units)
    weights = (CHECKED_GAIN * strength * _rarity(counts)).astype(np.float32)

    def add(rows: slice) -> None:
        u, p = vectors[rows], spelled[rows] @ B
        length = np.sqrt(np.einsum("ij,ij->i", p, p)).clip(1e-12)
        trust = (np.einsum("ij,ij->i", p, u) / length / AGREEMENT).clip(0, 1)
        trust[~u.any(axis=1)] = 1  # a word with no context has nothing to disagree with
        p *= (weights[rows] * trust / np.sqrt(length))[:, None]
        u += p

    parallel_for(add, slices(len(vectors), dense.BLOCK_ROWS))
    return subwords


def add_spelling(vectors: np.ndarray, counts: Counts, s: np.ndarray, strength: float) -> Subwords:
    """Add λ (τ / (τ + f(w)))^(1/4) s(w) to each row. Returns what gives s(w) for unseen words."""
    flattened = scale_columns(vectors, (s / np.median(s)) ** -SUBWORD_FLATTENING)
    subwords = Subwords(counts.words, counts.frequencies, flattened)
    add_subword_vectors(subwords, strength * _rarity(counts), vectors)
    return subwords


def _rarity(counts: Counts) -> np.ndarray:
    return (SUBWORD_FREQUENCY / (SUBWORD_FREQUENCY + counts.frequencies)) ** 0.25
