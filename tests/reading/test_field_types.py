"""A field has one type, which conditions and groups share, whatever the file and the order."""

import datetime
import json
import logging

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.reading.column import Column
from cca_embed.reading.values import as_number
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.text import tokenize
from cca_embed.text.groups import make_groups

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

SEEDED = settings.get_profile("text")
DAYS = [
    datetime.datetime(*day) for day in [(2006, 2, 1), (1985, 1, 15), (2000, 1, 1), (1999, 12, 31)]
]
UNIX, EXCEL = datetime.datetime(1970, 1, 1), datetime.datetime(1899, 12, 30)
SPELLINGS = {
    "Unix seconds": lambda day: int((day - UNIX).total_seconds()),
    "Unix milliseconds": lambda day: int((day - UNIX).total_seconds()) * 1000,
    "Excel": lambda day: (day - EXCEL).days,
} | {
    form: lambda day, form=form: day.strftime(form)
    for form in [
        *(
            "%Y%m%d",
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y-%m-%dT%H:%M:%SZ",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%Y",
        ),
        *("%m/%d/%y", "%d-%m-%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d-%b-%y", "%B %d, %Y"),
        *("%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT"),
    ]
}


@pytest.fixture
def table(tmp_path):
    """Write one column beside the texts d0, d1 and so on."""

    def table(values, name="x", delimiter=","):
        frame = pd.DataFrame({name: values, "text": [f"d{at} a" for at in range(len(values))]})
        frame.to_csv(tmp_path / "a.csv", index=False, sep=delimiter)
        return tmp_path / "a.csv"

    return table


def kept(source, where):
    """The rows that meet a condition, which must be the same while reading and afterwards."""
    rows = tokenize(source, where=where).input_numbers.tolist()
    assert tokenize(source).where(where).input_numbers.tolist() == rows
    return rows


@pytest.mark.parametrize("form", SPELLINGS)
def test_every_spelling_of_dates_gives_the_same_answers(table, form):
    path = table([SPELLINGS[form](day) for day in DAYS], "Date")
    assert kept(path, "date>=2000") == [0, 2]
    assert kept(path, "date=2006-02") == [0]
    assert kept(path, "date<19991231") == [1]
    tokens = tokenize(path)
    assert tokens.fields["Date"].tolist() == [day.date().isoformat() for day in DAYS]
    assert tokens.labels("date", 10).tolist() == [2000, 1980, 2000, 1990]
    assert tokens.column("date").numbers[:3] == pytest.approx(
        [2006 + 31 / 365, 1985 + 14 / 365, 2000]
    )


@SEEDED
@given(
    st.lists(st.dates(datetime.date(1000, 1, 1), datetime.date(2100, 1, 1)), max_size=5),
    st.sampled_from(["%d/%m/%Y", "%m-%d-%Y", "%Y%m%d", "%d %B %Y"]),
)
def test_any_dates_read_back(days, form):
    days = [*days, datetime.date(2020, 1, 13)]
    column = Column.of("date", [day.strftime(form) for day in days])
    assert [column.values[code] for code in column.codes] == [day.isoformat() for day in days]


