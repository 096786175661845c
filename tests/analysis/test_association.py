import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cca_embed import InputError, InputWarning, SmoothedCCA
from cca_embed.analysis import associate
from cca_embed.analysis.bootstrap.association_statistics import (
    effect_size,
    largest_effect,
    projections,
)
from cca_embed.analysis.bootstrap.refits import Bootstrap
from cca_embed.analysis.bootstrap.shuffles import Shuffler, shuffle_p_values
from cca_embed.analysis.designs.design import make_design
from cca_embed.text import tokenize

A, B = "she,her,hers", "he,him,his"
X, Y = "nurse,dancer,poet", "pilot,miner,judge"


def small(**settings):
    return SmoothedCCA(4, window=4, n_jobs=1, **settings)


def biased(n, leaning, seed=0):
    """Documents in which X shares its lines with A, and Y with B, with this probability."""
    rng = np.random.default_rng(seed)

    def line():
        side = rng.integers(2)
        jobs = (X, Y)[side if rng.random() < leaning else 1 - side]
        pool = f"{(A, B)[side]},{jobs},{('red,rose', 'blue,sky')[side]},the,of".split(",")
        return " ".join(rng.choice(pool, 8))

    return ["\n".join(line() for _ in range(8)) for _ in range(n)]


@pytest.fixture(scope="module")
def periods():
    years = [1951, 1958] * 15 + [1993] * 30
    return pd.DataFrame({"body": biased(30, 0.9) + biased(30, 0.1, 1), "year": years})


def test_the_statistics_worked_by_hand():
    a, b = np.array([[2.0, 0]]), np.array([[0, 5.0]])
    x, y = (projections(np.array(rows), a, b) for rows in ([[1, 0], [4, 3]], [[3, 4], [0, 1]]))
    # s(w) is 1 and 0.2 for X, -0.2 and -1 for Y, and the axis has length √2.
    np.testing.assert_allclose(np.sqrt(2) * np.r_[x, y], [1, 0.2, -0.2, -1])
    assert effect_size(x, y) == pytest.approx(1.2 / np.sqrt(0.52))


def test_the_effect_size_agrees_with_wefe():
    V = np.sin(np.arange(1.0, 121) ** 2).reshape(20, 6)
    x, y = (projections(rows, V[10:13], V[13:]) for rows in (V[:4], V[4:10]))
    assert effect_size(x, y) == pytest.approx(-0.9686086, abs=1e-6)  # from WEFE 1.0.1
    correlation = np.corrcoef(np.r_[x, y], [1] * 4 + [0] * 6)[0, 1]
    assert effect_size(x, y) / largest_effect(4, 6) == pytest.approx(correlation)


def test_the_estimate_is_weat_on_vectors_that_ignore_spelling():
    text = biased(30, 0.55)
    e = small(subwords=False).fit(text).embeddings_

    def s(word):
        a, b = (np.mean([e.similarity(word, w) for w in side.split(",")]) for side in (A, B))
        return a - b

    x, y = ([s(word) for word in side.split(",")] for side in (X, Y))
    model = small()
    (row,) = associate(text, (A, B), targets=(X, Y), resamples=5, model=model).records()
    assert row["estimate"] == pytest.approx((np.mean(x) - np.mean(y)) / np.std(x + y), abs=1e-3)
    assert -2 <= row["low"] < row["estimate"] < row["high"] <= 2
    assert (row["group"], row["word"], row["missing"]) == (None, None, [])
    assert model.subwords


def test_a_planted_leaning_turns_round_between_the_periods(periods):
    options = {"by": "year", "bins": 10, "resamples": 8, "model": small(), "text_field": "body"}
    early, late = associate(periods, (A, B), targets=(X, Y), **options).records()
    assert (early["group"], late["group"]) == (1950, 1990)
    assert early["estimate"] > 0 > late["estimate"]
    # Only one dimension is signal here, and the others would widen the intervals.
    sharp = options | {"model": small(whitening=0).set_params(n_components=2)}
    early, late = associate(periods, (A, B), targets=(X, Y), **sharp).records()
    assert early["low"] > 0 > late["high"]
    assert (early["p"], late["baseline_label"]) == (None, "1950–1959")
    assert late["difference"] == late["estimate"] - early["estimate"] and late["p"] < 0.05
    frame = associate(periods, (A, B), words="Nurse,pilot", **sharp).frame
    assert frame.word.tolist() == ["nurse", "pilot"] * 2
    assert np.sign(frame.estimate).tolist() == [1, -1, -1, 1]


def test_groups_that_differ_only_in_their_dates_do_not_differ():
    sides = ["old"] * 48 + ["new"] * 12 + ["old"] * 12 + ["new"] * 48
    frame = pd.DataFrame({"text": biased(60, 0.9) + biased(60, 0.1, 1), "side": sides})
    frame["year"] = [1950] * 60 + [2000] * 60
    options = {"targets": (X, Y), "by": "side", "resamples": 10, "model": small(whitening=0)}
    adjusted, naive = (
        associate(frame, (A, B), adjust=a, **options).records()[1] for a in ((), "none")
    )
    assert adjusted["adjusted_for"] == ["year"] and adjusted["p"] > naive["p"]
    assert abs(naive["expected"]) < abs(naive["difference"]) / 2
    assert adjusted["expected"] == pytest.approx(adjusted["difference"], abs=0.3)


