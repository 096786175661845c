import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from cca_embed.datasets import fetch
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.subwords import Subwords
from cca_embed.evaluation import (
    Analogies,
    Categories,
    Relations,
    WordPairs,
    analogy,
    evaluate,
    load_benchmark,
    similarity,
)
from cca_embed.runtime.errors import InputError, InputWarning


@pytest.fixture(scope="module")
def questions():
    return load_benchmark("google-analogies")


@pytest.fixture(scope="module")
def model(questions):
    """Most words of WordSim-353, and those of two analogy sections with a noisy shared offset."""
    rng = np.random.default_rng(0)
    words = sorted({word for row in load_benchmark("wordsim353").rows for word in row[:2]})[20:]
    vectors = {word: rng.normal(size=12) for word in words}
    offset = rng.normal(size=12)
    parts = questions._parts()
    for i in np.flatnonzero(parts["family"] | parts["gram2-opposite"]):
        a, b = questions.rows[i][:2]
        vectors.setdefault(a, rng.normal(size=12))
        vectors[b] = (vectors[a] + offset + rng.normal(size=12) / 3) * rng.uniform(0.5, 2)
    return Embeddings(list(vectors), np.array(list(vectors.values()), np.float32))


def test_similarity_equals_gensims(model):
    _, expected, missing = model.to_gensim().evaluate_word_pairs(fetch("wordsim353"))
    score = similarity(model, "wordsim353")
    assert score.score == pytest.approx(100 * expected.statistic, abs=1e-6)
    assert 100 * (1 - score.covered / score.total) == pytest.approx(missing)
    assert score.low < score.score < score.high


@pytest.mark.filterwarnings("ignore:Analogies are scored among")
@pytest.mark.parametrize("n_candidates", [30_000, 470])
def test_analogy_equals_gensims_in_every_section(model, n_candidates):
    keyed = model.to_gensim()
    overall, sections = keyed.evaluate_word_analogies(fetch("google-analogies"), n_candidates)
    report = evaluate(
        model, load_benchmark("google-analogies", n_candidates=n_candidates), n_resamples=0
    )
    assert 0.1 < overall < 0.99
    assert report.scores[0].score == pytest.approx(100 * overall)
    ours = {score.benchmark.split("/")[1]: score for score in report.sections}
    for section in sections[:-1]:
        right, score = len(section["correct"]), ours[section["section"]]
        assert score.covered == right + len(section["incorrect"])
        assert score.score == (
            pytest.approx(100 * right / score.covered) if score.covered else None
        )
    assert (ours["semantic"].total, ours["syntactic"].total) == (8869, 10675)


def test_the_other_methods_equal_their_formulas(model, questions):
    rows = [q for q in questions.rows if all(w in model for w in q)][::5]
    x = model.vectors.astype(float)
    u = x / np.linalg.norm(x, axis=1, keepdims=True)
    s = (1 + u @ u.T) / 2
    formulas = {
        "thesis": lambda a, b, c: u @ (x[b] - x[a] + x[c]),
        "3cosmul": lambda a, b, c: s[b] * s[c] / (s[a] + 0.001),
    }
    for method, formula in formulas.items():
        hits = []
        for *given, d in (map(model.index, question) for question in rows):
            hits.append(next(w for w in np.argsort(-formula(*given)) if w not in given) == d)
        score = analogy(model, Analogies({"all": rows}, method=method))
        assert score.score == pytest.approx(100 * np.mean(hits))


def test_pairing_detects_a_gap_that_separate_intervals_hide():
    rng = np.random.default_rng(0)
    words = [f"w{i}" for i in range(400)]
    truth = rng.normal(size=(400, 8))
    truth /= np.linalg.norm(truth, axis=1, keepdims=True)
    pairs = WordPairs(
        (words[i], words[i + 1], truth[i] @ truth[i + 1] + rng.normal() / 2) for i in range(399)
    )
    blurred = Embeddings(words[:380], (truth + rng.normal(size=truth.shape) / 7)[:380])
    report = evaluate({"exact": Embeddings(words, truth), "blurred": blurred}, pairs)
    assert [score.covered for score in report.scores + report.shared] == [399, 379, 379, 379]
    (gap,), (first, second) = report.differences, report.shared
    assert (gap.model, gap.other) == ("exact", "blurred")
    assert gap.score == pytest.approx(first.score - second.score)
    assert first.low < second.high
    assert 0 < gap.low < gap.score < gap.high


