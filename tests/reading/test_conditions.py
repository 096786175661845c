"""Conditions select the same documents from files, dicts, DataFrames and tokens."""

import datetime
import json
import logging

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.reading.conditions import Condition
from cca_embed.reading.field_types import FieldType
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.text import tokenize

pytestmark = pytest.mark.filterwarnings("ignore:Left out")

RECORDS = [
    {"text": "d0 x", "year": 985, "day": "2020-03-31T23:59:00Z", "Party name": "New Labour"},
    {"text": "d1 x", "year": "1990", "day": "2020-04-01", "Party name": "a<b", "ok": True},
    {"text": "d2 x", "year": 2001.0, "day": "1999-12-31", "Party name": "O'Neill", "ok": False},
    {"text": "d3 x", "year": None, "day": "", "zip": "007"},
    {"text": "d4 x", "year": "unknown", "day": "5 March 2020", "zip": 7},
]


@pytest.fixture(params=["file", "dicts", "frame", "tokens"])
def source(request, tmp_path):
    path = tmp_path / "records.jsonl"
    path.write_text("\n".join(map(json.dumps, RECORDS)))
    kinds = {"file": path, "dicts": RECORDS, "frame": pd.DataFrame(RECORDS)}
    return kinds[request.param] if request.param in kinds else tokenize(path)


def test_conditions_select(source):
    for where, expected in [
        ("year>=1990", "12"),
        ("YEAR < 1990", "0"),
        ("year==2001", "2"),
        ("year!=1990", "02"),
        ('year=""', "34"),
        ("year!=''", "012"),
        (["year>900", "year<='1990'"], "01"),
        ("day>=2020", "014"),
        ("day=2020-03", "04"),
        ("day<=2020-03-31", "024"),
        ("day>2020-03-31 12:00", "01"),
        ("party name = New Labour", "0"),
        ("'Party name'=\"a<b\"", "1"),
        ("`party name`=O'Neill", "2"),
        ("party name>=O", "12"),
        ("ok=true", "1"),
        ("ok!=TRUE", "2"),
        ("zip=7", "34"),
        ("zip='007'", "3"),
    ]:
        tokens = tokenize(source, where=where)
        assert "".join(line[0][1] for line in tokens.lines()) == expected, where
        assert len(tokens.fields) == len(expected)


def test_unknown_fields_and_empty_selections_are_named(source):
    with pytest.raises(InputError, match=r"no field 'yaer'.*'year', 'day', 'Party name'"):
        tokenize(source, where="yaer>1")
    with pytest.raises(InputError, match=r"None of the 5 documents meets 'year>3000'.*year=985"):
        tokenize(source, where="year>3000")


def test_values_that_cannot_be_compared_get_a_warning(source):
    with pytest.warns(InputWarning, match=r"Left out 1 of 5 documents.*'year=unknown'"):
        tokenize(source, where="year>1000")


def test_a_note_counts_what_was_kept(caplog):
    with caplog.at_level(logging.INFO, "cca_embed"):
        tokenize(RECORDS, where="year>=1990")
    assert "2 of 5 documents that meet 'year>=1990'. 1 had no value" in caplog.text


def test_plain_files_have_their_names_and_strings_have_nothing(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(f"{name} text")
    assert tokenize(tmp_path, where="file!=a.txt").words == ["b", "text"]
    with pytest.raises(InputError, match="nor any other"):
        tokenize(["some text"], where="year=1")


@pytest.mark.parametrize(
    "text",
    [
        "year",
        "year>",
        ">3",
        "a=>3",
        "a<>3",
        "1<a<3",
        "a>1 and b<2",
        "a='x",
        "f(x)",
        "",
        3,
        {"a": 1},
    ],
)
def test_what_is_no_condition_is_refused(text):
    with pytest.raises(InputError, match="Cannot read the condition"):
        tokenize(RECORDS, where=text)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.one_of(
        st.tuples(st.integers(), st.integers()),
        st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2),
        st.tuples(*[st.dates(datetime.date(2019, 12, 1), datetime.date(2020, 2, 1))] * 2),
    )
)
def test_order_is_pythons_however_the_value_is_saved(pair):
    a, b = pair
    field = FieldType("date" if isinstance(a, datetime.date) else "number", decimal_comma=False)
    truths = {"=": a == b, "!=": a != b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b}
    for sign, truth in truths.items():
        condition = Condition.parse(f"x{sign}{b}")
        assert condition.holds(a, field) == condition.holds(str(a), field) == truth


@pytest.mark.parametrize("value", ["2,000", "01/02/2020", "2020-13-01"])
def test_an_unclear_number_or_date_is_not_ordered_as_text(value):
    with pytest.raises(InputError, match="no plain number or date"):
        Condition.parse(f"n>{value}")
    assert Condition.parse(f'n>"{value}"').holds("a", FieldType())


def test_a_stream_that_opens_with_text_is_still_compared_as_numbers():
    scores = ["pending"] * 600 + ["60", "1000"]
    records = ({"text": "a b", "score": score} for score in scores)
    assert tokenize(records, where="score>500").input_numbers.tolist() == [601]


def test_a_verdict_that_later_values_overturn_is_refused():
    dates = [0] * 20 + [1_600_000_000]
    records = ({"text": "a b", "created": date} for date in dates)
    with pytest.raises(InputError, match="later values of 'created' change whether '0' meets"):
        tokenize(records, where="created<2021")
