import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cca_embed.cli import main

ODD = "=$x^$\x1b"
COMMAND = "senses talks.csv --by year --bins 10 --dim 4 --no-subwords --preprocess none --senses 2"


@pytest.fixture(autouse=True)
def talks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, years = np.random.default_rng(0), np.repeat(np.arange(1970, 2010), 2)
    topics = [
        f"mud fish reed boat wave {ODD}".split(),
        ["loan", "debt", "cash", "rate", "fee", "tax"],
    ]
    texts = [rng.choice(topics[int(year >= 1993)], 10).tolist() for year in years]
    texts = [" ".join([*words[:5], rng.choice(["bank", "banks"]), *words[5:]]) for words in texts]
    names = [f"Speaker {number}" for number in range(len(years))]
    pd.DataFrame({"year": years, "name": names, "text": texts}).to_csv("talks.csv", index=False)


def run(options, capsys, status=0):
    assert main(f"{COMMAND} {options}".split()) == status
    return capsys.readouterr()


def test_json_and_the_concordance_agree(capsys):
    out, err = run("--word bank* --cite name --json -o uses.csv", capsys)
    (record,), uses = json.loads(out), pd.read_csv("uses.csv")
    assert record["forms"].keys() == {"bank", "banks"} and record["change"]["date"] == 1993
    assert uses.sense.tolist() == [1] * 46 + [2] * 34
    assert [(row["label"], row["count"]) for row in record["senses"][1]["groups"]] == [
        ("1970–1979", 0), ("1980–1989", 0), ("1990–1999", 14), ("2000–2009", 20),
    ]  # fmt: skip
    example = record["senses"][0]["examples"][0]
    assert (
        example["name"]
        == uses.name[example["document"] - 1]
        == f"Speaker {example['document'] - 1}"
    )
    assert "not a count of senses" in err


def test_words_stay_text_and_a_figure_replaces_only_its_own_kind(capsys):
    Path("out.svg").write_text("<svg>a drawing</svg>")
    assert "left alone" in run("--word bank* -o out.svg", capsys, status=1).err
    for flag in ("--force", ""):
        out, _ = run(f"--word bank* --word {ODD} -o out.svg {flag}", capsys)
    assert r"=$x^$\x1b" in out and "\x1b" not in out and "changed most at 1993" in out
    assert r"=$x^$\x1b" in Path("out.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--word or --words-file"),
        ("--word bank -o talks.csv", "both an input and an output"),
        ("--word bank --by name", "--adjust"),
        ("--word bank --senses 20", "fewer --senses"),
    ],
)
def test_refusals(options, message, capsys):
    out, err = run(options, capsys, status=1)
    assert message in err and not out
