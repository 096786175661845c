"""The default model. Chapter 13 of the book derives it, in the order of ``_train``."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cca_embed.cluster.connection import Scheduler
from cca_embed.counts.context import BAG_POWERS, MAX_POSITIONS, Channel, Context
from cca_embed.counts.counts import Counts
from cca_embed.linalg import dense
from cca_embed.linalg.operators import WideOperator
from cca_embed.linalg.shifted import shifted_svd, strength
from cca_embed.models.base import CountModel, Fitted
from cca_embed.models.budget import Peak
from cca_embed.models.default.refining import (
    add_context_estimate,
    add_spelling,
    refining_columns,
    regression_bytes,
    unit_rows,
    whiten,
)
from cca_embed.models.default.roots import NEIGHBOR_WORDS, count_roots
from cca_embed.models.factorising import check_not_empty, context_side
from cca_embed.models.inputs import Data
from cca_embed.models.weighting import Diagonals, side_by_side
from cca_embed.runtime.checks import Allowed, Between
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import parallel_map

COMMON_SHARE = 1e-4  # A word is common from this share of the text.
TOPIC_POWER = 0.1  # In the bag, rare contexts say more about topic, and gain by this power.
FULL_TOPICS = 0.37  # A bag with this share of the positions' strength leaves them their weight.
LEAST_BALANCE = 1 / 3  # A weaker bag lowers that weight in proportion, but no further than this.


@dataclass(eq=False, repr=False, kw_only=True)
class SmoothedCCA(CountModel):
    """OSCCA with a wide context, smoothed context counts and subword smoothing.

    The context is a wide bag, which carries topic, and the two words on each side, which carry
    grammar. The bag keeps only the pairs that are clearly commoner than chance. Each channel's
    counts become about ``√n(w, c) / (n(w) n(c))^(1/4)`` (Stratos et al. 2015), with the commonest
    words damped. The positions count less in a text whose topics are weak. A word's row of U σ^γ,
    less the direction that stands for frequency, is moved towards what its contexts' vectors
    predict for it, and the space is partly whitened. Last, it is moved towards what its beginning
    and ending predict, if the two agree: the rarer, the further.

    A seed gives the same bytes at any thread count and memory budget. The SVD stops long before
    it converges, so the model offers no ``singular_values_``.

    Parameters
    ----------
    window : int
        The reach of the bag, up to 100. Time and memory grow with it.
    bag : {"root", "harmonic", "flat"}
        In the bag, a word at distance d counts 1/√d, 1/d or 1.
    bag_power : float
        The power of the bag's counts, from 0.25 to 0.5. Less discounts pairs that come in bursts.
    pruning : float or None
        A pair leaves the bag unless the root of its count passes the root of what chance would
        give by this much, and so does a word paired with itself. More is faster and smaller, and
        ``None`` keeps every pair.
    damping : float
        Common words count less, by this power of their frequency; 0 leaves them as CCA has them.
    neighbor_window : int
        The number of positions on each side that have a channel of their own.
    neighbor_weight : float
        The weight of an adjacent position beside a bag with strong topics. It falls as 1/√d for
        those further off. Raise it for grammar, lower it for topic; 0 leaves the positions out.
    neighbor_smoothing : float
        The power on the positions' context counts. 1 is plain CCA; less gives frequent
        neighbours, which are mostly function words, more say.
    singular_power : float
        The power γ of the singular values.
    context_weight : float
        The weight of what the contexts' vectors predict, beside the word's own row; 0 skips it.
    whitening : float
        From 0, which leaves the space alone, to 0.5, which gives every direction equal variance.
    subwords : bool
        Smooth by spelling, and give vectors to unseen words.
    subword_weight : float
        The weight of what spelling predicts for a rare word. It falls as the frequency grows.

    The shared parameters are those of ``EmbeddingModel`` and ``CountModel``.

    Examples
    --------
    >>> text = ["the cat sat on the mat", "the dog sat on the rug"]
    >>> SmoothedCCA(3, min_count=1).fit(text).embeddings_
    <Embeddings: 7 words, 3 dimensions, smoothed-cca>
    """

    method = "smoothed-cca"
    version = 4
    _allowed: ClassVar[Allowed] = {
        "bag": list(BAG_POWERS),
        "bag_power": Between(0.25, 0.5),
        "pruning": Between(0, 100),
        "damping": Between(0, 1),
        "neighbor_window": Between(1, MAX_POSITIONS),
        "neighbor_weight": Between(0, 100),
        "neighbor_smoothing": Between(0, 1),
        "singular_power": Between(0, 1),
        "context_weight": Between(0, 100),
        "whitening": Between(0, 0.5),
        "subword_weight": Between(0, 100),
    }

    window: int = 20
    bag: str = "root"
    bag_power: float = 0.4
    pruning: float | None = 0.3
    damping: float = 0.25
    neighbor_window: int = 2
    neighbor_weight: float = 0.52
    neighbor_smoothing: float = 0.7
    oversampling: int = 55
    power_iterations: int = 1
    singular_power: float = 0.3
    context_weight: float = 3.0
    whitening: float = 0.35
    subwords: bool = True
    subword_weight: float = 0.9
    contextual: bool = False
    scheduler: Scheduler = None

    def _context(self) -> Context:
        bag = Context.bag(self.window, self.bag)
        return bag + Context.positional(self.neighbor_window) if self.neighbor_weight else bag

    def _count(self, corpus: Data, release: bool) -> Counts:
        limits = self.min_count, self.max_vocab
        return count_roots(corpus, self._context(), *limits, self.bag_power, self.pruning, release)

    def _train(self, counts: Counts, seed: int) -> Fitted:
        words, f, k = counts.words, counts.frequencies, self.n_components
        omega = balance(weight(counts, self.damping, self.neighbor_smoothing), self.neighbor_weight)
        sketch, passes = k + 1 + self.oversampling, max(self.power_iterations, 1)
        Y, R, s = shifted_svd(omega, k + 1, sketch, passes, seed)  # U = Y R
        check_not_empty(len(s) - 1)
        basis = without_frequency(Y, R, s, f)
        contexts = subwords = None
        if self.contextual:
            dual = dense.matmul(Y, R / s @ basis)
            contexts = context_side(omega, dual, np.ones(len(s) - 1), counts.context)
        u = unit_rows(dense.matmul(Y, R * s**self.singular_power @ basis))
        parts = dict(zip(counts.context.channels, omega.parts, strict=True))
        del Y, omega, counts  # The steps below need the room.
        with progress("Refining", 2) as advance:
            add_context_estimate(u, parts, f, self.context_weight)
            del parts
            advance(1)
            whiten(u, f, self.whitening)
            if self.subwords:
                u, subwords = add_spelling(u, words, f, self.subword_weight)
            advance(1)
        return Fitted(u, subwords=subwords, contexts=contexts)

    def _peak(self, corpus: Data, size: int) -> Peak:
        k, context = self.n_components, self._context()
        svd, kept = super()._peak(corpus, size), len(context.channels) * k * self.contextual
        return Peak(
            max(svd.columns, refining_columns(k, context)) + kept,
            max(svd.other_bytes, regression_bytes(k, context, size)),
        )


def weight(roots: Counts, damping: float, neighbor_smoothing: float) -> WideOperator:
    """Ω: each channel's roots over (n(w) n(c))^(1/4), with common words damped."""
    f = roots.frequencies.astype(np.float64)
    commonness = f / max(COMMON_SHARE * f.sum(), f.min())
    by_word = f**-0.25 * (1 + commonness) ** -damping
    smoothed = f**neighbor_smoothing * (f.sum() / np.sum(f**neighbor_smoothing))

    def scalings(channel: Channel, rows: np.ndarray, columns: np.ndarray) -> Diagonals:
        # n(w) is f(w) times the context that a token has on average, and so is n(c).
        per_token = max(rows.sum(), 1) / f.sum()
        if channel.kind != "position":
            return by_word, by_word * commonness**-TOPIC_POWER / np.sqrt(per_token)
        return by_word, smoothed[:NEIGHBOR_WORDS] ** -0.25 / np.sqrt(per_token * abs(channel.reach))

    return side_by_side(roots, {c: roots.matrix(c) for c in roots.context.channels}, scalings)


def balance(omega: WideOperator, neighbor_weight: float) -> WideOperator:
    """Ω with its positions weighted, and by less if they would crowd out the bag's topics."""
    bag, *positions = omega.parts
    if not positions:
        return omega
    topics, grammar = parallel_map(strength, [WideOperator([bag]), WideOperator(positions)])
    if grammar:
        neighbor_weight *= np.clip(topics / grammar / FULL_TOPICS, LEAST_BALANCE, 1)
    return WideOperator([bag, *(p._replace(right=neighbor_weight * p.right) for p in positions)])


def without_frequency(Y: np.ndarray, R: np.ndarray, s: np.ndarray, f: np.ndarray) -> np.ndarray:
    """An orthonormal basis for the directions of U = Y R that do not stand for frequency.

    If words met by chance alone, Ω would have rank one, with a left vector near f^(1/4). One pass
    takes that to the direction s² Uᵗ f^(1/4). In ordinary text this is almost the first singular
    vector. When the text falls into separate topics it lies between theirs, so none is lost.
    """
    direction = s**2 * (f.astype(np.float32) ** 0.25 @ Y @ R)
    return np.linalg.qr(direction[:, None], mode="complete")[0][:, 1:]
