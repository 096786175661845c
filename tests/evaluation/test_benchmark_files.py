import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.evaluation import Analogies, Categories, Relations, WordPairs, load_benchmark
from cca_embed.runtime.errors import InputError, InputWarning

PAIRS = [("tiger", "cat", 7.35), ("café", "nan", 10.0), ("stock", "egg", 1.5)]
PLAIN = "tiger\tcat\t7.35\ncafé\tnan\t10\nstock\tegg\t1.5\n"
COMMAS = PLAIN.replace("\t", ",")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "mine.txt"

    def save(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.upper(),
        PLAIN.replace("\t", "   "),
        PLAIN.replace("\t", " ", 3),
        PLAIN.replace("\t", ", "),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("é", "e\u0301"),
        PLAIN.replace(".", ","),
        PLAIN.replace("\t", " ").replace(".", ","),
        PLAIN.replace("\t", ";").replace(".", ","),
        '"tiger","cat","7,35"\r\n,,\r\ncafé,nan,10,,\r\nstock,egg,"1,5"',
        "# Word 1\tWord 2\tHuman (mean)\n\n" + PLAIN.replace("10\n", "10 # odd\n#a b 3\n"),
        "Ratings of the news desk\n\nWord 1,Word 2,Score\n" + COMMAS,
        "Ratings, second round, 2024\nWord 1,Word 2,Score\n" + COMMAS,
        ",word1,word2,similarity\n0,tiger,cat,7.35\n1,café,nan,10\n2,stock,egg,1.5\n",
        "score;w1;w2\n7.35;tiger;cat\n10;café;nan\n1.5;stock;egg\n",
        "word1 word2 POS SD(sim) SimLex\ntiger cat N 1 7.35\ncafé nan N 2 10\nstock egg V 3 1.5",
        "tiger cat 7.35 7 8\ncafé nan 10 10\nstock egg 1.5 1 2 1\n",
        ("word 1\tword 2\tscore\n" + PLAIN).replace("\n", "\r"),
        "first word\tsecond word\tmean of 13 raters\n" + PLAIN,
        "Mot un\tMot deux\tNote 1\n" + PLAIN,
        "POS\tfirst\tsecond\tscore\nN\t" + PLAIN.replace("\n", "\nN\t", 2),
        "type,x,y,score\nsame,tiger,cat,7.35\nodd,café,nan,10\nfar,stock,egg,1.5",
        "N tiger cat 7.35\nV café nan 10\nA stock egg 1.5",
        "p1 tiger cat 7.35\np2 café nan 10\np3 stock egg 1.5",
        "1 near tiger cat 7.35\n2 near café nan 10\n3 near stock egg 1.5",
        "tiger cat V 7.35 SYNONYMS\ncafé nan V 10 NONE\nstock egg V 1.5 ANTONYMS",
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        gzip.compress(PLAIN.encode(), mtime=0),
    ],
)
@pytest.mark.filterwarnings("error")
def test_every_spelling_of_a_pair_file_reads_alike(saved, content):
    assert WordPairs.read(saved(content)).rows == PAIRS


def test_a_spreadsheet_reads_alike(tmp_path):
    pd.DataFrame(PAIRS, columns=["Word 1", "Word 2", "Score"]).to_excel(tmp_path / "mine.xlsx")
    assert WordPairs.read(tmp_path / "mine.xlsx").rows == PAIRS


@pytest.mark.parametrize(
    ("content", "count"),
    [
        (
            ",word1,word2,sim\n0,tiger,cat,7.35\n1,café,nan,10\n2,stock,egg,1.5\n3,,,\n",
            "1 row.*line 5",
        ),
        ("word1\tword2\tscore\nking\tqueen\tn/a\n" + PLAIN + "a\tb\tNaN\n", "2 rows.*lines 2, 6"),
        (PLAIN + "king\tqueen\nking\t\t3\nn/a\tn/a\t0\nking\tqueen\t#DIV/0!\n", "4 rows"),
        (COMMAS + "Total,,18.85\n,Mean,6.28\n", "2 rows"),
        (PLAIN.replace("\t", " ") + "Total 18.85\n", "1 row"),
    ],
)
def test_rows_that_are_no_pairs_are_skipped_and_counted(saved, content, count):
    with pytest.warns(InputWarning, match=f"skipped {count}"):
        assert WordPairs.read(saved(content)).rows == PAIRS


WORD = st.text("abcé'-", min_size=1, max_size=6)
PHRASE = st.one_of(WORD, st.builds("{} {}".format, WORD, WORD))


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.lists(st.tuples(PHRASE, PHRASE, st.integers(-999, 999).map(lambda n: n / 100)), min_size=1),
    st.sampled_from("\t;, "),
    st.sampled_from(".,"),
    st.booleans(),
)
def test_what_a_csv_writer_writes_is_read_back(saved, rows, delimiter, point, header):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([("word1", "word2", "score")] * header)
    writer.writerows((a, b, str(rating).replace(".", point)) for a, b, rating in rows)
    assert WordPairs.read(saved(text.getvalue())).rows == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rated pairs"),
        ("tiger cat\nstock egg\n", "no rated pairs"),
        (PLAIN + "king\tqueen\thigh\n", "line 4: the rating 'high'"),
        ("big tiger cat 7\nold stock egg 1\n", r"1 \('big'\), 2 \('tiger'\), 3 \('cat'\)"),
        (PLAIN + "king\tqueen\t1,234\n", "line 4: the rating '1,234'"),
        ("tiger,cat,7,35\nstock,egg,1,5\n", "line 1: 7,35 could be one rating or two columns"),
        ("a,b,c\nstock,egg,1\ntiger,cat,7,35\n", "line 3: 7,35 could be one rating"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "image"),
    ],
)
def test_a_doubtful_pair_file_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        WordPairs.read(saved(content))


