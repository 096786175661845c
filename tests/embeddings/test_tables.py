"""Vectors in tables, as R, pandas and spreadsheets save them."""

import csv

import numpy as np
import pytest

from cca_embed.embeddings import Embeddings
from cca_embed.runtime.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

WORDS = ["the", "café", "new york", "1990", "NA", "a,b", "word"]


def r_table(frame, path, separator, heading):
    rows = [
        separator.join([f'"{word}"', *map(str, row)])
        for word, row in zip(frame.index, frame.to_numpy(), strict=True)
    ]
    names = [f'"V{i + 1}"' for i in frame.columns]
    top = [] if heading is None else [separator.join(heading + names)]
    path.write_text("\n".join(top + rows) + "\n", encoding="utf-8")


def titled(frame, path):
    text = f"Word vectors\n\n{frame.to_csv()},,\n"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")


SAVED = {
    "write.table": lambda f, p: r_table(f, p, " ", []),
    "write.table with tabs": lambda f, p: r_table(f, p, "\t", []),
    "write.table without names": lambda f, p: r_table(f, p, " ", None),
    "write.csv": lambda f, p: r_table(f, p, ",", ['""']),
    "write.csv2": lambda f, p: f.to_csv(p, sep=";", decimal=",", index_label=""),
    "to_csv": lambda f, p: f.to_csv(p),
    "no header": lambda f, p: f.to_csv(p, header=False),
    "named index, tabs": lambda f, p: f.to_csv(p, sep="\t"),
    "unnamed index, tabs": lambda f, p: f.to_csv(p, sep="\t", index_label=""),
    "spaces": lambda f, p: f.to_csv(p, sep=" "),
    "all quoted": lambda f, p: f.to_csv(p, quoting=csv.QUOTE_ALL),
    "row numbers": lambda f, p: f.reset_index().to_csv(p),
    "words last": lambda f, p: f.assign(entry=f.index).to_csv(p, index=False),
    "words last, unnamed": lambda f, p: f.assign(**{"": f.index}).to_csv(p, index=False),
    "more columns": lambda f, p: f.add_prefix("dim_").assign(count=7, pos="n").to_csv(p),
    "row names and remarks": lambda f, p: f.assign(note="ok").to_csv(p, index_label=""),
    "columns reversed": lambda f, p: f.add_prefix("V").iloc[:, ::-1].to_csv(p),
    "Excel's Unicode text": lambda f, p: f.to_csv(p, sep="\t", encoding="utf-16"),
    "a title and empty rows": titled,
    "gzip": lambda f, p: f.to_csv(p, compression="gzip"),
    "xlsx": lambda f, p: (f.to_excel(x := p.with_suffix(".xlsx")), x.rename(p)),
}


@pytest.mark.parametrize("dim", [3, 9])
@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_its_words_and_vectors(tmp_path, name, dim):
    vectors = np.random.default_rng(0).standard_normal((len(WORDS), dim), np.float32)
    SAVED[name](Embeddings(WORDS, vectors).to_frame(), tmp_path / "vectors")
    loaded = Embeddings.load(tmp_path / "vectors")
    assert loaded.words == WORDS
    assert np.array_equal(loaded.vectors, vectors)


def test_pandas_names_for_two_columns_are_no_word2vec_header(tmp_path):
    (tmp_path / "v").write_text("\t0\t1\na\t0.5\t1.5\nb\t2.5\t3.5\n")
    assert Embeddings.load(tmp_path / "v").words == ["a", "b"]


@pytest.mark.parametrize(
    "text", ["a 0 1\nb 1 0\n", "a 1 2 3\nb 0.5 0.1 0.2\n", "word 0 1\nb 1 0\n", "a,0,1\nb,1,0\n"]
)
def test_a_first_vector_of_small_whole_numbers_is_no_header(tmp_path, text):
    (tmp_path / "v").write_text(text)
    assert len(Embeddings.load(tmp_path / "v")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,V1,V2\na,0.5,1\nb,0.5\nc,1,2\n", "line 3: expected 3 cells, but the count is 2"),
        ("word,V1,V2\na,0.5,1\nb,NA,1\nc,1,2\n", "line 3: 'NA' is not a number"),
        ("word,V1,V2\na,0.5,1\nb,,1\nc,1,2\n", "line 3: '' is not a number"),
        ("V1,V2\n0.5,1.5\n2.5,3.5\n", "numbers but no words"),
        (",V1,V2\n,0.5,1.5\n,2.5,3.5\n", "numbers but no words"),
        ("a,0.5\nb,1,2,3,4\nc,1,2,3,4\n", "line 1: expected 5 cells"),
        ("lemma,pos,V1,V2\na,n,0.5,1\nb,v,1,2\n", r"several columns of text \('lemma', 'pos'\)"),
        ("id,text\n1,The river rose\n2,It fell again\n", "no vectors"),
        ("id,year,text\n1,1927,The river rose\n2,1928,It fell again\n", "no vectors"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "v.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        Embeddings.load(tmp_path / "v.csv")


PLAIN = "word,V1,V2\na,0.1,-0.2\nb,0.5,-0.4\nc,1.5,0.3\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("-", "\u2212"),
        "a 0.1 \u22120.2\nb 0.5 \u22120.4\nc 1.5 0.3\n",
        "id,word,x,y,count\n1,a,0.1,-0.2,9\n2,b,0.5,-0.4,8\n3,c,1.5,0.3,7\n",
    ],
    ids=range(3),
)
def test_tallies_and_typeset_signs(tmp_path, content):
    (tmp_path / "t").write_text(content, encoding="utf-8")
    loaded = Embeddings.load(tmp_path / "t")
    assert loaded.words == ["a", "b", "c"]
    np.testing.assert_allclose(loaded.vectors, [[0.1, -0.2], [0.5, -0.4], [1.5, 0.3]], rtol=1e-6)


@pytest.mark.parametrize("word", ["total", '"', '5"'])
def test_an_odd_last_word_is_kept(tmp_path, word):
    (tmp_path / "t").write_text(f"{PLAIN}{word},0.7,0.7\n")
    assert Embeddings.load(tmp_path / "t").words == ["a", "b", "c", word]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,V1,V2,V3\na,0.1,NA,0.3\nb,0.5,NA,0.2\nc,1.5,0.1,0.1\n", "line 2: 'NA'"),
        ("a\t0.1,0.2,0.3\nb\t0.5,0.1,0.2\n", "a number joined to each word"),
        (PLAIN + "Total,2.1,-0.3\n", "line 5 is the sum of the other rows"),
    ],
    ids=range(3),
)
def test_no_component_is_lost(tmp_path, content, message):
    (tmp_path / "t").write_text(content)
    with pytest.raises(InputError, match=message):
        Embeddings.load(tmp_path / "t")
