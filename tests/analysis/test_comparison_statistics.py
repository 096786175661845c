"""compare's arithmetic on plain arrays, against dense definitions and simulations."""

from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests

from cca_embed import Embeddings
from cca_embed.analysis.comparison.distance import RIDGE, Estimates, estimate, moments, shrink
from cca_embed.analysis.comparison.regression import CORRELATION, MOST_POOLS, Sample, fit
from cca_embed.analysis.comparison.sign_flips import flip_test
from cca_embed.analysis.comparison.table import false_discovery_rates
from cca_embed.analysis.terms import find_terms
from cca_embed.analysis.word_index import DAMPING, RARITY, REACH, WordIndex
from cca_embed.text import tokenize
from study.change_simulation import Scenario, draw, simulate


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def sample(rng):
    """Eleven clusters that cross the groups, three strata, and two numbers with a copy of one."""
    n, columns = rng.integers(1, 6, 40), rng.normal(size=(40, 2))
    x = columns[:, 0] + rng.normal(size=40) > 0
    sums = np.sqrt(n)[:, None] * rng.normal(size=(40, 6)) + (n * (1 + 0.3 * x))[:, None]
    clusters, strata = np.arange(40) % 11, rng.integers(3, size=40)
    return Sample.of(sums, n, x, clusters, strata, np.column_stack([columns, 2 * columns[:, 0]]))


def dense(sample):
    """The weights, the mean vectors, and the covariates with a dummy for each stratum."""
    uses = np.bincount(sample.clusters, sample.counts)[sample.clusters]
    covariates = np.column_stack([np.eye(3)[sample.strata], sample.columns[:, :2]])
    weights = sample.counts / (1 + CORRELATION * (uses - 1))
    return weights, sample.sums / sample.counts[:, None], covariates


@pytest.mark.parametrize("query", ["w1", "w1|w2"])
def test_occurrences_are_unit_sums_of_the_weighted_vectors_in_their_line(zipf_lines, rng, query):
    tokens, forms = tokenize([*zipf_lines(60, 40, longest=40), "w1"]), query.split("|")
    known = tokens.words[:30]
    raw = rng.normal(size=(30, 7))
    index = WordIndex.of(tokens, Embeddings(["absent", *known[::-1]], raw[[0, *range(30)]]))

    f, units = tokens.frequencies[:30], (raw / np.linalg.norm(raw, axis=1)[:, None])[::-1]
    weights = DAMPING / (DAMPING + f / tokens.n_tokens) * f / (f + RARITY)
    centred = units - np.average(units, 0, weights * f)
    vectors = dict(zip(known, weights[:, None] * centred, strict=True))
    expected = []
    for line in tokens.lines():
        for at in np.flatnonzero(np.isin(line, forms)):
            near = [(word, abs(i - at)) for i, word in enumerate(line) if word not in forms]
            if context := [vectors[w] / gap for w, gap in near if gap <= REACH and w in vectors]:
                expected.append(np.sum(context, 0) / np.linalg.norm(np.sum(context, 0)))

    (term,), _ = find_terms([query], tokens)
    found = index.occurrence_vectors(term, index.places(term))
    assert not found[-1].any()
    np.testing.assert_allclose(found[found.any(1)], expected, atol=1e-5)


def test_the_slope_and_the_scores_are_those_of_weighted_least_squares(sample):
    weights, means, covariates = dense(sample)
    fitted = fit(sample)
    residuals = (
        fitted.scores - np.outer(fitted.information, fitted.slope)
    ) / fitted.information.sum()
    for axis, y in enumerate(means.T):
        reference = sm.WLS(y, np.column_stack([sample.x, covariates]), weights).fit(
            cov_type="cluster", cov_kwds={"groups": sample.clusters, "use_correction": False}
        )
        assert fitted.slope[axis] == pytest.approx(reference.params[0], abs=1e-5)
        assert np.linalg.norm(residuals[:, axis]) == pytest.approx(reference.bse[0], rel=1e-4)


def test_the_p_value_is_that_of_flipping_every_cluster_s_sign(sample):
    weights, means, covariates = dense(sample)
    root = np.sqrt(weights)[:, None]
    leftover = np.eye(40) - (root * covariates) @ np.linalg.pinv(root * covariates)
    x, y = leftover @ (root[:, 0] * sample.x), leftover @ (root * means)
    flipped = np.array([*product([1, -1], repeat=11)])[:, sample.clusters] * x
    statistics = ((flipped @ y) ** 2).sum(1) / ((flipped @ leftover) ** 2).sum(1)
    expected = np.mean(statistics >= statistics[0] * (1 - 1e-9))
    assert 0.05 < expected < 0.95
    assert flip_test(fit(sample)) == (pytest.approx(expected, abs=2e-3), 1023, True)