@pytest.mark.parametrize("delimiter", [" ", "\t", ",", "; "])
def test_questions_are_read_by_section(saved, delimiter):
    body = "Paris France Rome Italy\n# a note\n:family\nboy girl king queen\n"
    text = "a b c d\n".replace(" ", delimiter) + ": the big cities\n" + body.replace(" ", delimiter)
    questions = Analogies.read(saved(text))
    assert questions.rows == [
        ("paris", "france", "rome", "italy"),
        ("boy", "girl", "king", "queen"),
    ]
    assert list(questions._parts()) == ["the big cities", "family"]


@pytest.mark.parametrize("header", [",type,word1,word2,word3,target\n", "id,kind,a,b,c,d\n", ""])
def test_a_column_of_types_gives_the_sections(saved, header):
    rows = [(f"a{x}", f"b{x}", f"c{x}", f"d{x}") for x in "uvwxyz"]
    lines = [f"{i},{['kin', 'cities'][i // 3]},{','.join(row)}\n" for i, row in enumerate(rows)]
    with pytest.warns(InputWarning, match="skipped 3 rows"):
        questions = Analogies.read(
            saved(f"{header}{''.join(lines)}6,,,,,\n7,kin,a,b,c,n/a\nTotal,6")
        )
    assert questions.rows == rows
    assert [(name, part.sum()) for name, part in questions._parts().items()] == [
        ("kin", 3),
        ("cities", 3),
    ]


@pytest.mark.parametrize("header", ["target,word3,word2,word1", "D,C,B,A"])
def test_named_columns_are_taken_in_the_order_of_their_names(saved, header):
    questions = Analogies.read(saved(f"{header}\nqueen,king,girl,boy\n"))
    assert questions.rows == [("boy", "girl", "king", "queen")]


def test_an_unnamed_last_column_does_not_shift_the_names(saved):
    text = "target,word3,word2,word1,type,\nd,c,b,a,Kin,0\nh,g,f,e,kin,1\nl,k,j,i,kin,2\n"
    assert Analogies.read(saved(text)).rows == [(*"abcd",), (*"efgh",), (*"ijkl",)]


def test_a_column_of_types_does_not_stand_in_for_a_missing_one(saved):
    with pytest.raises(InputError, match="which 4 columns"):
        Analogies.read(saved("type,word2,word3,target\nkin,girl,king,queen\n"))


def test_five_columns_of_words_are_named(saved):
    with pytest.raises(InputError, match=r"which 4 columns.*5 \('kin'\)"):
        Analogies.read(saved("boy girl king queen kin\nrome italy oslo norway cities\n"))


@pytest.mark.parametrize(
    "content",
    [
        ",category,word\n0,big cat,lion\n1,big cat,Tiger\n2,tree,oak\n3,tree,elm\n",
        "Word;Notes;Class\nlion;roars;big cat\ntiger;;big cat\noak;old;tree\nelm;rare;tree\n",
        "lion\tbig cat\ntiger\tbig cat\noak\ttree\nelm\ttree\n",
        '"big cat" lion\n"big cat" tiger\ntree oak\ntree elm\n',
    ],
)
def test_categories_are_read_in_either_order(saved, content):
    rows = [("lion", "big cat"), ("tiger", "big cat"), ("oak", "tree"), ("elm", "tree")]
    assert Categories.read(saved(content)).rows == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("lion\noak\n", "columns of text"),
        ("lion cat\noak tree\n", "2 words in 2 categories"),
        ("lion cat\nsnow leopard cat\noak tree\nelm tree\n", "line 2: there are too many cells"),
    ],
)
def test_a_doubtful_file_of_categories_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        Categories.read(saved(content))


def test_relations_are_read_from_folders_and_crossed(tmp_path):
    (tmp_path / "kin").mkdir()
    (tmp_path / "kin" / "E06 [young].txt").write_text("wolf\tcub/pup/\r\nhen\tchick")
    (tmp_path / "plural.csv").write_text("word,answer\nox,oxen\nman,men\nfoot,feet\n")
    (tmp_path / "README.txt").write_text("These are our own relations.")
    relations = Relations.read(tmp_path)
    assert relations.rows[:2] == [("wolf", "cub", "hen", "chick"), ("hen", "chick", "wolf", "cub")]
    sizes = {name: part.sum() for name, part in relations._parts().items()}
    assert sizes == {"kin": 2, "kin/E06 [young]": 2, "plural": 6}
    assert len(Relations.read(tmp_path / "plural.csv")) == 6


def test_a_short_question_is_refused(saved):
    with pytest.raises(InputError, match="line 2: a question needs four words and this has 3"):
        Analogies.read(saved("boy girl king queen\nboy girl king\n"))


def test_the_installed_benchmarks_have_their_published_sizes():
    names = ("simlex999", "wordsim353", "google-analogies")
    assert [len(load_benchmark(name)) for name in names] == [999, 353, 19544]