def test_a_model_does_not_differ_from_itself(model, questions):
    report = evaluate({"a": model, "b": model}, ["wordsim353", questions], n_resamples=20)
    assert len(report.differences) == 2
    for gap in report.differences:
        assert (gap.score, gap.low, gap.high) == (0, 0, 0)


def test_the_case_of_a_vocabulary_does_not_matter(model, questions):
    # Each word also has a rarer variant, which must not be offered as an answer.
    words = [word.title() for word in model.words] + [word.upper() for word in model.words]
    cased = Embeddings(words, np.vstack([model.vectors, model.vectors]), preprocess=None)
    ours, theirs = (evaluate(m, ["wordsim353", questions], n_resamples=0) for m in (cased, model))
    assert ours.scores == theirs.scores


def test_words_go_through_the_models_preprocessing():
    model = Embeddings(["car", "truck", "rose"], [[1, 0], [4, 3], [0, 1]], preprocess="heavy")
    score = similarity(model, WordPairs([("Cars", "trucks", 9), ("cars", "roses", 1)]))
    assert (score.score, score.covered) == (100, 2)


@pytest.mark.filterwarnings("error")
def test_subwords_count_only_on_request_and_then_without_warnings():
    words, vectors = ["carriage", "truck", "rose"], np.array([[1, 0], [0.8, 0.6], [0, 1]])
    model = Embeddings(words, vectors, subwords=Subwords(words, np.ones(3), vectors))
    pairs = WordPairs(
        [("carriage", w, -i) for i, w in enumerate(["carriages", "truck", "rose", "x"])]
    )
    assert similarity(model, pairs).covered == 2
    assert similarity(model, pairs, subwords=True).covered == 3


def test_entries_with_spaces_find_phrases():
    model = Embeddings(["New_York", "ice cream", "city"], [[1, 0], [0, 1], [4, 3]], preprocess=None)
    score = similarity(model, WordPairs([("new york", "city", 9), ("New York", "ice_cream", 1)]))
    assert (score.score, score.covered) == (100, 2)


def test_constant_cosines_have_no_correlation():
    words = list("abcdef")
    parallel = Embeddings(words, np.outer(np.arange(1, 7) / 7, [0.1, 0.7, 0.3]).astype("f"))
    assert similarity(parallel, WordPairs(("a", w, i) for i, w in enumerate(words))).score is None


def test_a_benchmark_that_is_not_covered_shows_its_words(model):
    with pytest.warns(InputWarning, match="nothing of pairs.*read as 'sun-n', 'moon-n'"):
        similarity(model, WordPairs([("sun-n", "moon-n", 9)]))


@pytest.fixture(scope="module")
def by_frequency():
    """Words that grow longer as they grow rarer."""
    rng = np.random.default_rng(0)
    sizes = (np.log(np.arange(9, 3009)) + rng.uniform(0, 3, 3000)).astype(int)
    return list(dict.fromkeys("".join(rng.choice([*"etaoinshrdlu"], size)) for size in sizes))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("order", "counted", "reason"),
    [
        (list, False, None),
        (list, True, None),
        (sorted, False, "alphabetical"),
        (sorted, True, "not in order of frequency"),
        (lambda words: words[::-1], False, "do not seem"),
        (lambda words: np.random.default_rng(0).permutation(words).tolist(), False, "do not seem"),
    ],
)
def test_analogies_among_the_wrong_words_draw_a_warning(by_frequency, order, counted, reason):
    words, counts = order(by_frequency), {word: 9000 - i for i, word in enumerate(by_frequency)}
    vectors = np.random.default_rng(0).normal(size=(len(words), 3))
    model = Embeddings(words, vectors, frequencies=[*map(counts.get, words)] if counted else None)
    questions = {"all": [words[:4]]}
    analogy(model, Analogies(questions, n_candidates=len(words)))
    if reason:
        with pytest.warns(InputWarning, match=f"first 1,000 words.*{reason}.*={len(words)}`"):
            analogy(model, Analogies(questions, n_candidates=1000))
    else:
        analogy(model, Analogies(questions, n_candidates=1000))


