import csv
import json
import subprocess
import sys

import numpy as np
import pytest

from cca_embed.cli import main
from cca_embed.embeddings import Embeddings
from cca_embed.embeddings.subwords import Subwords
from cca_embed.runtime.archive import save_archive

WORDS = ["river", "stream", "[red]", "河流", "\x1b[2J", "bank"]
VECTORS = np.float32([[1, 0], [4, 3], [3, 4], [0, 1], [-3, 4], [-1, 0]])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frequencies = np.arange(6, 0, -1)
    Embeddings(
        WORDS,
        VECTORS,
        frequencies=frequencies,
        preprocess="default",
        metadata={"method": "oscca", "parameters": {"window": 2}, "n_tokens": 12345},
        subwords=Subwords(WORDS, frequencies, VECTORS),
    ).save("m.npz")
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_neighbors_are_aligned_and_shown_as_text(run):
    assert run("neighbors m.npz RIVER -n 4") == (
        0,
        "river\n  stream    0.800  5\n  [red]     0.600  4\n"
        "  河流      0.000  3\n  \\x1b[2J  -0.600  2\n",
        "",
    )


def test_a_word_that_the_corpus_lacks_is_refused_unless_asked_for(run):
    status, out, err = run("neighbors m.npz rivers bank -n 1")
    assert (status, out.split()[0]) == (1, "bank")
    assert "Near spellings: 'river'. --from-spelling builds a vector" in err
    status, out, err = run("neighbors m.npz qqq rivers -n 1 --from-spelling")
    assert (status, out.splitlines()) == (
        1,
        ["rivers (not in the corpus: built from its spelling)", "  river  1.000  6"],
    )
    assert err.startswith("Error: 'qqq' is not in the vocabulary")
    assert json.loads(run("neighbors m.npz rivers -n 1 --json --from-spelling")[1]) == [
        {
            "query": "rivers",
            "count": None,
            "from_subwords": True,
            "neighbors": [{"word": "river", "cosine": 1, "count": 6}],
        }
    ]


def test_rare_words_and_other_forms_can_be_hidden(run):
    words, vectors = ["river", "bank", "rivers", "rill"], [[9, 0], [1, 9], [9, 1], [9, 2]]
    Embeddings(words, vectors, frequencies=[90, 80, 70, 5]).save("f.npz")
    nearest = [
        run(f"neighbors f.npz river -n 1 {flags}")[1].split()[1]
        for flags in ("", "--hide-forms", "--hide-forms --min-count 6")
    ]
    assert nearest == ["rivers", "rill", "bank"]


def test_a_huge_word_is_cut_for_display_only(run):
    Embeddings(["a", "b" * 2**20, "c"], np.eye(3)).save("long.npz")
    for line in ("neighbors long.npz a", "info long.npz"):
        assert 60 < max(map(len, run(line)[1].splitlines())) < 100
    assert "b" * 2**20 in run("neighbors long.npz a --json")[1]


def test_csv_keeps_words_as_text_and_numbers_as_numbers(run, tmp_path):
    words, vectors = ["=1+1", 'a,"é"', "-x", "@y"], [[1, 0], [4, 3], [-1, 0], [0, 1]]
    Embeddings(words, vectors, frequencies=[4, 3, 2, 1]).save("c.npz")
    _, out, _ = run("neighbors c.npz =1+1 --csv -o out.csv")
    assert list(csv.reader(out.splitlines())) == [
        ["query", "rank", "word", "cosine", "count", "from_subwords"],
        ["'=1+1", "1", 'a,"é"', "0.8", "3", "False"],
        ["'=1+1", "2", "'@y", "0.0", "1", "False"],
        ["'=1+1", "3", "'-x", "-1.0", "2", "False"],
    ]
    assert (tmp_path / "out.csv").read_bytes() == out.encode("utf-8-sig")
    (row,) = csv.DictReader(run('analogy c.npz =1+1 @y a,"é" --csv')[1].splitlines())
    assert (row["a"], row["word"], row["count"]) == ("'=1+1", "'-x", "2")


