"""Answers to "a is to b as c is to what?", for one question or many thousands."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.embeddings.cosine import inverse_norms, norms, top, unit
from cca_embed.runtime.checks import check_choice, check_integer

ANALOGY_METHODS = ("3cosadd", "3cosmul", "thesis")
EPSILON = 0.001  # This keeps 3CosMul's denominator from zero.
COSINES_AT_ONCE = 2**24


def solve_analogies(
    vectors: np.ndarray,
    questions: ArrayLike,
    *,
    method: str = "3cosadd",
    n: int = 1,
    n_candidates: int | None = None,
    unseen: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Find the best ``d`` for each question "``a`` is to ``b`` as ``c`` is to ``d``".

    Every method scores a candidate by its cosines with a, b and c. Those are computed once for each
    distinct word, which is a small share of the work when questions have words in common.

    Parameters
    ----------
    vectors : array of shape (v, k)
        As trained, not normalised.
    questions : int array of shape (m, 3)
        The rows of a, b and c. A question's own words are never its answer, nor is a row of zeros.
    method : {"3cosadd", "3cosmul", "thesis"}
        ``"3cosadd"`` takes the cosine with b - a + c over unit vectors. ``"thesis"`` does so over
        the vectors as they are (equation 7.1 of Ruan 2022). ``"3cosmul"`` takes
        s(d, b) s(d, c) / (s(d, a) + 0.001), where s = (1 + cosine) / 2 (Levy and Goldberg 2014).
    n : int
        Answers for each question.
    n_candidates : int, optional
        Only the first so many rows can be answers. By default all can.
    unseen : array of shape (u, k), optional
        Vectors of words outside the vocabulary. Questions refer to them as rows v, v + 1 and so on.

    Returns
    -------
    rows : int array of shape (m, n)
        Best first, and -1 where the candidates run out.
    scores : float array of shape (m, n)
        ``-inf`` where the candidates run out.
    """
    method = method.lower()
    check_choice("method", method, ANALOGY_METHODS)
    check_integer("n", n, 1)
    if n_candidates is not None:
        check_integer("n_candidates", n_candidates, 1)
    triples = np.asarray(questions, np.intp).reshape(-1, 3)
    candidates = vectors[:n_candidates]
    scale = inverse_norms(candidates)
    zero_rows = np.flatnonzero(scale == 0)
    rows = np.full((len(triples), n), -1, np.intp)
    scores = np.full((len(triples), n), -np.inf)

    for batch in _batches(triples, COSINES_AT_ONCE // len(candidates)):
        distinct, places = np.unique(triples[batch], return_inverse=True)
        terms = vectors[distinct[distinct < len(vectors)]]
        if unseen is not None:
            terms = np.vstack([terms, unseen[distinct[len(terms) :] - len(vectors)]])
        if method != "thesis":
            terms = unit(terms)
        products = terms @ candidates.T
        products *= scale
        if method == "3cosmul":
            products += 1
            products /= 2
        for question, (a, b, c) in enumerate(places.reshape(-1, 3).tolist(), batch.start):
            if method == "3cosmul":
                score, length = products[b] * products[c] / (products[a] + EPSILON), 1.0
            else:
                score = products[b] - products[a]
                score += products[c]
                length = float(norms(terms[b] - terms[a] + terms[c])) or 1.0
            own = triples[question]
            score[own[own < len(score)]] = score[zero_rows] = -np.inf
            best = top(score, n)
            rows[question, : len(best)] = best
            scores[question, : len(best)] = score[best] / length
    return rows, scores


def _batches(triples: np.ndarray, max_words: int) -> Iterator[slice]:
    """Runs of consecutive questions that hold about ``max_words`` distinct words at most."""
    start, words = 0, set[int]()
    for stop, triple in enumerate(triples.tolist(), 1):
        words.update(triple)
        if len(words) >= max_words or stop == len(triples):
            yield slice(start, stop)
            start, words = stop, set()
