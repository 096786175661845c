"""Counts that an earlier release wrote still train, and can still be added to."""

import re
from pathlib import Path

import pytest

from cca_embed import Embeddings, SmoothedCCA
from cca_embed.cli import main

RELEASES = sorted((Path(__file__).parents[1] / "release").glob("0.*"))
MORE = ["The river won't meet the <b>newcomer</b> by the bank today."] * 9
EARLIER = {"preprocess": "normalize,keep-words,lowercase", "bag": "harmonic", "neighbor_window": 1}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_new_text_is_added_in_the_way_that_the_old_was_counted(release, tmp_path, capsys):
    old, text = str(release / "counts.npz"), (release / "text.txt").read_text("utf-8").splitlines()
    expected = SmoothedCCA(6, **EARLIER).fit(text + MORE).embeddings_
    grown = SmoothedCCA(6).fit(old).partial_fit(MORE[:4]).partial_fit(MORE[4:]).embeddings_
    assert grown.vectors.tobytes() == expected.vectors.tobytes()
    assert grown.metadata["parameters"] == expected.metadata["parameters"]

    more, new, total, model = (str(tmp_path / n) for n in ("more.txt", "a.npz", "b.npz", "c.npz"))
    Path(more).write_text("\n".join(MORE))
    assert main(["count", more, "-o", new]) == 0
    assert main(["merge", new, old, "-o", total]) == 1
    advice = re.search(r"use (--.*)\.$", capsys.readouterr().err)[1]
    assert main(["count", more, "-o", new, *advice.split()]) == 0
    assert main(["merge", new, old, "-o", total]) == 0
    assert main(["train", total, "-o", model, "--dim", "6"]) == 0
    assert Embeddings.load(model).vectors.tobytes() == expected.vectors.tobytes()
