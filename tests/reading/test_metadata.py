"""Fields from a sheet, from files' names and from partitions' folders."""

import json
import logging
import pickle
import shutil
from functools import reduce
from operator import add

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

from cca_embed.reading.conditions import parse_conditions
from cca_embed.reading.files import find_files
from cca_embed.reading.ranges import list_parts
from cca_embed.reading.sources import Reading, find_sheets, open_source
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.text import tokenize

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

NAMES = ["CONS_1983", "LAB_1983", "New_Labour_1997"]
PARTIES = ["CONS", "LAB", "New_Labour"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "texts").mkdir()
    for at, name in enumerate(NAMES):
        (tmp_path / "texts" / f"{name}.txt").write_text(f"d{at} words")
    return tmp_path / "texts"


def sheet(form="{}.txt", key="file"):
    rows = {"party": PARTIES, key: map(form.format, NAMES), "year": [1983, 1983, 1997]}
    return pd.DataFrame(rows).iloc[::-1]


def parties(source, **options):
    return tokenize(source, **options).fields["party"].tolist()


@pytest.mark.parametrize("form", ["{}.txt", "{}", "texts/{}.TXT", "C:\\Data\\texts\\{}.pdf"])
@pytest.mark.parametrize("key", ["file", "doc_id", "text"])
def test_a_sheet_beside_the_texts_is_joined(folder, form, key):
    sheet(form, key).to_csv(folder / "list.csv", index=False)
    tokens = tokenize(folder, where="year<1990")
    assert list(tokens.lines()) == [["d0", "words"], ["d1", "words"]]
    assert tokens.fields["party"].tolist() == PARTIES[:2]
    assert tokens.texts([1]) == ["d1 words"]


def test_a_sheet_as_spreadsheets_save_it(folder):
    frame = sheet().assign(score=["1,250", "2", "3"])
    frame.to_excel(folder / "list.xlsx", index=False, startrow=2)
    assert parties(folder) == PARTIES
    (folder / "list.xlsx").unlink()
    table = frame.to_csv(index=False, sep=";", lineterminator="\r\n")
    (folder / "list.csv").write_bytes(f"Manifestos;;;\r\n;;;\r\n{table};;;\r\n".encode("utf-16"))
    assert tokenize(folder).fields["score"].tolist() == [3, 2, 1.25]


def test_a_sheet_in_a_zip_of_the_folder(folder):
    sheet().to_csv(folder / "list.csv", index=False)
    assert parties(shutil.make_archive(folder, "zip", folder.parent, "texts")) == PARTIES


def test_a_sheet_elsewhere_or_in_memory(folder, tmp_path):
    sheet("{}", "name").to_csv(tmp_path / "list.csv")
    assert parties(folder, metadata=tmp_path / "list.csv") == PARTIES
    assert parties(folder, metadata=sheet().set_index("file")) == PARTIES
    archive = shutil.make_archive(folder, "gztar", folder)
    assert sorted(parties(archive, metadata=sheet())) == PARTIES


def test_texts_and_rows_without_a_partner_are_counted(folder, caplog):
    sheet().replace("LAB_1983.txt", "LIB_1983.txt").to_csv(folder / "list.csv", index=False)
    with (
        caplog.at_level(logging.INFO, "cca_embed"),
        pytest.warns(InputWarning, match=r"1 of 3 documents get no fields.*'LAB_1983\.txt'"),
    ):
        assert tokenize(folder).column("party").codes.tolist() == [0, -1, 1]
    assert "1 of its 3 rows match no document" in caplog.text


def test_each_folder_has_its_own_sheet(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "001.txt").write_text("some words")
        (tmp_path / name / "list.csv").write_text(f"id,party\n1,{name}\n")
    assert parties(tmp_path) == parties([tmp_path / "a", tmp_path / "b"]) == ["a", "b"]


def test_a_table_with_its_own_text_is_no_sheet(tmp_path):
    (tmp_path / "1.txt").write_text("some words")
    (tmp_path / "more.csv").write_text("id,text\n1,other words\n")
    assert list(tokenize(tmp_path).lines()) == [["some", "words"], ["other", "words"]]