@SEEDED
@given(st.integers(-(10**14), 10**14), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_number_reads_back(hundredths, marks):
    text = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert as_number(text) == hundredths / 100


def test_digits_are_dates_only_by_name_or_on_request(table, caplog):
    times = [1_100_000_000, 1_600_000_000]
    for name in ("id", "date_id", "candidate", "views"):
        assert Column.of(name, times).values == times
    assert Column.of("time", [42_017, 43_000]).kind == "number"
    assert Column.of("revenue_year", times).kind == "number"
    assert Column.of("response_time", [150_000, 202_001, 350_000]).kind == "number"
    with pytest.raises(InputError, match="Cannot tell whether '850115' meets"):
        tokenize(table([850115, 991231], "date"), where="date>=1990")
    assert Column.of("createdAt", times).kind == "date"
    path = table(times, "x")
    assert kept(path, "x>=2020") == [0, 1]
    assert kept(path, "x>=2020-01") == [1]
    assert tokenize(path).groups("x", "year").values == [2004, 2020]
    with caplog.at_level(logging.INFO, "cca_embed"):
        assert kept(table(times, "created_utc"), "created_utc>1100000000") == [1]
    assert "as Unix seconds: 1100000000 is 2004-11-09T11:33:20" in caplog.text


def test_times_before_1970_keep_their_columns_notation():
    frame = pd.DataFrame(
        {"date": pd.to_datetime(["1790-01-08", "1970-01-22"] + ["1901-12-03"] * 9)}
    )
    values = json.loads(frame["date"].map(lambda day: int(day.timestamp()) * 1000).to_json())
    assert Column.of("date", values.values()).values == ["1790-01-08", "1901-12-03", "1970-01-22"]


def test_a_late_row_settles_the_order_of_dates(table, cut_every):
    cut_every(64, head=64)
    path = table(["02/01/2020"] * 300 + ["01/02/2020", "13/01/2020"], "day")
    assert kept(path, "day>=2020-02") == [300]
    early = tokenize(path, where="day<2020-01-05")
    assert early.groups("day", "month").labels == ["January 2020"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["01/02/2020", "03/04/2020"], "'01/02/2020' and '03/04/2020' may start with the day"),
        (["13/02/2020", "01/02/2020", "02/13/2020"], "two orders: '13/02/2020' and '02/13/2020'"),
        (["21915", "21950"], "'21915' and '21950', which may count days"),
    ],
)
def test_dates_that_cannot_be_settled_name_the_cause(table, values, cause):
    path = table(values, "date")
    with pytest.raises(InputError, match=f"'date'.*{cause}.*2020-03-31"):
        tokenize(path, where="date>=2020-02")
    with pytest.raises(InputError, match=cause):
        tokenize(path).groups("date", "month")


def test_dates_of_unknown_order_still_have_years(table):
    path = table(["01/02/2019", "03/04/2020"], "date")
    assert kept(path, "date>=2020") == [1]
    assert tokenize(path).groups("date", 10).values == [2010, 2020]


@pytest.mark.parametrize(
    ("values", "delimiter", "numbers"),
    [
        (["2,5", "1,234", "-3"], ",", [2.5, 1.234, -3]),
        (["1,234,567", "1,234", "\u22123"], ",", [1234567, 1234, -3]),
        (["1.234,5", "1.234", "7"], ",", [1234.5, 1234, 7]),
        (["1.234", "2", "1e-05"], ",", [1.234, 2, 1e-5]),
        (["1,234", "2"], ";", [1.234, 2]),
        (["$5", "$1,200.50"], ",", [5, 1200.5]),
    ],
)
def test_the_column_settles_the_decimal_mark(table, values, delimiter, numbers):
    path = table(values, delimiter=delimiter)
    assert tokenize(path).column("x").numbers.tolist() == numbers
    assert kept(path, "x>1.5") == [at for at, number in enumerate(numbers) if number > 1.5]


def test_a_comma_that_may_be_either_mark_is_refused(table):
    path = table(["1,234", "987"])
    with pytest.raises(InputError, match=r"'x', the comma of '1,234'.*1234\.5"):
        tokenize(path, where="x>500")
    with pytest.raises(InputError, match="the comma of"):
        tokenize(path).groups("x", 100)


def test_decimal_commas_as_text_in_a_workbook(tmp_path):
    frame = pd.DataFrame({"score": ["2,75", 1.5, "10,25"], "text": "a b"})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    assert kept(tmp_path / "a.xlsx", "score>2") == [0, 2]


