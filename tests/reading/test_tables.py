"""The table reader as vectors, benchmarks and word lists use it."""

import re

import pandas as pd
import pytest

from cca_embed.reading.tables import read_table

HEADER, BODY = ["word", "x", "y"], [["New York", "0,5", "1"], ["é", "2", "-1,5"], ["c", "3", "4"]]


@pytest.fixture
def opened(tmp_path):
    def opened(content, **options):
        (tmp_path / "t").write_bytes(content.encode("utf-16"))
        table = read_table(tmp_path / "t", **options)
        return table.header, [row.cells for row in table.rows]

    return opened


@pytest.mark.parametrize("delimiter", "\t;,| ")
@pytest.mark.parametrize("above", ["", "Vectors\r\n\r\n", "Vectors~~\r\n~~\r\n"])
def test_separators_titles_and_empty_rows(opened, delimiter, above):
    lines = ["~".join(f'"{cell}"' for cell in row) for row in [HEADER, *BODY]]
    content = above + "\r\n".join([*lines[:2], "~~", lines[0], *lines[2:], ""])
    assert opened(content.replace("~", delimiter)) == (HEADER, BODY)
    assert opened((above + "\n".join(lines[1:])).replace("~", delimiter)) == ([], BODY)


def test_a_workbook(tmp_path):
    pd.DataFrame(BODY, columns=HEADER).to_excel(tmp_path / "t.xlsx", index=False, startrow=1)
    table = read_table(tmp_path / "t.xlsx")
    assert (table.header, [row.cells for row in table.rows]) == (HEADER, BODY)


def test_the_headers_of_r_and_pandas(opened):
    rows = [["a", "0.5", "1"], ["b", "2", "3"]]
    assert opened('"V1" "V2"\n"a" 0.5 1\n"b" 2 3') == (["", "V1", "V2"], rows)
    assert opened(",0,1\na,0.5,1\nb,2,3") == (["", "0", "1"], rows)


def test_an_item_that_looks_like_the_header_stays(opened):
    options = {
        "is_header": lambda cells: cells[0] == "source",
        "fits": lambda cells: len(cells) == 2,
    }
    assert opened("source,target\na,b", **options) == (["source", "target"], [["a", "b"]])
    assert len(opened("a,b\nc,d\ne,f\nsource,target", **options)[1]) == 4


def test_ragged_rows_and_comments(opened):
    found = opened('# a remark\nfruit\n" a\nb c', ragged=True, comment=re.compile("#.*"))
    assert found == ([], [["fruit"], ['"', "a"], ["b", "c"]])
