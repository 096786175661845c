"""Fits that run at once, or share a generator, do not disturb each other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

from cca_embed import OSCCA, PCA


@pytest.fixture(scope="module")
def lines(zipf_lines):
    return zipf_lines(600, 400)


def vectors(model, lines):
    return model.fit(lines).embeddings_.vectors.tobytes()


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_fit_that_outlasts_another_keeps_its_bytes_and_restores_blas(lines):
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    class First(OSCCA):
        def _train(self, counts, seed):
            first_in.set()
            assert second_in.wait(60)
            return super()._train(counts, seed)

    class Second(OSCCA):
        def _train(self, counts, seed):
            second_in.set()
            assert first_out.wait(60)
            assert blas_threads() == {1}
            return super()._train(counts, seed)

    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(2) as pool:
        before = blas_threads()
        first = pool.submit(vectors, First(40), lines)
        first.add_done_callback(lambda _: first_out.set())
        assert first_in.wait(60)
        second = pool.submit(vectors, Second(40, random_state=1), lines)
        found = first.result(), second.result()
        assert blas_threads() == before
    assert found == tuple(vectors(OSCCA(40, random_state=seed), lines) for seed in (0, 1))


@pytest.mark.parametrize("kind", [np.random.RandomState, np.random.default_rng])
def test_clones_copy_a_generator(lines, kind):
    model = OSCCA(4, random_state=kind(0))
    assert vectors(clone(model), lines) == vectors(clone(model), lines) == vectors(model, lines)
    assert vectors(clone(model), lines) != vectors(OSCCA(4, random_state=kind(0)), lines)


def test_a_path_counts_once_and_equals_separate_fits(lines):
    model = PCA(4)
    path = dict(model.fit_path(iter(lines), [3, 1, 2]))
    assert (list(path), model.power_iterations, len(model.singular_values_)) == ([1, 2, 3], 5, 4)
    for q, embeddings in path.items():
        assert embeddings.vectors.tobytes() == vectors(PCA(4, power_iterations=q), lines)
