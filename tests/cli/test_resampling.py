import json
from pathlib import Path

import pandas as pd
import pytest

from cca_embed.cli import main

SMALL = ["--dim", "5", "--window", "2", "--resamples", "3", "--threads", "1"]
pytestmark = pytest.mark.filterwarnings("ignore:Rare")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, zipf_lines):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["old.txt", "new.txt"]):
        Path(name).write_text("\n".join(zipf_lines(400, 40, seed)))
    Path("list.csv").write_text("w1\r\nw2\r\nabsent\r\n", "utf-8-sig")


def run(command, capsys, status=0):
    assert main([*command.split(), *SMALL]) == status
    return capsys.readouterr()


def test_stability_prints_the_agreed_keys_and_writes_the_same_table(capsys):
    Path("w3").write_text("w9")
    out, err = run("stability old.txt --word w3 --word W4,w5 --json -o out.csv", capsys)
    records = json.loads(out)
    assert [record["query"] for record in records] == ["w3", "w4", "w5"]
    assert records[0]["count"] == Path("old.txt").read_text().split().count("w3")
    assert {"word", "count", "cosine", "low", "high", "share"} <= records[0]["neighbors"][0].keys()
    shares = [neighbor["share"] for record in records for neighbor in record["neighbors"]]
    assert pd.read_csv("out.csv").share.tolist() == pytest.approx(shares)
    assert "Blocks of consecutive lines" in err


def test_associate_prints_the_agreed_keys(capsys):
    command = "associate old.txt new.txt --by file --targets list.csv w3,w4 --attributes w5,w6 w7"
    out, err = run(f"{command} --json", capsys)
    records = json.loads(out)
    assert [(r["group"], r["word"], r["missing"]) for r in records] == [
        (name, None, ["absent"]) for name in ("new.txt", "old.txt")
    ]
    assert all(r["low"] <= r["estimate"] <= r["high"] for r in records)
    assert "absent or under --min-count: 'absent'" in err


@pytest.mark.parametrize("command", ["stability", "associate --attributes w5 w6"])
def test_a_word_stays_text_in_the_terminal_the_table_and_the_figure(command, capsys):
    Path("old.txt").write_text(Path("old.txt").read_text().replace("w1 ", "=$x^$\x1b "))
    for output in ("out.svg", "out.csv"):
        out, _ = run(f"{command} old.txt --preprocess none --word =$x^$\x1b -o {output}", capsys)
    assert r"=$x^$\x1b" in out and r"=$x^$\x1b" in Path("out.svg").read_text()
    assert "'=$x^$" in Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("stability old.txt --word w1 -o out.npz", "End its name in .csv"),
        ("stability old.txt --word list.csv -o list.csv", "both an input and an output"),
        ("associate old.txt --word w3 --attributes list.csv w5 -o list.csv", "both an input"),
        ("associate old.txt --attributes w1 w2", "either --targets, for an effect size, or --word"),
        ("associate old.txt --word w3 --attributes w1 w2 --by file", "only one group"),
        ("associate old.txt --word w3 --attributes lsit.csv w2", "lsit.csv"),
    ],
)
def test_refusals(command, message, capsys):
    out, err = run(command, capsys, status=1)
    assert message in err and not out