def clusters(n_kinds, size, seed=0):
    """Words scattered about their category's centre, some categories more widely than others."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(n_kinds), size)
    noise = rng.uniform(0.2, 1.2, n_kinds)[labels, None] * rng.normal(size=(len(labels), 8))
    words = [f"w{i}" for i in range(len(labels))]
    return words, rng.normal(size=(n_kinds, 8))[labels] + noise, labels


def test_categories_equal_a_nearest_neighbour_search_among_the_words_compared():
    words, vectors, labels = clusters(30, 20)
    models = {"all": Embeddings(words, vectors), "half": Embeddings(words[::2], vectors[::2])}
    report = evaluate(models, Categories(zip(words, labels, strict=True)))
    for score, step in zip(report.scores, (1, 2), strict=True):
        search = NearestNeighbors(n_neighbors=1, metric="cosine").fit(vectors[::step])
        hits = labels[::step][search.kneighbors()[1][:, 0]] == labels[::step]
        assert (score.score, score.covered) == (pytest.approx(100 * hits.mean()), len(hits))
        error = 100 * hits.reshape(30, -1).mean(axis=1).std() / 30**0.5  # between categories
        assert score.high - score.low == pytest.approx(2 * 1.96 * error, rel=0.15)
    assert (report.differences[0].score, report.differences[0].high) == (0, 0)


def test_two_forms_of_one_word_are_not_each_others_neighbours():
    model = Embeddings(["car", "rose", "tulip"], [[1, 0], [4, 3], [3, 4]], preprocess="heavy")
    rows = [("cars", "vehicle"), ("car", "vehicle"), ("roses", "flower"), ("tulip", "flower")]
    (score,) = evaluate(model, Categories(rows)).scores
    assert (score.score, score.covered) == (pytest.approx(200 / 3), 3)


def test_relations_take_the_best_answer_or_any():
    words = ["wolf", "pup", "hen", "chick", "cub"]
    model = Embeddings(words, [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [0.7, -0.2, 1]])
    young = {"young": [("wolf", ["cub", "pup", "whelp"]), ("hen", "chick"), ("ox", "calf")]}
    best, either = (analogy(model, Relations(young, any_answer=flag)) for flag in (False, True))
    assert (best.score, either.score, best.covered, best.total) == (50, 100, 2, 6)


def test_no_coverage_gives_no_score(model, questions):
    foreign = Embeddings(["река", "берег"], [[1, 0], [0, 0]])
    with pytest.warns(InputWarning, match="ru covers nothing of wordsim353, google-analogies"):
        report = evaluate({"ru": foreign, "en": model}, ["wordsim353", questions], n_resamples=9)
    for score in [*report.scores[::2], *report.shared, *report.differences]:
        assert (score.score, score.low, score.high, score.covered) == (None, None, None, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: evaluate(m, "simlex"), "Choose from men"),
        (lambda m: evaluate(m, ["simlex999", "simlex999"]), "Two benchmarks"),
        (lambda m: evaluate([m], "simlex999"), "dictionary"),
        (lambda m: evaluate(m, "simlex999", n_resamples=-1), "n_resamples"),
        (lambda m: WordPairs([("a", "b", float("nan"))]), "finite"),
        (lambda m: WordPairs([("a", "b")]), "word, word, rating"),
        (lambda m: Analogies({"s": ["abcd"]}), "four words"),
        (lambda m: Analogies({"s": [list("abcd")]}, method="cosine"), "3cosmul"),
    ],
)
def test_bad_arguments_are_refused(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)
