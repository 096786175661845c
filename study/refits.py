"""How far a resample's SVD must converge, and whether it may start from the full fit's subspace.

Everything is set against ten power iterations that start cold, as a fit does, on the State of the
Union addresses, with the default model but for its spelling. ``width`` is the root mean square
distance of the resamples' cosines from the full fit's, ``share`` the neighbours' mean share, and
``seed`` the part of that squared distance which the whole corpus shows with no resampling.
"""

from collections.abc import Iterator

import numpy as np

from cca_embed import SmoothedCCA, datasets
from cca_embed.counts.vocabulary import vocabulary_size
from cca_embed.evaluation.store import settings_of
from cca_embed.linalg.operators import WideOperator
from cca_embed.linalg.shifted import shifted_svd
from cca_embed.models.default.refining import add_context_estimate, whiten
from cca_embed.models.default.roots import count_roots
from cca_embed.models.inputs import with_vocabulary
from cca_embed.models.smoothed_cca import scale_dimensions, weight
from cca_embed.text import Tokens, tokenize
from study import Job

MODEL = SmoothedCCA(subwords=False)
COLD, WARM = [1, 2, 3, 10], [0, 1, 2]
RESAMPLES, QUERIES, FEWEST = 3, 300, 100
SKETCH = MODEL.n_components + 1 + MODEL.oversampling


def jobs() -> Iterator[Job]:
    settings = {"corpus": "sotu", "resamples": RESAMPLES, **settings_of(MODEL)}
    yield Job("sotu", settings, _rows)


class _Started:
    """A matrix whose first power step takes a given subspace in place of the random one."""

    def __init__(self, A: WideOperator, start: np.ndarray) -> None:
        self.shape, self.dtype, self._A, self._starts = A.shape, A.dtype, A, [start]

    def power_step(self, Q: np.ndarray, halved: bool) -> np.ndarray:
        if self._starts:
            Q[:] = np.linalg.qr(self._starts.pop()).Q
        return self._A.power_step(Q, halved)


def _matrix(tokens: Tokens, words: list[str]) -> tuple[WideOperator, np.ndarray, np.ndarray]:
    """Ω for those of the words that occur, their frequencies, and their places among the words."""
    tokens, size = with_vocabulary(tokens, words)
    counts = count_roots(tokens, MODEL._context(), max_vocab=size)
    place = {word: row for row, word in enumerate(words)}
    omega = weight(counts, MODEL.neighbor_weight, MODEL.neighbor_smoothing)
    return omega, counts.frequencies, np.array([place[word] for word in counts.words])


def _rows() -> Iterator[dict[str, object]]:
    tokens = tokenize(datasets.speeches("sotu"))
    words = tokens.words[: vocabulary_size(tokens.frequencies, MODEL.min_count)]
    asked = np.random.default_rng(0).choice(np.sum(tokens.frequencies >= FEWEST), QUERIES, False)

    def cosines(
        U: np.ndarray, s: np.ndarray, A: WideOperator, f: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        kept = slice(1, MODEL.n_components + 1)
        vectors = np.full((len(words), MODEL.n_components), np.nan, np.float32)
        units = scale_dimensions(U[:, kept], s[kept], MODEL.singular_power)
        add_context_estimate(units, list(A.parts), f, MODEL.context_weight)
        whiten(units, f, MODEL.whitening)
        vectors[rows] = units
        found = vectors[asked] @ vectors.T
        found[np.arange(QUERIES), asked] = np.nan
        return found

    def nearest(found: np.ndarray) -> np.ndarray:
        return np.argsort(-found, axis=1)[:, :10]

    whole, f, rows = _matrix(tokens, words)
    ((basis, s),) = shifted_svd(whole, SKETCH, SKETCH, COLD[-1:], 0)
    full = cosines(basis, s, whole, f, rows)
    near = nearest(full)

    def errors(found: np.ndarray) -> tuple[float, float]:
        z, own = (
            np.arctanh(np.take_along_axis(c, near, 1).clip(-0.999, 0.999)) for c in (found, full)
        )
        return np.nanmean((z - own) ** 2), (
            nearest(found)[:, :, None] == near[:, None]
        ).sum() / near.size

    results: dict[tuple[str, int], list[tuple[float, float]]] = {}
    for seed in range(RESAMPLES + 1):
        A, f, rows = _matrix(tokens.resample(seed) if seed else tokens, words)
        for start, stops, matrix in [("cold", COLD, A), ("warm", WARM, _Started(A, basis[rows]))]:
            path = shifted_svd(
                matrix, MODEL.n_components + 1, SKETCH, stops, seed + 1, start == "cold"
            )
            for q, (U, s) in zip(stops, path, strict=True):
                results.setdefault((start, q), []).append(errors(cosines(U, s, A, f, rows)))
    for (start, q), ((noise, _), *resampled) in results.items():
        squared, share = np.mean(resampled, axis=0)
        yield {
            "start": start,
            "iterations": q,
            "width": squared**0.5,
            "share": share,
            "seed": noise / squared,
        }
