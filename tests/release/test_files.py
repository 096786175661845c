"""What a release saved opens whole, and each version of a method keeps its vectors."""

import json

import numpy as np
import pytest

from cca_embed import Embeddings, SmoothedCCA
from cca_embed.cli import main
from cca_embed.counts import Counts, merge
from cca_embed.evaluation.store import method_of
from cca_embed.models import METHODS, model_class
from tests.release import record

# Stochastic gradient steps magnify the rounding that differs between processors.
TOLERANCES = {"cbow": 0.02, "skipgram": 0.02, "glove": 0.02, "deep-cca": 0.2}


def recorded(name):
    """A case for each entry of that record, in every release that has it."""
    return [
        pytest.param(path.with_name(f"{key}.npz"), value, id=f"{path.parent.name}-{key}")
        for path in sorted(record.HERE.glob(f"*/{name}.json"))
        for key, value in json.loads(path.read_text()).items()
    ]


@pytest.mark.filterwarnings("ignore::cca_embed.InputWarning")  # some queries are unseen words
@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(("path", "then"), recorded("answers"))
def test_a_model_gives_the_same_answers(path, then, saved_again, tmp_path):
    embeddings = Embeddings.load(path)
    if saved_again:
        embeddings.save(tmp_path / "again.npz")
        embeddings = Embeddings.load(tmp_path / "again.npz")
    now = record.answers(embeddings)
    assert embeddings.metadata == then["metadata"]
    for query, (words, numbers) in then["answers"].items():
        assert now[query][0] == words, query
        np.testing.assert_allclose(now[query][1], numbers, atol=1e-5, err_msg=query)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(("path", "then"), recorded("counts"))
def test_counts_open_whole_and_train(path, then, saved_again, tmp_path):
    if saved_again:
        Counts.load(path).save(path := tmp_path / "again.npz")
    now = record.contents(Counts.load(path))
    for name in ("totals", "moments"):
        np.testing.assert_allclose(now[name], then[name], rtol=1e-5)
    for name in ("words", "frequencies", "n_tokens", "unit", "phrases"):
        assert now[name] == then[name]
    assert main(["train", str(path), "--dim", "6", "-o", str(tmp_path / "model.npz")]) == 0
    trained = Embeddings.load(tmp_path / "model.npz")
    assert trained.words == then["words"][: len(trained)]


def test_counts_train_as_their_text_does(release, tmp_path):
    for source in ("counts.npz", "text.txt"):
        output = tmp_path / f"{source}.bin"
        assert main(["train", str(release / source), "--dim", "6", "-o", str(output)]) == 0
    assert (tmp_path / "counts.npz.bin").read_bytes() == (tmp_path / "text.txt.bin").read_bytes()


def test_counts_merge_with_new_ones(release, tmp_path):
    more = [*record.text(1), "A newcomer arrives by the river."]
    (tmp_path / "more.txt").write_text("\n".join(more), "utf-8")
    new, total = str(tmp_path / "new.npz"), str(tmp_path / "total.npz")
    assert main(["count", str(tmp_path / "more.txt"), "-o", new]) == 0
    assert main(["merge", str(release / "counts.npz"), new, "-o", total]) == 0
    expected = SmoothedCCA().count(record.text(0) + more)
    for found in (Counts.load(total), merge([SmoothedCCA().count(more), release / "counts.npz"])):
        assert (found.words, found.n_tokens) == (expected.words, expected.n_tokens)
        assert (found.tocsr() != expected.tocsr()).nnz == 0


@pytest.mark.parametrize("method", METHODS)
def test_vectors_change_only_with_the_version_of_their_method(release, method):
    model = model_class(method)(**record.ONE_THREAD)
    then = json.loads((release / "methods.json").read_text()).get(method)
    if then is None or then["version"] < method_of(model)["version"]:
        pytest.skip("This version of the method is newer than the release.")
    now = record.cosines(model.fit(record.varied_text()).embeddings_)
    np.testing.assert_allclose(now, then["cosines"], atol=TOLERANCES.get(method, 2e-3))
