from contextlib import nullcontext

import numpy as np
import pytest
from scipy import stats

from cca_embed import InputError, InputWarning, SmoothedCCA, datasets
from cca_embed.analysis import stability
from cca_embed.analysis.bootstrap.intervals import interval, seed_part
from cca_embed.models import METHODS, model_class
from cca_embed.runtime.progress import report_progress

pytestmark = pytest.mark.filterwarnings("ignore:Rare")


def small(**settings):
    return SmoothedCCA(5, window=3, subwords=False, **{"n_jobs": 1} | settings)


def topical(n_documents, seed=0, lines=12):
    """Documents whose lines each draw from one of six topics of eleven words, a0 to f10."""
    rng = np.random.default_rng(seed)

    def line():
        topic = "abcdef"[rng.integers(6)]
        own = rng.random(10) < 0.8
        topics = np.where(own, topic, rng.choice(list("abcdef"), 10))
        return " ".join(f"{t}{i}" for t, i in zip(topics, rng.integers(11, size=10), strict=True))

    return ["\n".join(line() for _ in range(lines)) for _ in range(n_documents)]


@pytest.fixture(scope="module")
def documents():
    return topical(60)


def test_an_interval_worked_by_hand():
    draws = np.tanh([[0.4, np.nan], [0.3, 0.2], [np.nan, np.nan], [0.7, np.nan]])
    low, high = interval(np.tanh([0.5, 0.1]), draws, units=7)
    margin = stats.t.ppf(0.975, 2) * np.sqrt((0.01 + 0.04 + 0.04) / 3)  # 1/2 = 1/3 + 1/6
    np.testing.assert_allclose([low[0], high[0]], np.tanh([0.5 - margin, 0.5 + margin]))
    assert np.isnan([low[1], high[1]]).all()
    assert seed_part(np.tanh([0.5]), draws[:, :1], np.tanh([0.6])) == pytest.approx(1 / 3)


@pytest.mark.parametrize("resamples", [3, 25])
def test_intervals_for_a_correlation_cover_it_however_few_the_resamples(resamples):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 80))
    y = 0.6 * x + 0.8 * rng.normal(size=x.shape)
    picks = [np.arange(80), *rng.integers(80, size=(resamples, 80))]
    r = np.array([stats.pearsonr(x[:, p], y[:, p], axis=1).statistic for p in picks])
    low, high = interval(r[0], r[1:], 80)
    assert 0.92 < np.mean((low < 0.6) & (high > 0.6)) < 0.98


def test_intervals_cover_the_mean_cosine_of_independent_corpora():
    others = [small().fit(topical(40, seed)).embeddings_ for seed in range(1, 9)]
    queries = [f"{topic}{i}" for topic in "abcdef" for i in range(0, 11, 2)]
    frame = stability(topical(40), queries, resamples=10, model=small()).frame
    pairs = zip(frame["query"], frame["word"], strict=True)
    truth = np.array([np.mean([e.similarity(*pair) for e in others]) for pair in pairs])
    assert 0.88 < np.mean((frame.low <= truth) & (truth <= frame.high)) <= 1
    assert (frame.high - frame.low).median() < 0.25


def test_true_neighbours_recur_and_one_documents_accident_does_not(documents):
    accident = "\n".join(f"a{i} odd a{(i + 1) % 11} a{(i + 5) % 11}" for i in range(11))
    with pytest.warns(InputWarning, match="Rare.*'odd'"):
        result = stability([*documents, accident], "B0,odd", resamples=20, model=small())
    firm, chance = (result.frame[result.frame["query"] == q] for q in ("b0", "odd"))
    assert set(firm.word) == {f"b{i}" for i in range(1, 11)}
    assert firm.kept.min() > 0.9 and firm.share.min() > 0.8
    present = np.isfinite(result.draws[:, chance.index[0]]).mean()
    assert 0.35 < present < 0.9  # about 1 - 1/e
    assert chance.kept.max() <= present and chance.share.max() < 0.05
    assert (
        (result.frame.low <= result.frame.cosine) & (result.frame.cosine <= result.frame.high)
    ).all()
    word, split = firm.iloc[0], [document.split() for document in documents]
    assert word["count"] == sum(document.count(word.word) for document in split)
    assert word["documents"] == sum(word.word in document for document in split)
    assert result.queries.to_numpy()[1, :3].tolist() == ["odd", 11, 1]


def test_a_word_keeps_its_vector_in_a_resample_that_takes_it_under_min_count(documents):
    text = [f"{d}\na1 edge a2" if i < 8 else d for i, d in enumerate(documents)]
    result = stability(text, ["edge"], resamples=10, model=small(min_count=8))
    assert np.isfinite(result.draws).all()


