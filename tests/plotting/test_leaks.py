"""A page, a model or counts hold nothing that the user kept out of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cca_embed import Embeddings, InputError, SmoothedCCA
from cca_embed.analysis import compare, explore
from cca_embed.cli import main
from cca_embed.text import tokenize
from tests.plotting.pages import data_of

WORDS = ["ward", "nurse", "night", "pain", "sleep", "meal", "visit", "walk", "pill", "bed"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Each row's texts end in a mark of that row, and the column "text" names the patient."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    bodies = [" ".join(rng.choice(WORDS, 9)) for _ in range(40)]
    frame = pd.DataFrame(
        {
            "text": [f"{body} Unredacted row{n}x" for n, body in enumerate(bodies)],
            "redacted": [f"{body} row{n}x" for n, body in enumerate(bodies)],
            "consent": ["yes", "no"] * 20,
            "site": ["north"] * 20 + ["south"] * 20,
            "patient": ["Excluded Person", *(f"p{n}" for n in range(39))],
        }
    )
    frame.to_csv("notes.csv", index=False)
    return frame


def run(line, status=0):
    assert main(line.split() if isinstance(line, str) else line) == status


def quoted_rows(path="page.html"):
    html = Path(path).read_text("utf-8")
    return {n for n in range(40) if f"row{n}x" in html}


def test_the_page_quotes_the_field_that_was_trained_on(table, capsys):
    run("train notes.csv --text-field redacted -o a.npz")
    run("explore a.npz --corpus notes.csv -o page.html")
    assert quoted_rows() and "Unredacted" not in Path("page.html").read_text("utf-8")
    run("compare notes.csv --embeddings a.npz --by site --word ward -o report.html")
    assert "Unredacted" not in Path("report.html").read_text("utf-8")
    run("explore a.npz --corpus notes.csv --text-field text -o other.html", 1)
    assert "trained on the field 'redacted'" in capsys.readouterr().err


def test_with_vectors_that_have_no_record_it_names_the_field(table, capsys):
    run("train notes.csv --text-field redacted -o a.bin")
    run("explore a.bin --corpus notes.csv -o page.html")
    assert "quotes the field 'text'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("more", "allowed"), [("", range(0, 40, 2)), ("--where site=south", range(20, 40, 2))]
)
def test_rows_that_a_condition_left_out_are_never_quoted(table, more, allowed):
    table[:10].to_csv("first.csv", index=False)
    table[10:].to_csv("rest.csv", index=False)
    for name in ("first", "rest"):
        run(f"count {name}.csv --where consent=yes -o {name}.npz")
    run("merge first.npz rest.npz -o counts.npz")
    run("train counts.npz -o a.npz")
    table[::-1].to_csv("reordered.csv", index=False)
    run(f"explore a.npz --corpus reordered.csv {more} -o page.html")
    assert set() < quoted_rows() <= set(allowed)


def test_documents_chosen_in_python_need_choosing_again(table):
    embeddings = SmoothedCCA(4).fit(tokenize(table).where("consent=yes")).embeddings_
    with pytest.raises(InputError, match="Choose those that may be quoted"):
        explore(embeddings, table)
    explore(embeddings, table, where="consent=yes").save("page.html")
    assert set() < quoted_rows() <= set(range(0, 40, 2))


def test_the_conditions_in_an_older_model_still_hold(table):
    trained = SmoothedCCA(4).fit(table).embeddings_
    older = {"parameters": {"where": ["consent=yes"]}}
    embeddings = Embeddings(trained.words, trained.vectors, metadata=older)
    explore(embeddings, table, where="site=north").save("page.html")
    assert set() < quoted_rows() <= set(range(0, 20, 2))


@pytest.mark.parametrize("command", ["train", "count"])
def test_no_excluded_name_is_stored(table, command):
    Path("phrases.txt").write_text("excluded person\n")
    options = ["--where", "patient!=Excluded Person", "--phrase-list", "phrases.txt"]
    run([command, "notes.csv", *options, "-o", "a.npz"])
    with np.load("a.npz") as arrays:
        assert not any(b"excluded" in array.tobytes().lower() for array in arrays.values())


def test_a_report_quotes_the_tested_words_alone_and_says_so(table, capsys):
    run("compare notes.csv --by site --word ward -o page.html")
    assert "quotes" in capsys.readouterr().err
    data = data_of(Path("page.html").read_text("utf-8"))
    (entry,) = data["differences"]["words"]
    assert "passages" not in data
    assert {word for side in entry["sides"] for _, word, *_ in side["passages"]} == {"ward"}
    assert {sense["passage"][1] for sense in entry.get("senses", [])} <= {"ward"}
    html = Path("page.html").read_text("utf-8")
    assert all("ward" in table["text"][n] for n in quoted_rows())
    assert sum(f"Unredacted row{n}x" in html for n in range(40)) <= 2 * 2 + 6  # groups and kinds


def test_no_path_or_file_name_is_in_a_page(table, tmp_path):
    for n, row in table.iterrows():
        path = tmp_path / row["site"] / "data" / f"interviewee{n}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(row["redacted"])
    folders = [str(tmp_path / site / "data") for site in ("north", "south")]
    run(["compare", *folders, "--by", "folder", "-o", "groups.html"])
    run(["train", *folders, "-o", "a.npz"])
    run(["explore", "a.npz", "--corpus", folders[0], "-o", "page.html"])
    for page in ("page.html", "groups.html"):
        data = data_of(Path(page).read_text("utf-8"))
        assert tmp_path.name not in json.dumps(data) and "interviewee" not in json.dumps(data)
    assert data["differences"]["groups"] == ["north/data", "south/data"]


def test_another_corpus_that_shares_a_document_is_compared_whole(table):
    embeddings = SmoothedCCA(4, where="consent=yes").fit(table).embeddings_
    other = table.assign(text=[table["text"][0], *table["redacted"][1:]])
    for corpus, n_documents in (table, 20), (other, 40):
        result = compare(corpus, "site", words="ward", embeddings=embeddings)
        assert result.tokens.n_documents == n_documents
