import json
import re
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
import pytest

from cca_embed.analysis import concordance
from cca_embed.analysis.terms import expand_terms, find_terms
from cca_embed.cli import main
from cca_embed.text import tokenize

ROWS = pd.DataFrame(
    [
        ("Immigration is no concern of mine.", "no", "Jane Roe", "1999-12-31", "left"),
        ("We need immigrants, and Immigration law.", "yes", "John Doe", "2001-05-04", "left"),
        ("=1+1 An immigrant came.", "yes", "Ann Poe", "2012-01-02", "right"),
    ],
    columns=["text", "consent", "name", "day", "party"],
)


def test_patterns_match_as_the_shell_s_do():
    rng = np.random.default_rng(0)
    tokens = tokenize([" ".join("".join(rng.choice(list("abé"), 4)) for _ in range(200))])
    for _ in range(40):
        pattern = "".join(rng.permutation([*rng.choice(list("abé*"), 2), "*", "a"]))
        expected = [word for word in tokens.words if fnmatchcase(word, pattern)]
        assert expand_terms([pattern.upper()], tokens) == (expected or [pattern.upper()])


def test_a_word_of_the_corpus_is_no_pattern_and_only_the_star_is_special():
    tokens = tokenize(["river|NOUN river a[b ab a?"], preprocess="none")
    terms, _ = find_terms(["river|NOUN", "a[*", "*?"], tokens)
    assert [list(term.forms) for term in terms] == [["river|NOUN"], ["a[b"], ["a?"]]


def test_each_row_has_its_fields_and_its_vector(zipf_lines):
    lines = zipf_lines(200, 60, longest=30)
    uses = concordance(pd.DataFrame({"text": lines, "row": range(len(lines))}), ["w7", "w9"])
    expected = [
        (w, n)
        for w in ("w7", "w9")
        for n, line in enumerate(lines)
        for _ in re.findall(rf"\b{w}\b", line)
    ]
    assert list(zip(uses.frame.word, uses.fields.row, strict=True)) == expected
    alone = (uses.frame.before + uses.frame.after).str.replace(r"w[79]| ", "", regex=True) == ""
    np.testing.assert_allclose(np.linalg.norm(uses.vectors[~alone], axis=1), 1, atol=1e-5)


@pytest.fixture
def start(tmp_path):
    ROWS.to_csv(tmp_path / "talks.csv", index=False)
    return ["concordance", str(tmp_path / "talks.csv"), "--where", "consent=yes"]


def test_the_command_gives_the_source_and_no_other_field(start, capsys):
    assert not main([*start, "--word", "immigr*", "--by", "party", "--json"])
    out, err = capsys.readouterr()
    assert [[*row.values()] for row in json.loads(out)] == [
        ["immigr*", 2, "2001-05-04", "left", "We need", "immigrants,", "and Immigration law."],
        ["immigr*", 2, "2001-05-04", "left", "We need immigrants, and", "Immigration", "law."],
        ["immigr*", 3, "2012-01-02", "right", "=1+1 An", "immigrant", "came."],
    ]
    assert "immigration (1)" in err and "'name'" in err


def test_the_command_saves_a_safe_table_and_fails_for_an_absent_word(start, tmp_path, capsys):
    table = tmp_path / "uses.csv"
    for _ in range(2):
        assert not main([*start, "--word", "immigrant", "--cite", "name", "-o", str(table)])
    assert pd.read_csv(table).iloc[0].tolist()[1:5] == [3, "2012-01-02", "Ann Poe", "'=1+1 An"]
    assert main([*start, "--word", "immigrent"]) == 1
    assert "Near spellings: 'immigrant'" in capsys.readouterr().err