def test_a_subgroup_of_flips_agrees_with_many_more(rng):
    for _ in range(10):
        fitted = fit(draw(Scenario(40, 40), rng))
        assert flip_test(fitted).p == pytest.approx(flip_test(fitted, 2**17).p, abs=0.07)


def test_a_few_clusters_cannot_give_a_tiny_p_value_however_they_differ(rng):
    sample = draw(Scenario(4, 200), rng)
    apart = sample._replace(
        sums=np.float32(sample.sums + 50 * sample.counts[:, None] * (sample.x == 0)[:, None])
    )
    assert 2**-7 < flip_test(fit(apart), 10**5).p < 0.2


def test_with_equal_documents_the_distance_uses_only_products_of_different_ones(rng):
    x, drift = np.arange(23) >= 9, np.float32(0.1 * rng.normal(size=8))
    vectors = 0.3 * rng.normal(size=(23, 8)) + np.where(x[:, None], 0.4, np.arange(8) / 8)
    products = vectors @ (np.eye(8) - np.outer(drift, drift)) @ vectors.T + RIDGE
    np.fill_diagonal(products, np.nan)
    aa, bb, ab = (np.nanmean(products[np.ix_(i, j)]) for i, j in [(~x, ~x), (x, x), (~x, x)])
    found = estimate([moments(fit(Sample.of(vectors, np.ones(23), x)), drift)])
    assert found.distance[0] == pytest.approx(1 - ab / np.sqrt(aa * bb), abs=1e-4)


def test_pooling_many_clusters_keeps_the_slope_and_a_small_group_s_clusters_apart(rng):
    sample = draw(Scenario(7, 3000), rng)
    fitted, weights = fit(sample), sample.counts / (1 + CORRELATION * (sample.counts - 1))
    means = sample.sums / sample.counts[:, None]
    a, b = (np.average(means, 0, weights * (sample.x == side)) for side in (0, 1))
    assert len(fitted.scores) == 7 + MOST_POOLS
    np.testing.assert_allclose(fitted.slope, b - a, atol=1e-5)


def test_pools_keep_the_level_when_usage_moves_along_the_corpus(rng):
    vectors = np.outer(np.linspace(-1, 1, 400), np.ones(8)) + 0.3 * rng.normal(size=(400, 8))
    fits = (fit(Sample.of(vectors, np.ones(400), rng.random(400) < 0.5)) for _ in range(600))
    assert 0.02 < np.mean([flip_test(fitted).p <= 0.05 for fitted in fits]) < 0.08


def test_a_covariate_that_determines_the_group_leaves_nothing_to_estimate(sample):
    assert fit(sample).identified
    assert not fit(sample._replace(strata=sample.x.astype(int))).identified


def test_shrinking_follows_the_noise_and_stays_inside_the_interval():
    low, noise, same = np.array([0, 0, 0, 0.75]), np.array([0, 0.01, 0, 0.01]), np.ones(4)
    estimates = Estimates(0.8 * same, low, same, noise, plain=0.1 * same, correction=2 * same)
    found = shrink(estimates, drift=0.2 * same, usual_correction=np.array([2, 2, 4, 4]))
    np.testing.assert_allclose(found, [0.8, (0.5 + 0.8) / 2, (0.8 + 0.6) / 2, 0.75])


def test_q_values_are_those_of_statsmodels(rng):
    p = rng.integers(1, 50, 200) ** 2 / 2500
    np.testing.assert_allclose(false_discovery_rates(p), multipletests(p, method="fdr_bh")[1])


def test_copies_of_one_text_do_not_differ(rng):
    fitted = fit(
        Sample.of(np.tile(rng.normal(size=20) / 5, (35, 1)), np.ones(35), np.arange(35) < 12)
    )
    assert flip_test(fitted).p == 1
    np.testing.assert_allclose(estimate([moments(fitted)])[:3], 0, atol=1e-3)


@pytest.mark.parametrize(
    "scenario", [Scenario(10, 10, documents=6), Scenario(50, 50, earlier=True)]
)
def test_the_level_holds_where_a_naive_test_loses_it(scenario):
    found = simulate(scenario, 800)
    assert 0.02 <= found["rejected"] <= 0.08 < 0.2 < found["naive"]


@pytest.mark.parametrize(
    "scenario", [Scenario(10, 60, 0.7), Scenario(30, 30, 1.2, documents=3, earlier=True)]
)
def test_intervals_cover_the_truth(scenario):
    assert 0.9 <= simulate(scenario, 500)["covered"] <= 0.99