def test_cosines_are_those_of_the_converged_model_whatever_the_seed(zipf_lines):
    lines = zipf_lines(1200, 300)
    exact = small(power_iterations=30).fit(lines).embeddings_
    result = stability(lines, "w3,w20", resamples=3, model=small(random_state=5))
    expected = [exact.similarity(*pair) for pair in result.frame[["query", "word"]].to_numpy()]
    np.testing.assert_allclose(result.frame.cosine, expected, atol=2e-3)
    assert result.seed_part < 0.1


def test_a_seed_gives_one_result_at_any_thread_count_and_budget(documents):
    def draws(**settings):
        return stability(documents, "a0", resamples=3, model=small(**settings)).draws.tobytes()

    assert draws() == draws(n_jobs=3) == draws(n_jobs=2, memory="2GB") != draws(random_state=1)


@pytest.mark.filterwarnings("ignore:About .* noise")
@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs(method, documents):
    model = model_class(method)(n_components=4, window=1)
    if method == "deep-cca":
        model.set_params(epochs=0.1)
    result = stability(documents[:30], "a0", resamples=2, model=model)
    assert result.draws.shape == (2, 10) and np.isfinite(result.draws).all()
    assert (result.draws[0] != result.draws[1]).any()


def test_a_method_with_a_noisy_seed_says_so(documents):
    with pytest.warns(InputWarning, match="noise of random-indexing's own seed"):
        stability(documents, "a0,b0", resamples=5, model=model_class("random-indexing")(8))


@pytest.mark.parametrize("unit", ["line", "document"])
def test_one_document_is_cut_into_blocks(documents, unit):
    result = stability(["\n".join(documents)], "a0", resamples=3, model=small(unit=unit))
    assert "Blocks of consecutive lines" in result.summary()
    assert result.resampled.endswith("blocks")
    assert (result.frame.high > result.frame.low).all()


def test_a_speakers_documents_are_drawn_together():
    """One speaker of thirty uses "odd", in each of ten documents."""
    texts = [f"{d}\na1 odd a2 a3" if i < 10 else d for i, d in enumerate(topical(300, lines=2))]
    corpus = [{"text": text, "speaker": f"s{i // 10}"} for i, text in enumerate(texts)]
    found, apart = (
        stability(corpus, "odd", together=field, resamples=30, model=small())
        for field in (None, "none")
    )
    assert found.resampled == "30 values of 'speaker'" and found.queries.documents[0] == 1
    assert np.isnan(found.draws[:, 0]).mean() > 0.1 > np.isnan(apart.draws[:, 0]).mean()


def test_shares_foretell_a_disjoint_half_better_than_the_resamples_do():
    lines = datasets.sample_corpus()
    blocks = [
        "\n".join(lines[i : i + len(lines) // 200]) for i in range(0, len(lines), len(lines) // 200)
    ]
    model = SmoothedCCA(20, max_vocab=2000, power_iterations=4)
    tokens, other = model.tokenize(blocks[::2]), model.fit(blocks[1::2]).embeddings_
    frame = stability(tokens, tokens.words[:1500:10], resamples=6, model=model).frame
    near = {q: dict(other.most_similar(q)) for q in set(frame["query"]) & set(other.words)}
    recurs = np.mean(
        [w in near.get(q, ()) for q, w in zip(frame["query"], frame.word, strict=True)]
    )
    assert abs(frame.share.mean() - recurs) < min(0.1, frame.kept.mean() - recurs - 0.03)


def test_a_word_without_a_vector_gets_a_reason_and_no_number(documents):
    text = [*documents, "a1 seldom a2"]
    with pytest.warns(InputWarning) as caught:
        records = stability(text, "a0,a00,seldom", resamples=2, model=SmoothedCCA(6)).records()
    assert [(r["count"] > 0, len(r["neighbors"])) for r in records] == [(1, 10), (0, 0), (1, 0)]
    assert "occurs only once" in records[2]["reason"]
    assert "Near spellings" in str(caught[0].message)
    with pytest.raises(InputError, match="'a00' is not in the vocabulary"):
        stability(text, "a00")


def test_progress_is_one_bar_for_all_the_resamples(documents):
    steps = []
    with report_progress(lambda stage, total: nullcontext(lambda amount: steps.append(stage))):
        stability(documents, "a0", resamples=3, model=small())
    assert steps[steps.index("Resampling") :] == ["Resampling"] * 4
