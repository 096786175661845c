"""Pair the words, test a map on pairs that it has not seen, and learn it again from all."""

import warnings

import numpy as np

from cca_embed.analysis.alignment import maps
from cca_embed.analysis.alignment.pairing import dictionary_rows, hold_out, shared_words
from cca_embed.analysis.alignment.result import Alignment, pair_table
from cca_embed.analysis.word_lists import Dictionary
from cca_embed.embeddings import Embeddings
from cca_embed.linalg import dense
from cca_embed.runtime.checks import check_choice, resolve_seed
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.progress import progress
from cca_embed.runtime.threads import use_threads

METHODS = ("cca", "procrustes")
GROWING_ROUNDS = 3
GROWN_FROM = 8000  # A dictionary grows among so many of each model's commonest words.
POOR_PRECISION_AT_10 = 0.1


def align(
    source: Embeddings | StrPath,
    target: Embeddings | StrPath,
    dictionary: Dictionary | None = None,
    *,
    method: str = "cca",
    move_target: bool = True,
    grow: bool = True,
    encoding: str | None = None,
    random_state: int | None = 0,
) -> Alignment:
    """Put two trained models in one space.

    The models should list their commonest words first, and may differ in dimension. Without a
    dictionary, the pairs are the 10,000 commonest shared words. A dictionary is grown in three
    rounds among the 8,000 commonest words of each model. At least 20 paired words are needed, and a
    quarter more than the larger dimension. A fifth of them, up to 1,000, test a trial alignment.
    Words whose vectors are all zeros are left out.

    Parameters
    ----------
    source, target : Embeddings or path
    dictionary : path, mapping, data frame or pairs, optional
        Words of the source and their counterparts in the target. By default, the shared words.
    method : {"cca", "procrustes"}
        CCA (Faruqui and Dyer 2014) finds counterparts better. Procrustes only rotates the source,
        so the cosines within each model stay as they were.
    move_target : bool
        CCA moves both models to a new space. With False the target stays as it is, and the source
        moves into its space, which finds fewer counterparts.
    grow : bool
        Add to a dictionary the words that become each other's nearest (Artetxe et al. 2018).
    encoding : str, optional
        That of the dictionary's file.
    random_state : int or None
        Picks the pairs that are held out. The aligned vectors do not depend on it.

    Examples
    --------
    >>> words, vectors = [f"w{i}" for i in range(50)], np.random.default_rng(0).normal(size=(50, 4))
    >>> turned = Embeddings(words, vectors[:, ::-1])
    >>> align(turned, Embeddings(words, vectors), method="procrustes").precision()
    1.0
    """
    check_choice("method", method, METHODS)
    source, target = _known_words(source), _known_words(target)
    if method == "procrustes" and source.dim > target.dim:
        raise InputError(
            f"No rotation takes {source.dim:,} dimensions into {target.dim:,}. "
            'Swap the models, or use `method="cca"`.'
        )
    shared = dictionary is None
    pairs = (
        shared_words(source, target)
        if dictionary is None
        else dictionary_rows(source, target, dictionary, encoding)
    )
    held = hold_out(pairs, max(source.dim, target.dim), resolve_seed(random_state), shared)
    rounds = GROWING_ROUNDS if grow and not shared else 0
    move_target = move_target and method == "cca"

    with use_threads(None):
        trial = _fit_and_move(source, target, pairs[~held], method, move_target, rounds)
        table = pair_table(*trial[:2], pairs[held])
        ours, theirs, n_used = _fit_and_move(source, target, pairs, method, move_target, rounds)
    result = Alignment(ours, theirs, table, method, move_target, len(pairs), n_used - len(pairs))
    if result.precision(10) < POOR_PRECISION_AT_10:
        fix = "For two languages, give a `dictionary`" if shared else "Add pairs of common words"
        warnings.warn(
            f"The alignment is poor: {result.precision(10):.0%} of the held-out words have their "
            f"counterpart among the ten nearest. {fix}, or train on more text.",
            InputWarning,
            stacklevel=2,
        )
    return result


def _known_words(model: Embeddings | StrPath) -> Embeddings:
    """The model without its rows of zeros, which stand for words that it lacks."""
    embeddings = model if isinstance(model, Embeddings) else Embeddings.load(model)
    present = [embeddings.words[row] for row in np.flatnonzero(embeddings.vectors.any(axis=1))]
    return embeddings if len(present) == len(embeddings) else embeddings.subset(present)


def _fit_and_move(
    source: Embeddings,
    target: Embeddings,
    pairs: np.ndarray,
    method: str,
    move_target: bool,
    rounds: int,
) -> tuple[Embeddings, Embeddings, int]:
    """The two models in one space, and the number of pairs that put them there."""
    (X, x_centre), (Y, y_centre) = map(maps.standardised, (source.vectors, target.vectors))
    solve = maps.canonical if method == "cca" else maps.procrustes
    pairs = _grow_pairs(X, Y, pairs, solve, rounds)
    if method == "cca" and not move_target:
        solve = maps.canonical_one_way
    A, B = solve(X[pairs[:, 0]], Y[pairs[:, 1]])

    record = {"method": method, "pairs": len(pairs)}
    if method == "procrustes":
        source = source.transformed(A)
    else:
        source = source.transformed(A, center=x_centre, normalize=True)
    if method == "cca" and not move_target:  # The target keeps its centre, so the source gains it.
        radius = np.sqrt(max(1 - y_centre @ y_centre, 1e-6))
        source = source.transformed(center=-y_centre / radius, normalize=True)
    if move_target:
        target = target.transformed(B, center=y_centre, normalize=True)
        target = target.replace(metadata=target.metadata | {"aligned": record})
    return source.replace(metadata=source.metadata | {"aligned": record}), target, len(pairs)


def _grow_pairs(
    X: np.ndarray, Y: np.ndarray, given: np.ndarray, solve: maps.Solver, rounds: int
) -> np.ndarray:
    """The given pairs, and those that the map itself finds among the common words."""
    pairs = given
    with progress("Growing the dictionary", rounds) as advance:
        for _ in range(rounds):
            A, B = solve(X[pairs[:, 0]], Y[pairs[:, 1]])
            found = maps.mutual_neighbours(
                dense.matmul(X[:GROWN_FROM], A), dense.matmul(Y[:GROWN_FROM], B)
            )
            pairs = np.vstack([given, found])  # A given pair that is found again counts twice.
            advance(1)
    return pairs
