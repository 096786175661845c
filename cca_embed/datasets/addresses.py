"""Two collections of political speeches, for comparing periods and groups."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from zipfile import ZipFile

from cca_embed.datasets.collections import Collection, Record, load_records
from cca_embed.runtime.checks import check_choice

if TYPE_CHECKING:
    import pandas as pd

_ADDRESS = re.compile(r"[^/]+/data/\d{4}_\w+\.json")
_STATEMENT = re.compile(r"[^/]+/data/.*/(?P<country>[A-Z]+)_\d+_(?P<year>\d{4})\.txt")
_FIRST_SAMPLED_YEAR, _EVERY_YEAR = 1947, ("RUS", "USA")


def _state_of_the_union(archive: ZipFile) -> Iterator[Record]:
    for name in sorted(filter(_ADDRESS.fullmatch, archive.namelist())):
        yield json.loads(archive.read(name))


def _general_debates(archive: ZipFile) -> Iterator[Record]:
    found = filter(None, map(_STATEMENT.fullmatch, archive.namelist()))
    names = {(int(match["year"]), match["country"]): match[0] for match in found}
    for (year, country), name in sorted(names.items()):
        if (year - _FIRST_SAMPLED_YEAR) % 3 == 0 or country in _EVERY_YEAR:
            text = archive.read(name).decode("utf-8-sig", "replace")
            yield {"country": country, "year": year, "text": re.sub(r"\r\n?", "\n", text)}


SPEECHES = {
    "sotu": Collection(
        "sotu.jsonl.xz",
        "d4dfcba45ad13f53750565e83c18fbe87dd87369918ab34fe504233a6eaa3076",
        "State of the Union addresses, collected by the stdlib authors; public domain",
        "stdlib-js/datasets-sotu",
        "3fe128bad40ad366f8696b7ca25f825ca36869ef",
        _state_of_the_union,
    ),
    "un": Collection(
        "un-debates.jsonl.xz",
        "2d170dbc28af160853a31a796c7d797232eb2d4857518cff2a62b166c6186d51",
        "UN General Debate Corpus; Baturo, Dasandi and Mikhaylov 2017",
        "jradius/un-general-debates",
        "d1f2d6f54e0e5b61a2b1639b6a664a4b07ca4382",
        _general_debates,
    ),
}


def speeches(name: str) -> "pd.DataFrame":
    """Speeches, a row for each, with the words in the column ``text``.

    They are read from ``CCA_EMBED_DATA`` or the user's cache, or else downloaded.

    Parameters
    ----------
    name : {"sotu", "un"}
        The 233 State of the Union addresses from 1790 to 2021, with ``year``, ``name`` and
        ``party``. Or 3,719 statements in the UN's General Debate, with ``country`` and ``year``:
        all from every third year between 1947 and 2022, and all of ``USA`` and ``RUS``.

    Raises
    ------
    MissingData
        If there is no sound copy and none can be downloaded.
    """
    import pandas as pd

    check_choice("name", name, SPEECHES)
    return pd.DataFrame(load_records(SPEECHES[name]))