def test_info_lists_the_commonest_phrases_and_the_unit(run):
    words, phrases = ["the", "new_york", "snake_case", "los_angeles"], ["los angeles", "new york"]
    metadata = {"method": "oscca", "unit": "paragraph"}
    Embeddings(words, np.eye(4), phrases=phrases, metadata=metadata).save("p.npz")
    facts = json.loads(run("info p.npz --json")[1])
    assert facts["commonest_phrases"] == ["new_york", "los_angeles"]
    assert (facts["n_phrases"], facts["unit"], facts["format_version"]) == (2, "paragraph", 3)
    assert json.loads(run("info m.npz --json")[1])["unit"] == "line"


def test_analogy(run):
    # b - a + c is (-0.4, 1.8) over unit vectors, and (2, 5) over the vectors as they are.
    _, out, _ = run("analogy m.npz River [red] 河流 -n 1")
    assert out == "river is to [red] as 河流 is to\n  \\x1b[2J  0.911  2\n"
    _, out, _ = run("analogy m.npz river [red] 河流 -n 1 --method thesis --json")
    expected = pytest.approx(23 / 5 / 29**0.5, abs=1e-6)
    assert json.loads(out)["answers"] == [{"word": "stream", "score": expected, "count": 5}]


def test_export_and_query_the_export(run, tmp_path):
    assert run("export m.npz -o v.txt --format glove")[:2] == (0, "")
    assert (tmp_path / "v.txt").read_bytes().startswith(b"river 1.0 0.0\nstream 4.0 3.0\n")
    plain, counted = (run(f"neighbors {file} River")[1].splitlines() for file in ("v.txt", "m.npz"))
    assert [line.split() for line in plain] == [line.split()[:2] for line in counted]
    assert "Near spellings: 'river'" in run("neighbors v.txt rivers")[2]
    facts = json.loads(run("info v.txt --json")[1])
    assert (facts["format"], facts["n_words"], facts["dim"]) == ("glove", 6, 2)


def test_info_on_a_model_and_on_counts(run):
    lines = [line.split() for line in run("info m.npz")[1].splitlines()]
    for fact in ("method oscca", "window 2", "n_tokens 12,345", "subwords yes"):
        assert fact.split() in lines
    save_archive("c.npz", "counts", {"n_tokens": 99}, [])
    facts = json.loads(run("info c.npz --json")[1])
    assert (facts["kind"], facts["n_tokens"]) == ("counts", 99)
    assert "is a counts file" in run("neighbors c.npz river")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("neighbors none.npz river", "Cannot read none.npz"),
        ("info none.npz", "Cannot read none.npz"),
        ("analogy m.npz river bank qqq", "'qqq'"),
        ("analogy m.npz river bank rivers", "Near spellings: 'river'"),
        ("neighbors m.npz rivers --strict -o n.csv", "'rivers' is not in the vocabulary"),
        ("neighbors m.npz river --csv --json", "Leave one out"),
        ("neighbors m.npz river -o n.png", ".csv"),
        ("export none.npz -o no/v.bin", "does not exist"),
        ("export m.npz -o v.csv", "which format"),
        ("export m.npz -o m.npz --format glove", "both an input and an output"),
        ("plot m.npz river -o map.doc", ".png, .svg or .pdf"),
        ("plot m.npz rivers -o map.png", "--from-spelling"),
        ("plot m.npz qqq -o map.png", "'qqq'"),
    ],
)
def test_errors_take_one_line_and_write_nothing(run, tmp_path, line, message):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert [path.name for path in tmp_path.iterdir()] == ["m.npz"]


@pytest.mark.parametrize(
    ("lines", "also_unwanted"),
    [
        (["--help", "train --help"], {"numpy", "rich"}),
        (
            [
                "export m.npz -o v.bin",
                "neighbors v.bin River",
                "neighbors m.npz Rivers --from-spelling",
            ],
            set(),
        ),
    ],
)
def test_quick_commands_import_nothing_heavy(run, lines, also_unwanted):
    script = (
        "import sys; from cca_embed.cli import main\n"
        f"assert not any(main(line.split()) for line in {lines})\n"
        "print(*sys.modules)"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    heavy = {"numba", "scipy", "sklearn", "gensim", "pandas", "matplotlib", "nltk"}
    assert not set(out.splitlines()[-1].decode().split()) & (heavy | also_unwanted)
