"""What a release saved opens whole, and each version of a method keeps its vectors."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from cca_embed import Embeddings
from cca_embed.cli import main
from cca_embed.counts import Counts
from cca_embed.evaluation.store import method_of
from cca_embed.models import METHODS, model_class
from tests.release import record

CHANGELOG = record.HERE.parents[1] / "CHANGELOG.md"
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


def test_counts_merge_with_new_ones_made_as_the_message_says(
    release, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    more = [*record.text(1), "A newcomer's boat doesn't arrive by the river."]
    Path("more.txt").write_text("\n".join(more), "utf-8")
    Path("all.txt").write_text("\n".join(record.text(0) + more), "utf-8")
    merging = ["merge", str(release / "counts.npz"), "new.npz", "-o", "total.npz"]
    assert main(["count", "more.txt", "-o", "new.npz"]) == 0
    assert main(merging) == 1
    flags = re.search(r"use (--.*)\.$", capsys.readouterr().err, re.MULTILINE)[1].split()
    assert " ".join(flags) in " ".join(CHANGELOG.read_text("utf-8").split())

    assert main(["count", "more.txt", *flags, "-o", "new.npz"]) == 0
    assert main(merging) == 0
    assert main(["count", "all.txt", *flags, "-o", "all.npz"]) == 0
    found, expected = Counts.load("total.npz"), Counts.load("all.npz")
    assert (found.words, found.n_tokens) == (expected.words, expected.n_tokens)
    assert (found.tocsr() != expected.tocsr()).nnz == 0
    for name in ("total", "all"):
        assert main(["train", f"{name}.npz", "--dim", "6", "-o", f"{name}.bin"]) == 0
    assert Path("total.bin").read_bytes() == Path("all.bin").read_bytes()


@pytest.mark.parametrize("method", METHODS)
def test_vectors_change_only_with_the_version_of_their_method(release, method):
    model = model_class(method)(**record.ONE_THREAD)
    then = json.loads((release / "methods.json").read_text()).get(method)
    if then is None or then["version"] < method_of(model)["version"]:
        pytest.skip("This version of the method is newer than the release.")
    now = record.cosines(model.fit(record.varied_text()).embeddings_)
    np.testing.assert_allclose(now, then["cosines"], atol=TOLERANCES.get(method, 2e-3))
