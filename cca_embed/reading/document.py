"""What every reader gives: a text with its fields, or a batch of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cca_embed.reading.values import Unquoted

Field = str | int | float | bool | Unquoted | None
"""A value beside a text, as the file has it. Its type is settled later, for its whole column."""

PLACES = ("file", "folder")
"""The fields that say where a document was found."""

Columns = Mapping[str, Sequence[Field]]


class Document(NamedTuple):
    """A whole file, or a part of a file that is read as a stream."""

    text: Iterable[bytes]
    """UTF-8 chunks that never end inside a word. Use them up before taking the next document."""
    fields: Mapping[str, Field]


class Batch(NamedTuple):
    """Consecutive records of a table or JSON file, by column, so that each costs little."""

    texts: Sequence[Any]
    """Strings. A caller's own records may hold lists of tokens or missing values instead."""
    columns: Columns
    fields: Mapping[str, Field] = {}
    """The fields that all these records share, unless they have their own of that name."""
    text_fields: tuple[str, ...] = ()
    """The columns that the texts came from."""
    decimal_comma: bool = False
    """Whether the file suggests that 1,234 is a fraction, as semicolons between its cells do."""
    unread: str = ""
    """A column of prose in a file that lacks the text field. Such a batch has no records."""

    @property
    def n_bytes(self) -> int:
        """About how much memory it takes."""
        return sum(map(len, self.texts)) + 70 * len(self.texts) * (1 + len(self.columns))

    def take(self, rows: Sequence[int]) -> "Batch":
        """Some of the records."""
        columns = {name: [values[row] for row in rows] for name, values in self.columns.items()}
        return self._replace(texts=[self.texts[row] for row in rows], columns=columns)


Item = Document | Batch


def columns_of(item: Item) -> Columns:
    """Every field of a document or of a batch's records, by column."""
    if isinstance(item, Document):
        return {name: (value,) for name, value in item.fields.items()}
    shared = {name: [value] * len(item.texts) for name, value in item.fields.items()}
    return {**shared, **item.columns}
