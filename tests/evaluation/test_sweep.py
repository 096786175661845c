import numpy as np
import pandas as pd
import pytest

from cca_embed import OSCCA
from cca_embed.evaluation import WordPairs, similarity, summarize, sweep, sweeps
from cca_embed.models import inputs
from cca_embed.runtime.errors import InputError

RNG = np.random.default_rng(0)
WORDS = [a + b for a in "abcdefgh" for b in "ijklm"]
TEXT = [" ".join(RNG.choice(WORDS, 12)) for _ in range(200)]
PAIRS = WordPairs(
    [(*RNG.choice(WORDS, 2, replace=False), RNG.normal()) for _ in range(50)], "=mine"
)
GRID = {"oversampling": [0, 3], "power_iterations": [2, 0]}


def run(text=TEXT, model=None, points=GRID, **options):
    options = {"seeds": [0, 1], "benchmarks": PAIRS} | options
    return sweep(model or OSCCA(4), text, points, **options)


def spy(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


def test_each_row_equals_a_separate_fit():
    table = run()
    assert len(table) == 8
    assert table.score.nunique() == 8
    for row in table.itertuples():
        model = OSCCA(
            4,
            oversampling=row.oversampling,
            power_iterations=row.power_iterations,
            random_state=row.seed,
        )
        assert row.score == similarity(model.fit(TEXT).embeddings_, PAIRS).score


def test_it_counts_once_for_each_context(monkeypatch):
    counts = spy(monkeypatch, inputs, "count_tokens")
    table = run(iter(TEXT), points=GRID | {"preprocess": ["none", "default"], "window": [1, 2]})
    assert (len(table), len(counts)) == (32, 4)


def test_an_interrupted_sweep_resumes(tmp_path, monkeypatch):
    path, real, scored = tmp_path / "runs.csv", sweeps.evaluate, []

    def evaluate(*arguments, **options):
        scored.append(1)
        if len(scored) == 4:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    whole = run(n_resamples=20)
    monkeypatch.setattr(sweeps, "evaluate", evaluate)
    with pytest.raises(KeyboardInterrupt):
        run(path=path, n_resamples=20)
    assert len(pd.read_csv(path)) == 3
    pd.testing.assert_frame_equal(run(path=path, n_resamples=20), whole)
    assert len(scored) == 9
    assert set(pd.read_csv(path).benchmark) == {"'=mine"}  # not a formula


def test_nothing_stale_is_reused(tmp_path, monkeypatch):
    path = tmp_path / "runs.csv"
    run(path=path, points={})
    scored = spy(monkeypatch, sweeps, "evaluate")
    run(path=path, points={}, model=OSCCA(4, n_jobs=1))
    assert not scored
    changes = [
        {"model": OSCCA(4, square_root=False)},
        {"text": [" ".join(reversed(line.split())) for line in TEXT]},
        {"benchmarks": WordPairs([(a, b, -r) for a, b, r in PAIRS.rows], PAIRS.name)},
        {"text": OSCCA().count(TEXT[:100])},
        {"text": OSCCA().count([" ".join(reversed(line.split())) for line in TEXT[:100]])},
    ]
    for done, change in enumerate(changes, 1):
        assert len(run(path=path, points={}, **change)) == 2
        assert len(scored) == 2 * done


def test_the_summary_gives_mean_and_spread_over_seeds():
    table = run(seeds=range(3))
    summary = summarize(table)
    first = table.query("oversampling == 0 and power_iterations == 2").score.to_numpy()
    assert len(summary) == 4
    expected = [first.mean(), first.std(ddof=1), 3]
    assert summary.loc[0, ["mean", "std", "seeds"]].tolist() == pytest.approx(expected)


def test_another_file_is_never_overwritten(tmp_path):
    (path := tmp_path / "budget.csv").write_text("item,cost\npaper,3\n")
    with pytest.raises(InputError, match="not the file of a sweep"):
        run(path=path)
    assert path.read_text() == "item,cost\npaper,3\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": {"dim": [2]}}, "no parameter 'dim'"),
        ({"points": {"preprocess": "light"}}, "list of values"),
        ({"points": {"window": []}}, "empty"),
        ({"points": {"oversampling": [0, -1]}}, "oversampling"),
        ({"points": {"random_state": [1]}}, "seeds="),
        ({"seeds": 5}, r"range\(5\)"),
    ],
)
def test_a_bad_grid_is_refused_before_any_work(options, message):
    text = iter(TEXT)
    with pytest.raises(InputError, match=message):
        run(text, **options)
    assert next(text) == TEXT[0]
