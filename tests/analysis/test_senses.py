import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score
from statsmodels.stats.proportion import proportion_confint

from cca_embed import InputError, SmoothedCCA
from cca_embed.analysis import concordance, senses
from cca_embed.analysis.word_senses.clustering import firmness, k_means, silhouette
from cca_embed.analysis.word_senses.shares import share_intervals
from cca_embed.embeddings.cosine import unit

TOPICS = {
    name: [f"{name}{letter}" for letter in "abcdefghijkl"]
    for name in ("river", "money", "song", "road")
}


def line(rng, topic, word=None):
    words = rng.choice(TOPICS[topic], 12).tolist()
    return " ".join([*words[:6], *([word] if word else []), *words[6:]])


@pytest.fixture(scope="module")
def corpus():
    """Until 1986 a tenth of the banks are for money, and then four fifths. A tune is sung."""
    rng, rows = np.random.default_rng(0), []
    for number, year in enumerate(np.repeat(np.arange(1960, 2020), 4)):
        topic = "money" if rng.random() < (0.8 if year >= 1987 else 0.1) else "river"
        lines = [
            line(rng, topic, "bank"),
            line(rng, "song", "tune"),
            *(line(rng, t) for t in TOPICS),
        ]
        rows.append(
            {"text": "\n".join(lines), "year": year, "topic": topic, "secret": f"s{number}"}
        )
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def embeddings(corpus):
    return SmoothedCCA(8, subwords=False).fit(corpus).embeddings_


@pytest.fixture(scope="module")
def result(corpus, embeddings):
    words = ["bank", "tune", "banq"]
    return senses(corpus.drop(columns="topic"), words, by="year", bins=20, embeddings=embeddings)


