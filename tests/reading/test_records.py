import csv
import gzip
import io
import json
from pathlib import Path

import docx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.text import tokenize

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

SEEDED = settings.get_profile("text")
CELLS = st.lists(st.text('aé ,;"\n\r\\[]{}:|', max_size=12), max_size=8)
TEXTS = ["Red roses, red", 'She said "no";\nthen left', "nan"]
LINES = ["red roses red", "she said no", "then left", "nan"]
RECORDS = [{"id": n, "Text": text, "author": "News desk"} for n, text in enumerate(TEXTS)]
JSON_LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)


def table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def split(texts):
    return [" ".join(line.split()) for text in texts for line in text.splitlines() if line.split()]


ROWS = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]
FORMS = {
    "lines.jsonl": JSON_LINES,
    "lines-with-gaps.json": JSON_LINES.replace("}\n", "}\r\n\r\n"),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"total": 3, "articles": RECORDS}),
    "strings.json": json.dumps(TEXTS),
    "column.json": json.dumps({"id": {"0": 0}, "text": dict(enumerate(TEXTS))}),
    "paragraphs.jsonl": json.dumps({"text": TEXTS}),
    "tokens.jsonl": "\n".join(json.dumps(line.split()) for line in LINES),
    "tight.jsonl": '["red","roses","red"]\n["she","said","no"]\n["then","left"]\n["nan"]',
    "only-field.jsonl": "\n".join(json.dumps({"body": text}) for text in TEXTS),
    "comma.csv": table(ROWS),
    "semicolon.csv": table(ROWS, delimiter=";"),
    "tabs.tsv": table(ROWS, delimiter="\t"),
    "quoted.csv": table(ROWS, quoting=csv.QUOTE_ALL),
    "title.csv": f"Text\nExported today, by hand\n\n{table(ROWS)}",
    "padded-title.csv": f"sep=;\nArticles;;\n;;\n{table(ROWS, delimiter=';')}",
    "joined.csv": table(ROWS[:2]) + table([ROWS[0], *ROWS[2:]]),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_words_whatever_its_name(read, name):
    assert read(FORMS[name], name) == LINES
    assert read(FORMS[name], "unnamed") == LINES
    assert read(gzip.compress(FORMS[name].encode("utf-16")), f"{name.upper()}.gz") == LINES


@SEEDED
@given(CELLS, st.sampled_from([None, 1]), st.booleans(), st.integers(1, 20))
def test_any_json_reads_back_wherever_it_is_cut(read, cut_every, cells, indent, array, size):
    cut_every(size)
    records = [{"n": [1.5, None, {"a": cell}], "text": cell} for cell in ["first", *cells]]
    values = [records] if array else records
    content = "\n".join(json.dumps(value, indent=indent) for value in values)
    assert read(content, "a.json", preprocess="none") == split(["first", *cells])


@SEEDED
@given(CELLS, st.sampled_from(",;\t|"), st.sampled_from(["\r\n", "\n", "\r"]), st.integers(1, 20))
def test_any_table_reads_back_wherever_it_is_cut(read, cut_every, cells, delimiter, end, size):
    cut_every(size, head=24)
    rows = [["note", "text", "n"], *([cell[::-1], cell, 1] for cell in ["first", *cells])]
    content = table(rows, delimiter=delimiter, lineterminator=end, quoting=csv.QUOTE_NONNUMERIC)
    assert read(content, "a.csv", preprocess="none") == split(["first", *cells])


@pytest.mark.parametrize("name", ["lines.jsonl", "array.json", "title.csv", "tabs.tsv"])
def test_choosing_a_field(read, name):
    assert read(FORMS[name], name, text_field="AUTHOR") == ["news desk"] * 3
    with pytest.raises(InputError, match=r"no field 'body'.*'id', 'Text', 'author'"):
        read(FORMS[name], name, text_field="body")
    with pytest.raises(InputError, match=r"`text_field.*'id', 'story', 'author'"):
        read(FORMS[name].replace("Text", "story"), name)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "text,TEXT\nlow,up\n"), ("a.json", '{"text":"low","TEXT":"up"}')],
)
def test_fields_that_differ_in_case_alone(read, name, content):
    with pytest.raises(InputError, match=r"more than one.*'text', 'TEXT'"):
        read(content, name)
    assert read(content, name, text_field="TEXT") == ["up"]