def test_a_few_odd_values_are_missing_and_counted(table):
    path = table(["unknown", "60", "1000", "circa 5", *range(100, 120)], "score")
    column = tokenize(path).column("score")
    assert (column.kind, column.n_missing, column.odd_values) == (
        "number",
        2,
        ["unknown", "circa 5"],
    )
    with pytest.warns(InputWarning, match="Left out 2 of 24.*'score=unknown'"):
        assert kept(path, "score>500") == [2]
    with pytest.warns(InputWarning, match="Left out 2 of 24"):
        assert len(kept(path, "score!=60")) == 21
    assert kept(path, 'score=""') == [0, 3]
    assert Column.of("grade", ["1", "2", "pass", "fail"]).kind == "text"


def test_rs_na_is_missing_unless_quoted_or_a_country(tmp_path):
    path = tmp_path / "r.csv"
    rows = ['"1",NA,"NA",NA,"a b"', '"2","Whig","Whig",US,NA', '"3","Whig",NA,DE,"NA c"']
    path.write_text("\n".join(['"","party","name","country","text"', *rows, ""]))
    tokens = tokenize(path)
    assert list(tokens.lines()) == [["a", "b"], ["na", "c"]]
    assert tokens.column("party").codes.tolist() == [-1, 0, 0]
    assert tokens.column("name").codes.tolist() == [0, 1, -1]
    assert tokens.groups("country").labels == ["DE", "NA", "US"]
    assert kept(path, "country=NA") == [0]
    assert kept(path, "party!=Tory") == [1, 2]


def test_a_label_that_was_typed_in_several_ways_is_one_value(table, caplog):
    path = table(["new  labour", "New Labour", "New Labour", "New Labour.", "aB3", "Ab3"])
    with caplog.at_level(logging.INFO, "cca_embed"):
        groups = tokenize(path).groups("x")
    assert (groups.labels, groups.codes.tolist()) == (
        ["Ab3", "aB3", "New Labour"],
        [2] * 4 + [1, 0],
    )
    assert "'new  labour' as 'New Labour'" in caplog.text
    assert kept(path, "x=NEW LABOUR") == [0, 1, 2, 3]
    assert kept(path, 'x="New Labour"') == [1, 2]


def test_values_that_differ_stay_distinct(table, tmp_path):
    path = table(["1.10", "1.1", "1.2"], "v")
    assert tokenize(path).groups("v").labels == ["1.1", "1.2", "1.10"]
    assert kept(path, "v=1.1") == [1]
    ids = [2**62 + 1, None, 2**62 + 2]
    arrow = pa.table({"id": ids, "text": ["a b"] * 3})
    pq.write_table(arrow, tmp_path / "a.parquet")
    for source in (tmp_path / "a.parquet", arrow):
        assert tokenize(source).column("id").values == ids[::2]
        assert tokenize(source).fields["id"].tolist() == ids
        assert kept(source, f"id={ids[2]}") == [2]


@pytest.mark.parametrize(
    ("write", "name"), [(pyreadstat.write_dta, "a.dta"), (pyreadstat.write_sav, "a.sav")]
)
def test_stata_and_spss_give_their_value_labels(tmp_path, write, name):
    frame = pd.DataFrame({"party": [2, 1, None], "scale": [1, 2, 3], "text": ["á b", "c d", "e f"]})
    frame["day"] = [datetime.date(2020, 3, day) for day in (1, 2, 3)]
    labels = {"party": {1: "Left", 2: "Right"}, "scale": {1: "Low", 3: "High"}}
    write(frame, tmp_path / name, variable_value_labels=labels)
    tokens = tokenize(tmp_path / name, where="day<2020-03-03")
    assert list(tokens.lines()) == [["á", "b"], ["c", "d"]]
    assert tokens.fields[["party", "scale"]].to_numpy().tolist() == [["Right", 1], ["Left", 2]]


def test_a_dotted_path_is_found_by_its_end_if_that_is_unique():
    records = [{"text": "a b", "pub": {"year": 1990, "place": "Oslo"}, "rev": {"year": 2020}}]
    assert kept(records, "place=Oslo") == [0]
    with pytest.raises(InputError, match=r"'year' is ambiguous.*'pub\.year', 'rev\.year'"):
        tokenize(records, where="year>1")