def test_sheets_that_cannot_be_joined(folder, tmp_path):
    for metadata, message in [
        (pd.concat([sheet(), sheet().assign(year=1)]), "rows that differ for 'CONS_1983.txt'"),
        (sheet("x{}"), "fits none of the documents.*'CONS_1983.txt'"),
        (sheet()[["party"]], r"no column of it \('party'\)"),
        (folder / "LAB_1983.txt", "is not a table"),
        (folder, "the path of one table"),
        (tmp_path / "absent.csv", "no such file"),
    ]:
        with pytest.raises(InputError, match=message):
            tokenize(folder, metadata=metadata)


SPEECHES = [{"speaker": who, "date": "2020-01-01", "text": "a b"} for who in (8, 7, 8)]
SPEAKERS = pd.DataFrame({"Speaker": ["007", "008"], "party": ["A", "B"], "date": "1950-01-01"})


@pytest.mark.parametrize("kind", ["file", "dicts", "frame"])
def test_records_are_joined_by_a_shared_id(tmp_path, kind):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, SPEECHES)))
    source = {"file": tmp_path / "a.jsonl", "dicts": SPEECHES, "frame": pd.DataFrame(SPEECHES)}
    tokens = tokenize(source[kind], metadata=SPEAKERS, where="party=B")
    assert tokens.input_numbers.tolist() == [0, 2]
    assert tokens.column("date").values == ["2020-01-01"]
    assert tokens.column("metadata.date").values == ["1950-01-01"]


def test_several_shared_columns():
    panel = pd.DataFrame({"land": list("aabb"), "year": [1, 2, 1, 2], "party": list("wxyz")})
    assert parties([{"land": "b", "year": 1, "text": "a b"}], metadata=panel) == ["y"]
    polls = pd.DataFrame({"land": list("aab"), "year": [1, 3, 2], "party": list("xyz")})
    records = [{"land": "b", "year": year, "text": "a b"} for year in (2, 3)]
    with pytest.warns(InputWarning, match="1 of 2 documents get no fields.*'b, 3'"):
        assert tokenize(records, metadata=polls).column("party").codes.tolist() == [0, -1]
    people = pd.DataFrame({"id": [1, 2], "name": ["Ann", "Bo"], "party": ["A", "B"]})
    with pytest.raises(InputError, match=r"shares 'id', 'name'.*different rows"):
        tokenize([{"id": 1, "name": "Bo", "text": "a b"}], metadata=people)


@pytest.mark.parametrize("pattern", ["{party}_{year}", "{party}_{year}.txt", "*/{party}_{year}"])
def test_fields_in_the_files_names(folder, pattern):
    fields = tokenize(folder, name_fields=pattern).fields
    assert fields["party"].tolist() == PARTIES
    assert fields["year"].tolist() == [1983, 1983, 1997]


def test_names_that_do_not_fit(folder):
    with pytest.warns(InputWarning, match="2 of 3 documents get no fields from the pattern"):
        tokenize(folder, name_fields="LAB_{year}")
    for pattern, message in [("{a}-{b}", "fits none"), ("party", "braces"), ("{a}{b}", "braces")]:
        with pytest.raises(InputError, match=message):
            tokenize(folder, name_fields=pattern)


def test_partitions_are_read_as_pyarrow_reads_them(tmp_path):
    table = pa.table({"text": ["a", "b", "c"], "year": [2020, 2021, None], "land": ["a/b c"] * 3})
    options = {"partitioning": ["year", "land"], "partitioning_flavor": "hive"}
    ds.write_dataset(table, tmp_path, format="parquet", **options)
    shutil.copytree(tmp_path / "year=2020", tmp_path / "_temporary")
    (tmp_path / "_metadata").write_bytes(b"PAR1\x15 and no rows")
    expected = ds.dataset(tmp_path, partitioning="hive").to_table().to_pandas()
    tokens = tokenize(tmp_path)
    assert [word for (word,) in tokens.lines()] == expected["text"].tolist()
    pd.testing.assert_frame_equal(tokens.fields[["year", "land"]], expected[["year", "land"]])


def test_workers_join_their_own_parts_and_their_tallies_add_up(folder):
    sheet().to_csv(folder / "list.csv", index=False)
    files, reading = find_sheets(
        find_files(folder), Reading(conditions=parse_conditions("party!=LAB"))
    )
    texts = [open_source(part, pickle.loads(pickle.dumps(reading))) for part in list_parts(*files)]
    assert [b"".join(text.chunks)[:2] for text in texts] == [b"d0", b"", b"d2"]
    total = reduce(add, (text.selection for text in texts))
    assert (total.n_kept, [join.rows for join in total.joins.values()]) == (2, [{0, 1, 2}])
