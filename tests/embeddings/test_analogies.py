import numpy as np
import pytest

from cca_embed.embeddings import Embeddings, analogies, solve_analogies
from cca_embed.runtime.errors import InputError

RNG = np.random.default_rng(1)
VECTORS = RNG.normal(size=(120, 9)) * RNG.uniform(0.2, 5, (120, 1))
QUESTIONS = RNG.integers(0, 120, (60, 3))


def by_definition(method, question, n_candidates):
    def cosine(x, y):
        return x @ y / np.linalg.norm(x) / np.linalg.norm(y)

    a, b, c = VECTORS[question]
    if method == "3cosadd":
        a, b, c = (x / np.linalg.norm(x) for x in (a, b, c))
    scores = {}
    for row, d in enumerate(VECTORS[:n_candidates]):
        if method == "3cosmul":
            to_a, to_b, to_c = ((1 + cosine(d, x)) / 2 for x in (a, b, c))
            scores[row] = to_b * to_c / (to_a + 0.001)
        else:
            scores[row] = cosine(d, b - a + c)
    best = sorted(scores.keys() - set(question), key=scores.get, reverse=True)
    return best, [scores[row] for row in best]


@pytest.mark.parametrize("method", analogies.ANALOGY_METHODS)
@pytest.mark.parametrize(("n", "n_candidates"), [(1, None), (4, 50)])
def test_batches_match_the_definitions(method, n, n_candidates, monkeypatch):
    monkeypatch.setattr(analogies, "COSINES_AT_ONCE", 2000)
    rows, scores = solve_analogies(
        VECTORS, QUESTIONS, method=method, n=n, n_candidates=n_candidates
    )
    for i, question in enumerate(QUESTIONS):
        best, values = by_definition(method, question, n_candidates)
        assert rows[i].tolist() == best[:n]
        assert scores[i] == pytest.approx(values[:n])


def test_the_default_is_gensims():
    embeddings = Embeddings([f"w{i}" for i in range(120)], VECTORS)
    theirs = embeddings.to_gensim().most_similar(positive=["w2", "w3"], negative=["w1"])
    assert dict(embeddings.analogy("w1", "w2", "w3")) == pytest.approx(dict(theirs), abs=1e-5)


def test_candidates_may_run_out_and_a_zero_row_is_no_answer():
    rows, scores = solve_analogies(np.diag([1.0, 1, 1, 1, 0]), [[0, 1, 2]], n=2)
    assert rows.tolist() == [[3, -1]] and scores.tolist() == [[0, -np.inf]]
    assert Embeddings(list("abc"), np.eye(3)).analogy("a", "b", "c") == []
    assert solve_analogies(VECTORS, [])[0].shape == (0, 1)


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="3cosadd, 3cosmul, thesis"):
        solve_analogies(VECTORS, QUESTIONS, method="add")