def test_one_field_may_differ_in_case_between_files(tmp_path):
    (tmp_path / "a.csv").write_text("Party,text\nLeft,a b\n")
    (tmp_path / "b.csv").write_text("party,text\nRight,c d\n")
    assert tokenize(tmp_path).groups("party").codes.tolist() == [0, 1]


def test_records_whose_keys_vary_are_stored_in_linear_space():
    tokens = tokenize([{"text": "a b", "n": n, f"key{n}": n} for n in range(4000)])
    assert sum(batch.load()[0].nbytes for batch in tokens._documents.table.batches) < 100 * 4000
    assert tokens.field_names(0.5) == ["n"]
    assert np.flatnonzero(tokens.column("key1234").codes >= 0).tolist() == [1234]


DATES = ["2020-12-31 23:59", "2021-01-03", "2021-01-04", "2021-04-01"]


@pytest.mark.parametrize(
    ("values", "options", "codes", "starts", "labels"),
    [
        ([1899, 1850, 1900], {"bins": "50"}, [0, 0, 1], [1850, 1900], ["1850–1899", "1900–1949"]),
        ([0.3, -0.1], {"bins": 0.5}, [1, 0], [-0.5, 0], ["-0.5 to under 0", "0 to under 0.5"]),
        (
            [1790, 1900, 2020],
            {"split": ["1900"]},
            [0, 1, 1],
            [1790, 1900],
            ["1790–1899", "1900–2020"],
        ),
        (DATES, {"bins": "year"}, [0, 1, 1, 1], [2020, 2021], ["2020", "2021"]),
        (
            DATES[1:],
            {"bins": "quarter"},
            [0, 0, 1],
            ["2021-01-01", "2021-04-01"],
            ["Q1 2021", "Q2 2021"],
        ),
        (
            DATES[:3],
            {"bins": "month"},
            [0, 1, 1],
            ["2020-12-01", "2021-01-01"],
            ["December 2020", "January 2021"],
        ),
        (DATES[:2], {"bins": "week"}, [0, 0], ["2020-12-28"], ["2020-12-28 to 2021-01-03"]),
        (DATES[:1], {"bins": "day"}, [0], ["2020-12-31"], ["2020-12-31"]),
        (
            DATES,
            {"split": "2021-01-04"},
            [0, 0, 1, 1],
            ["2020-12-31", "2021-01-04"],
            ["2020-12-31 to 2021-01-03", "2021-01-04 to 2021-04-01"],
        ),
    ],
)
def test_ranges_have_a_start_and_a_label(values, options, codes, starts, labels):
    column = Column.of("x", values)
    groups = make_groups(column, **options)
    assert (groups.codes.tolist(), groups.values, groups.labels) == (codes, starts, labels)
    assert (groups.starts[codes] <= column.numbers).all()
    assert (column.numbers < groups.ends[codes]).all()
    assert [groups.find(value) for value in values] == codes
    assert [groups.find(label.replace("–", "-")) for label in labels] == sorted(set(codes))


def test_a_date_that_is_too_vague_for_its_groups_is_in_none():
    column = Column.of("date", ["2021", "2021-03-05", "2021-09-01"])
    for options in ({"bins": "month"}, {"split": "2021-06"}):
        with pytest.warns(InputWarning, match="1 of 3 documents are in no group.*'2021'"):
            assert make_groups(column, **options).codes.tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": "month"}, "needs dates.*'1990'"),
        ({"bins": "fortnight"}, "one of year, quarter"),
        ({"split": 1990}, "divides nothing.*1990 to 2000"),
        ({"split": "soon"}, "takes a number, or a day"),
        ({"bins": 10, "split": 1995}, "only one"),
    ],
)
def test_ranges_that_cannot_be_made(options, message):
    with pytest.raises(InputError, match=message):
        make_groups(Column.of("year", [1990, 2000]), **options)