def test_nested_fields(read):
    content = '{"id": 1, "page": {"body": "deep"}, "replies": [{"body": "a"}, {"body": "b"}]}\n' * 2
    assert read(content, text_field="page.body") == ["deep"] * 2
    assert read(content, text_field="replies.body") == ["a", "b"] * 2
    with pytest.raises(InputError, match=r"'page\.body'"):
        read(content)
    with pytest.raises(InputError, match=r"OUTER\.INNER"):
        read(content, text_field="page")


def test_records_without_text(read):
    with pytest.warns(InputWarning, match="Skipped 1 of the 6 records"):
        assert read(f'{{"id": 9}}\n{JSON_LINES}{{"text": null}}\n{{"text": 7}}') == [*LINES, "7"]


def test_a_field_of_plain_text_is_an_error(read):
    with pytest.raises(InputError, match="plain text"):
        read("just words\n", text_field="body")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", f"{JSON_LINES}{{oops}}\n{JSON_LINES}", "line 4"),
        ("a.jsonl", JSON_LINES[:-9], "line 3: the file is truncated"),
        ("a.json", json.dumps(RECORDS)[:-1], "truncated"),
        ("a.json", "[" * 5000, "nests too deeply"),
        ("a.csv", 'id,text\n1,fine\n2,"never closed\n3,more\n', "line 3: a quoted cell"),
        ("a.csv", "text,id\nfine,1\nstray, comma,2\n", "line 3: there are 3 cells"),
    ],
    ids=range(6),
)
def test_broken_records_give_the_line(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_unquoted_commas_in_the_last_column(read):
    with pytest.warns(InputWarning, match="line 3"):
        assert read("id,text\n1,fine\n2,one, two\n", "a.csv") == ["fine", "one two"]
    with pytest.warns(InputWarning, match="line 2"):
        assert read("id,text\n1,a b, c\n2,d e, f\n", "a.csv") == ["a b c", "d e f"]


@pytest.mark.parametrize("header", ["text\n", "body\n", ""])
def test_a_single_column(read, header):
    content = f'{header}one, two; three\n"four,\nfive"\n"Six," she said\n'
    assert read(content, "a.csv") == ["one two three", "four", "five", "six she said"]


def test_a_tsv_that_does_not_quote(read):
    content = 'id\ttext\n1\t"Never closed\n2\ta nail of 5"\n3\t"Yes," he said\n4\t"Open\n5\tend\n'
    assert read(content, "a.tsv") == ["never closed", "a nail of 5", "yes he said", "open", "end"]


def test_a_table_without_a_header(read):
    content = "pos\tgood film\nneg\tbad film\n"
    with pytest.raises(InputError, match="by number"):
        read(content, "a.tsv")
    assert read(content, "a.tsv", text_field="2") == ["good film", "bad film"]


@pytest.mark.parametrize("name", ["a.csv", "unnamed"])
def test_a_cell_as_long_as_a_book(read, name):
    content = table([["id", "text"], [1, "one, two\n" * 30_000], [2, "end"]])
    assert read(content, name) == ["one two"] * 30_000 + ["end"]


def test_a_records_other_values_are_its_fields(documents):
    record = {"date": "1987-10-19", "authors": ["A", "B"], "n": 1, "x": float("nan")}
    record |= {"user": {"age": 3}, "file": "own", "html": "<" * 2000, "ids": [1, 2], "text": "x"}
    [(_, fields)] = documents("a.jsonl", json.dumps(record), places=True)
    del fields["folder"]
    expected = {"date": "1987-10-19", "authors": "A, B", "n": 1, "x": None, "user.age": 3}
    assert fields == expected | {"file": "own", "html": "<" * 1000, "ids": None}


@pytest.mark.parametrize("orient", ["columns", "records", "split", "table"])
def test_json_as_pandas_writes_it(documents, orient):
    frame = pd.DataFrame({"year": [1990, 2000], "text": ["a b", "c"]})
    found = documents("a.json", frame.to_json(orient=orient))
    assert [(lines, fields["year"]) for lines, fields in found] == [(["a b"], 1990), (["c"], 2000)]


@pytest.mark.parametrize("name", ["a.jsonl", "unnamed"])
def test_token_lists_longer_than_the_head(read, name):
    tokens = ["token", "list"] * 12_000
    assert read(f"{json.dumps(tokens)}\n" * 2, name) == [" ".join(tokens)] * 2


@pytest.mark.parametrize("depth", [600, 5000])
def test_a_deep_record_is_refused(read, depth):
    with pytest.raises(InputError, match="nests too deeply"):
        read('{"text":' + "[" * depth + '"a b"' + "]" * depth + "}", "a.jsonl")


def test_a_columns_number_is_not_mistaken_for_a_cell(read):
    assert read("2\tgood film\n1\tbad\n2\tfine\n", "a.tsv", text_field="2") == [
        "good film",
        "bad",
        "fine",
    ]
    assert read(",0,1\n0,x,first\n1,y,second\n", "a.csv", text_field="1") == ["first", "second"]


@pytest.mark.parametrize("delimiter", "\t,;|")
@pytest.mark.parametrize("title", ["", "Exported today\r\n\r\n"])
def test_a_table_with_neither_suffix_nor_text_column_lists_its_columns(read, delimiter, title):
    rows = [["Date", "Author", "What did you think of it?"]]
    rows += [[f"2021-03-0{n}", f"user{n}", "Fine, I think"] for n in range(1, 4)]
    content = (title + table(rows, delimiter=delimiter)).encode("utf-16")
    with pytest.raises(InputError, match=r"`text_field`.*'Date', 'Author', 'What did"):
        read(content, "export.txt")
    assert read(content, "export.txt", text_field=rows[0][2]) == ["fine i think"] * 3


@pytest.mark.parametrize(
    "content",
    [
        "Well, yes\nNo, not in a hundred years or more\nOh, that is what they all say\n",
        "\tAn indented line\n\tand one more that runs on for longer\n\tand a third just as long\n",
        "about 1,000\nthen 2,000\nthen 3,000\nthen 4,000\n",
    ],
    ids=range(3),
)
def test_even_prose_is_no_table(read, content):
    assert read(content, preprocess="none") == split([content])


def test_columns_without_a_header_get_a_warning(read):
    with pytest.warns(InputWarning, match="columns but no header.*`text_field`"):
        assert read("pos\tgood film\nneg\tbad film\n" * 3)[0] == "pos good film"


@pytest.mark.parametrize(
    "content",
    [
        "id,type,body\n1,text,hello there\n2,image,a cat\n",
        "type,body\ntext,hello there\nimage,a cat\ntext,bye\n",
        "ham,hello there\nspam,buy it\nham,Text\nham,see you\n",
    ],
    ids=range(3),
)
def test_a_cell_that_says_text_is_no_heading(read, content):
    with pytest.raises(InputError, match=f"fields are: {content.split(',')[0]!r}"):
        read(content, "a.csv")


def test_an_answer_that_says_text_is_no_heading(read):
    assert read("contact\nby mail\ntext\nby phone\n", "a.csv") == ["by mail", "text", "by phone"]


def test_a_title_above_a_single_column(read):
    assert read("Survey results\ntext\nfine\n", "a.csv") == ["fine"]


def test_rows_above_the_header_are_noted(read, caplog):
    caplog.set_level("INFO")
    assert read("Q1,Q2\nage,text\n30,fine\n40,good\n", "a.csv") == ["fine", "good"]
    assert "precedes row 2" in caplog.text


@pytest.mark.parametrize("content", ["id,text\n1,one\ntwo\n", "id,text,n\n0,a,0\n1,one\ntwo,5\n"])
def test_a_row_broken_by_an_unquoted_line_end_gets_a_warning(read, content):
    with pytest.warns(InputWarning, match="line 3: there are fewer cells"):
        read(content, "a.csv")


SURVEY = [
    ["StartDate", "Finished", "Q3", "Q7"],
    ["Start Date", "Finished", "Are you a member?", "What is power?"],
    [json.dumps({"ImportId": name}, separators=",:") for name in ("start", "end", "QID3", "QID7")],
    ["2023-05-01 10:00:00", "True", "Yes", "A duty"],
    ["2023-05-02 10:00:00", "True", "No", "A prize"],
]


@pytest.mark.parametrize("rows", [SURVEY, SURVEY[:2] + SURVEY[3:]], ids=["three", "two"])
@pytest.mark.parametrize(("text", "by"), [("Q7", "Q3"), ("What is power?", "Are you a member?")])
def test_a_survey_with_several_header_rows(tmp_path, rows, text, by):
    (tmp_path / "a.csv").write_text(table(rows))
    tokens = tokenize(tmp_path / "a.csv", text_field=text)
    assert list(tokens.lines()) == [["a", "duty"], ["a", "prize"]]
    assert tokens.labels(by).tolist() == ["Yes", "No"]


def test_a_table_as_rs_write_table_saves_it(documents):
    content = '"party"\t"text"\n"1"\t"Whig"\t"a b"\n"2"\t"Tory"\t"c"\n'
    assert documents("a.tsv", content) == [(["a b"], {"party": "Whig"}), (["c"], {"party": "Tory"})]


def test_messages_that_mix_strings_and_objects(read):
    bold = {"type": "bold", "text": "power"}
    messages = [{"id": 1, "text": text} for text in (["All ", bold, "ful men"], "Plain", [bold])]
    content = json.dumps({"name": "Channel", "messages": messages}, indent=1)
    assert read(content, "result.json") == ["all powerful men", "plain", "power"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_files_whose_text_columns_differ(tmp_path, suffix):
    (tmp_path / "a.csv").write_text("id,text\n1,one two three\n")
    other, path = pd.DataFrame({"id": [2, 3], "body": "four five six"}), tmp_path / f"b.{suffix}"
    options = {"orient": "records", "lines": True} if suffix == "jsonl" else {}
    writer = {"jsonl": "json", "xlsx": "excel"}.get(suffix, suffix)
    getattr(other, f"to_{writer}")(path, **options)
    with (
        pytest.raises(InputError, match=r"in 'text', but b.* in 'body'"),
        pytest.warns(InputWarning),
    ):
        tokenize(tmp_path)
    assert tokenize(tmp_path, text_field=["text", "body"]).fields["id"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("kind", ["a.csv", "a.json", "dicts", "frame"])
def test_several_text_fields_are_paragraphs_of_one_document(tmp_path, kind):
    records = [{"body": "c d", "title": "a b", "n": 1}, {"body": "e f", "title": None, "n": 2}]
    pd.DataFrame(records).to_csv(tmp_path / "a.csv")
    (tmp_path / "a.json").write_text(json.dumps(records))
    source = {"dicts": records, "frame": pd.DataFrame(records)}.get(kind, tmp_path / kind)
    tokens = tokenize(source, text_field=["title", "body"])
    assert [text.strip() for text in tokens.texts([0, 1])] == ["a b\n\nc d", "e f"]
    assert set(tokens.field_names()) - {"file", "folder"} == {"n"}
    with pytest.raises(InputError, match="no field 'titel'"):
        tokenize(source, text_field=["titel", "body"])


def test_the_manuals_recipe_splits_an_export_of_many_articles(tmp_path, monkeypatch):
    export = docx.Document()
    for day, body in [("March 1, 1995 Monday", "First story"), ("May 2, 2015", "Second story")]:
        for line in ["A title", day, "Byline: Desk", "Body", body, "Load-Date: June 3, 2020"]:
            export.add_paragraph(line)
        export.add_paragraph("End of Document")
    export.save(tmp_path / "export.docx")
    page = (Path(__file__).parents[2] / "book/manual/corpora.md").read_text("utf-8")
    recipe = next(block for block in page.split("```") if "export.docx" in block)
    monkeypatch.chdir(tmp_path)
    exec(recipe.removeprefix("python"), names := {})
    assert list(names["tokens"].lines()) == [["first", "story"], ["second", "story"]]
    assert names["tokens"].column("date").values == ["1995-03-01", "2015-05-02"]
