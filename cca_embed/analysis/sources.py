"""Where a passage comes from, in the few fields that may be written out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cca_embed.analysis.designs.design import Design
from cca_embed.analysis.word_lists import listed
from cca_embed.embeddings.lookup import shortened
from cca_embed.reading.column import Column
from cca_embed.text import Passage

REQUIRED = ("term", "document", "before", "word", "after")
"""The columns that every concordance has."""
_PLACES = ("file", "folder")  # which say nothing if there is only one
_RESERVED = (*REQUIRED, "date", "group", "sense")


class Sources:
    """A source is a document's number in the input, its date, its group and the cited fields.

    No other field is given, since it may hold an interviewee's name or the unredacted text.
    """

    def __init__(self, design: Design, cite: str | Sequence[str] = ()) -> None:
        self._design = design
        cited = map(design.tokens.column, [cite] if isinstance(cite, str) else cite or ())
        self._cited = {column.name: column for column in cited}

    def frame(self, places: np.ndarray) -> pd.DataFrame:
        """A row for each place among the tokens. Documents are numbered from 1."""
        design = self._design
        documents = design.documents_at(np.asarray(places, np.int64))
        columns = {"document": design.tokens.input_numbers[documents] + 1}
        if design.date is not None:
            columns["date"] = _labels(design.date, documents)
        if design.field is not None and design.scores is not None:
            columns["group"] = _labels(design.tokens.column(design.field), documents)
        elif design.field is not None:
            columns["group"] = np.array([*design.labels, None], object)[design.codes[documents]]
        for name, column in self._cited.items():
            columns[_heading(name)] = _labels(column, documents)
        return pd.DataFrame(columns)

    def lines(self, places: np.ndarray) -> list[str]:
        """Each source as text, such as "document 207, 1996, Democratic"."""
        frame = self.frame(places)
        if self._design.field == self._design.date_field:  # the date tells the group
            frame = frame.drop(columns="group", errors="ignore")
        return [
            ", ".join([f"document {number}", *dict.fromkeys(filter(pd.notna, rest))])
            for number, *rest in frame.itertuples(index=False)
        ]

    def hint(self) -> str | None:
        """A message that names the fields which could be cited as well."""
        shown = {self._design.field, self._design.date_field, *self._cited}
        names = [name for name in self._design.tokens.field_names(0.5) if name not in shown]
        names = [
            n for n in names if n not in _PLACES or len(self._design.tokens.column(n).values) > 1
        ]
        return f"`cite` can add to each passage's source: {listed(names)}." if names else None


def optional_columns(cite: Sequence[str]) -> list[str]:
    """The columns that a source may have beside ``document``."""
    return ["date", "group", *map(_heading, cite)]


def marked(passage: Passage) -> str:
    """A passage on one line, with its word in brackets."""
    before, word, after = (" ".join(map(shortened, part.split())) for part in passage)
    return f"{before} [{word}] {after}".strip()


def _heading(field: str) -> str:
    return f"cited_{field}" if field in _RESERVED else field


def _labels(column: Column, documents: np.ndarray) -> np.ndarray:
    return np.array([*column.labels, None], object)[column.codes[documents]]