@pytest.mark.parametrize("crossing", [False, True])
def test_shuffles_keep_speakers_whole_or_paired(crossing):
    speakers = np.arange(240) // 6
    sides = np.arange(240) % 2 if crossing else speakers % 2
    frame = pd.DataFrame({"text": "a b", "speaker": speakers, "side": sides})
    design = make_design(tokenize(frame), "side", together="speaker")
    dealt = Shuffler(design, [0, 1]).deal(np.random.default_rng(0))
    assert dealt.sum() == 120 and (dealt != sides).any()
    assert set(np.bincount(speakers, dealt)) == ({3} if crossing else {0, 6})


def test_the_p_value_is_that_of_a_t_test_of_one_against_many():
    shuffled = np.array(
        [[0.1, np.nan], [0.4, 0.2], [np.nan, np.nan], [-0.2, np.nan], [0.3, np.nan]]
    )
    p = shuffle_p_values(np.array([1.0, 1.0]), shuffled)
    assert p[0] == pytest.approx(stats.ttest_ind([1.0], [0.1, 0.4, -0.2, 0.3]).pvalue)
    assert np.isnan(p[1])


def test_thousands_of_groups_are_refused_before_any_training(monkeypatch):
    monkeypatch.delattr(Bootstrap, "train")
    frame = pd.DataFrame({"text": "she nurse he", "id": range(30_000)})
    with pytest.raises(InputError, match="30,000 groups"):
        associate(frame, (A, B), words="nurse", by="id")


def test_a_pattern_stands_for_its_forms():
    result = associate(biased(30, 0.9), ("she,her*", B), words="p*", resamples=2, model=small())
    assert set(result.lists["A"]) == set(A.split(",")) and set(result.frame.word) == {
        "poet",
        "pilot",
    }


def test_a_word_that_one_group_lacks_gets_no_number_there(periods):
    frame = periods.copy()
    frame.loc[frame.year < 1990, "body"] += "\nshe typist her nurse"
    frame.loc[0, "body"] += "\nshe lady lady her lady nurse lady lady"
    with pytest.warns(InputWarning) as caught:
        result = associate(
            frame, (f"{A},lady", B), words="typist,poet", by="year", bins=10, resamples=3,
            model=small(), text_field="body",
        )  # fmt: skip
    early, _, late, poet = result.records()
    assert early["estimate"] > 0 and (early["missing"], early["rare"]) == ([], ["lady"])
    assert [late[key] for key in ("estimate", "low", "high", "count")] == [None, None, None, 0]
    assert (late["missing"], poet["missing"]) == (["typist", "lady"], ["lady"])
    assert "not in the vocabulary" in late["reason"]
    assert "like with like, leave out 'lady'" in str(caught[-1].message)
    assert "too little text" in [text.get_text() for text in result.plot().texts]


def test_a_group_too_small_to_measure_does_not_stop_the_others(periods):
    frame = pd.concat([periods, pd.DataFrame({"body": ["she flew"], "year": [2020]})])
    with pytest.warns(InputWarning, match="Nothing is estimated in group '2020"):
        result = associate(
            frame, (A, B), targets=(X, Y), by="year", bins=10, resamples=2, model=small(),
            text_field="body",
        )  # fmt: skip
    assert result.frame.estimate.isna().tolist() == [False, False, True]


def test_a_phrase_is_found_as_typed():
    text = [document.replace("nurse", "night nurse") for document in biased(30, 0.9)]
    model = small(phrase_list=["night nurse"])
    (row,) = associate(text, (A, B), words=["Night Nurse"], resamples=2, model=model).records()
    assert row["word"] == "night_nurse" and row["estimate"] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": ("nurses,dancers,poet", Y)}, "first list of `targets`: 1 of 3.*'nurses'"),
        ({"targets": (X, "pilot")}, "second list of `targets`: 1 of 1, where it takes 2"),
        ({"targets": (X, "pilot,judge,a,b,c,d,e")}, "2 of 7, where it takes 3"),
        ({"targets": (X, f"{Y},Nurse")}, "Both .* hold 'nurse'"),
        ({"targets": X}, "takes two lists"),
        ({"words": "nurses"}, "'nurses' is not in the vocabulary"),
        ({}, "Give either"),
        ({"words": X, "targets": (X, Y)}, "Give either"),
        ({"words": X, "by": "yeer"}, "yeer"),
        ({"words": X, "by": "year", "bins": 100}, "only one group"),
        ({"words": "nurses", "by": "year"}, "No group can be measured"),
        ({"words": X, "bins": 10}, "needs a field"),
        ({"words": X, "resamples": 1}, "`resamples` must be"),
    ],
)
def test_refusals(periods, options, message):
    with pytest.raises(InputError, match=message):
        associate(periods, (A, B), model=small(), text_field="body", **options)
