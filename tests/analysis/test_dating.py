import numpy as np
import pandas as pd
import pytest

from cca_embed.analysis.cluster_test import Regression
from cca_embed.analysis.dating import _steps, date_change, find_step
from cca_embed.analysis.designs.design import make_design
from cca_embed.runtime.threads import use_threads
from cca_embed.text import tokenize

YEARS = np.repeat(np.arange(1950.0, 2010), 2)
pytestmark = pytest.mark.usefixtures("one_thread")
NONE = np.empty((len(YEARS), 0))


@pytest.fixture
def one_thread():
    with use_threads(1):
        yield


def changes(path, runs, clusters=None, shared=0.0):
    """Dates for noisy vectors whose first coordinate follows ``path``."""
    clusters = np.arange(len(YEARS)) if clusters is None else clusters
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        counts = 1.0 + rng.poisson(2, len(YEARS))
        means = rng.normal(size=(len(YEARS), 12)) / np.sqrt(counts)[:, None]
        means += shared * rng.normal(size=(clusters.max() + 1, 12))[clusters]
        means[:, 0] += path
        yield find_step(Regression.of(means * counts[:, None], counts, clusters, NONE), YEARS, rng)


def test_a_steps_fit_is_that_of_weighted_least_squares():
    rng = np.random.default_rng(0)
    sums, counts, z = rng.normal(size=(120, 3)), rng.integers(1, 9, 120), rng.normal(size=(120, 2))
    regression = Regression.of(sums, counts, np.arange(120), z)
    roots = np.sqrt(counts / (1 + 0.1 * (counts - 1)))[:, None]

    def unexplained(*columns):
        X = roots * np.column_stack([np.ones(120), z, *columns])
        return np.linalg.lstsq(X, roots * sums / counts[:, None])[1].sum()

    fits = (_steps(regression, regression.residuals, (YEARS - 1950).astype(int)) ** 2).sum(1)
    expected = [unexplained() - unexplained(year <= YEARS) for year in range(1951, 2010)]
    np.testing.assert_allclose(fits[1:], expected, rtol=1e-3, atol=1e-4)


def test_the_interval_covers_a_planted_date():
    found = [change for change in changes(1.3 * (YEARS >= 1987), 100) if change.date]
    assert len(found) > 60
    assert np.mean([change.low <= 1987 <= change.high for change in found]) > 0.9
    assert np.median([change.high - change.low for change in found]) < 8


@pytest.mark.parametrize(
    ("path", "clusters", "shared"),
    [
        pytest.param(0, None, 0, id="no change"),
        pytest.param((YEARS - 1950) / 15, None, 0, id="steady drift"),
        pytest.param(0, np.arange(120) // 6, 1, id="speakers in turn"),
        pytest.param(0, np.arange(120) % 30, 1, id="speakers throughout"),
    ],
)
def test_one_search_in_twenty_finds_a_step_that_is_not_there(path, clusters, shared):
    p = np.array([change.p for change in changes(path, 200, clusters, shared)])
    assert np.mean(p <= 0.05) < 0.11
    assert 0.3 < np.mean(p <= 0.5) < 0.7


def test_a_drift_that_speeds_up_gets_no_date():
    found = list(changes(10 * ((YEARS - 1950) / 60) ** 2, 5))
    assert all(change.p < 0.05 and "gradual" in change.reason for change in found)


def test_a_small_group_that_lacks_a_rare_kind_is_no_finding():
    groups, p = np.arange(208) < 8, []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        kinds = np.eye(2)[1 * (rng.random(208) < 0.1)]
        regression = Regression.of(kinds, np.ones(208), np.arange(208), np.empty((208, 0)))
        p.append(regression.p_value(regression.directions(groups[:, None]), np.sum, groups, rng))
    assert np.mean(np.array(p) <= 0.05) < 0.1


def dated(fields, later, by, **options):
    design = make_design(tokenize(pd.DataFrame(fields).assign(text="a word")), by, **options)
    return date_change(design, np.arange(len(later)), np.eye(2)[1 * later], np.ones(len(later)), 0)


def test_a_date_is_a_documents_own_and_not_its_periods():
    days = pd.date_range("2020-01-01", periods=120).strftime("%Y-%m-%d")
    change = dated({"date": days}, np.arange(120) >= 45, "date", bins="month")
    assert change.date == "2020-02-15"
    assert "2020-02-10" < change.low < change.date <= change.high < "2020-02-20"
    assert "changed most at 2020-02-15" in change.describe()


def test_a_change_of_speakers_is_no_change_at_equal_speakers():
    rng = np.random.default_rng(0)
    lawyer = rng.random(120) < np.where(YEARS >= 1980, 0.9, 0.1)
    fields = {"year": YEARS, "job": np.where(lawyer, "lawyer", "farmer")}
    assert dated(fields, lawyer, "year", bins=10).date is not None
    assert dated(fields, lawyer, "year", bins=10, adjust="job").date is None


def test_what_cannot_be_dated_says_why():
    later = np.arange(40) >= 20
    assert dated({"side": np.where(later, "a", "b")}, later, "side") is None
    assert "too few different dates" in dated({"year": 1990 + later}, later, "year").reason
    few = dated({"year": [1990, 1991, 1992, 2001, 2002, 2003]}, later[17:23], "year", bins=10)
    assert "takes 8 documents" in few.reason