def test_planted_senses_are_found_counted_and_dated(corpus, result):
    uses = result.concordance().query("term == 'bank'")
    assert adjusted_rand_score(corpus.topic, uses.sense) == 1
    bank = result.records()[0]
    assert len(bank["senses"]) == 2 and bank["p"] < 0.01
    assert bank["change"]["low"] <= 1987 <= bank["change"]["high"] < bank["change"]["low"] + 10
    for kind in bank["senses"]:
        topic = corpus.topic[kind["examples"][0]["document"] - 1]
        assert set(kind["contexts"]) <= set(TOPICS[topic]) and len(kind["contexts"]) == 8
        assert kind["firmness"] > 0.95
        shares = (corpus.topic == topic).groupby(corpus.year // 20 * 20).mean()
        assert {row["group"]: row["share"] for row in kind["groups"]} == pytest.approx(dict(shares))


def test_a_word_with_one_use_is_not_split_unless_asked(corpus, embeddings, result):
    tune = result.records()[1]
    assert (len(tune["senses"]), tune["p"]) == (1, None)
    assert len(senses(corpus, "tune", senses=3, embeddings=embeddings).words["tune"].kinds) == 3


def test_an_absent_word_gets_a_reason_and_no_other_field_is_written(result):
    assert "not in the vocabulary" in result.records()[2]["reason"]
    assert "'banq'" in result.summary()
    columns = ["term", "document", "date", "group", "before", "word", "after", "sense"]
    assert list(result.concordance()) == columns
    assert "secret" not in json.dumps(result.records(), allow_nan=False)


def test_clusters_do_not_depend_on_the_groups_or_the_threads(corpus, embeddings):
    def labels(n_jobs, **design):
        model = SmoothedCCA(n_jobs=n_jobs)
        found = senses(corpus, "tune", senses=4, model=model, embeddings=embeddings, **design)
        return found.concordance().sense.tolist()

    assert labels(1) == labels(3, by="year", bins=10) == labels(2, by="topic")


def test_groups_that_differ_only_in_their_dates_do_not_differ(corpus, embeddings):
    p = {(): [], "none": []}
    for seed in range(10):
        late = np.random.default_rng(seed).random(len(corpus)) < np.linspace(0.1, 0.9, len(corpus))
        frame = corpus[["text", "year"]].assign(party=np.where(late, "new", "old"))
        for adjust, found in p.items():
            one = senses(frame, "bank", by="party", adjust=adjust, senses=2, embeddings=embeddings)
            found.append(one.words["bank"].p)
    assert np.median(p["none"]) < 0.01 and np.median(p[()]) > 0.1


@pytest.mark.parametrize(
    ("values", "n_groups"),
    [
        (np.linspace(0, 0.99, 240), 10),
        (np.arange(1780, 2020), 12),
        (pd.date_range("2020-01-01", periods=240).strftime("%Y-%m-%d"), 8),
        (np.arange(240) // 12, 20),
    ],
)
def test_a_scale_of_many_values_is_cut_into_ranges(corpus, embeddings, values, n_groups):
    found = senses(
        corpus[["text"]].assign(x=values), "bank", by="x", senses=1, embeddings=embeddings
    )
    assert len(found.design.labels) == n_groups and not found.design.blocks


def test_another_encoders_vectors_decide_the_kinds(corpus):
    uses, rng = concordance(corpus, "tune"), np.random.default_rng(0)
    truth = rng.integers(3, size=len(uses.frame))
    vectors = 5 + np.eye(6)[truth] + 0.05 * rng.normal(size=(len(truth), 6))
    vectors[0] = np.nan
    labels = senses(uses.with_vectors(vectors)).concordance().sense
    assert pd.isna(labels[0]) and adjusted_rand_score(truth[1:], labels[1:]) == 1


def test_memory_holds_no_vector_for_each_use(embeddings):
    rng = np.random.default_rng(0)
    words = rng.choice(TOPICS["river"] + TOPICS["money"], (60_000, 2))
    tokens = SmoothedCCA().tokenize(["\n".join(f"{a} bank {b}" for a, b in words)])
    wide = type(embeddings)(embeddings.words, np.tile(embeddings.vectors, 25))
    senses(
        tokens.head(300), "bank", embeddings=wide
    )  # the imports and the compiler take memory too
    tracemalloc.start()
    found = senses(tokens, "bank", senses=2, embeddings=wide, model=SmoothedCCA(n_jobs=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.frame["count"].sum() == 60_000
    assert peak < 60_000 * 600 * 4 / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": "nothing"}, "not in the vocabulary"),
        ({"words": "seldom"}, "too rare.* takes 10 uses .* has 1"),
        ({"words": "alone"}, "too rare.* has 0"),
        ({"words": "alone", "senses": 5}, "takes 15 uses .* fewer `senses`"),
        ({"words": "bank", "senses": 0}, "`senses` must be"),
        ({"words": "bank", "by": "yeer"}, "yeer"),
        ({}, "which words"),
    ],
)
def test_refusals(corpus, embeddings, options, message):
    with pytest.raises(InputError, match=message):
        senses([*corpus.text, "rivera seldom", *["alone"] * 12], embeddings=embeddings, **options)


def test_the_silhouette_is_scikit_learns():
    rng = np.random.default_rng(0)
    X, labels = unit(1 + rng.normal(size=(60, 5))), rng.integers(3, size=60)
    assert silhouette(X, labels) == pytest.approx(silhouette_score(X, labels, metric="cosine"))


def test_a_cluster_that_one_document_makes_is_not_firm():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], 40)
    X = unit(np.eye(20)[truth] + 0.1 * rng.normal(size=(120, 20))).astype(np.float32)
    documents = np.where(truth == 2, 100, np.arange(120))
    centres = k_means(X, 3, rng)
    firm = np.mean([firmness(X, centres, documents, rng) for _ in range(5)], axis=0)
    lone = np.argmax(centres[:, 2])
    assert firm[lone] < 0.85 and firm.argmin() == lone


def test_independent_uses_get_wilsons_interval():
    counts = np.eye(2)[1 * (np.arange(3000) < 600)]
    _, low, high = share_intervals(counts, np.zeros(3000, int), np.arange(3000), 1)
    expected = proportion_confint(600, 3000, method="wilson")
    np.testing.assert_allclose([low[0, 1], high[0, 1]], expected, atol=1e-4)


@pytest.mark.parametrize("n_clusters", [2, 6, 40])
def test_intervals_cover_the_share_when_a_speaker_keeps_to_one_sense(n_clusters):
    rng, n = np.random.default_rng(0), 400 * n_clusters
    sizes = rng.integers(1, 30, n)
    first = rng.binomial(sizes, rng.beta(0.6, 1.4, n))
    counts, groups = np.column_stack([first, sizes - first]), np.arange(n) // n_clusters
    _, low, high = share_intervals(counts, groups, np.arange(n), 400)
    assert 0.91 < np.mean((low[:, 0] <= 0.3) & (high[:, 0] >= 0.3)) < 0.995
