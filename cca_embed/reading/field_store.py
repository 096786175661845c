"""The fields of many documents, kept by column within the memory budget."""

import pickle
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import TYPE_CHECKING

import numpy as np

from cca_embed.reading.column import Column
from cca_embed.reading.document import Columns, Document, Field, Item, columns_of
from cca_embed.reading.field_types import FieldType
from cca_embed.reading.fields import by_column, name_key
from cca_embed.runtime.spill import Shelf, Stored

if TYPE_CHECKING:
    import pandas as pd

_MOST_WAITING = 256


class FieldStore:
    """The fields that were read with a text. Training never unpacks them.

    Attributes
    ----------
    counts : Counter
        How many documents have each field, in order of appearance.
    usual : dict
        What the files, or the documents that a condition left out, showed of a field's type.
    input_numbers : array
        Each document's number in the input. It is empty unless a condition chose the documents.
    """

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.usual: dict[str, FieldType] = {}
        self.input_numbers = array("q")
        self.n_documents = 0
        self.batches: list[Stored] = []
        self._places: dict[str, array] = {}
        """For each field and batch: the batch, its first document, and the field's bytes in it."""
        self._spellings: dict[str, str] = {}

    def add(self, columns: Columns, n_documents: int, shelf: Shelf) -> None:
        """Append some documents. Each column is packed apart, so that one can be loaded alone."""
        packed = bytearray()
        for spelling, values in columns.items():
            name, start = self._name_of(spelling, columns), len(packed)
            packed += pickle.dumps(values, pickle.HIGHEST_PROTOCOL)
            place = len(self.batches), self.n_documents, start, len(packed)
            self._places.setdefault(name, array("q")).extend(place)
            self.counts[name] += n_documents - (0 if all(values) else values.count(None))
        if packed:
            self.batches.append(shelf.put(np.frombuffer(bytes(packed), np.uint8)))
        self.n_documents += n_documents

    def _name_of(self, spelling: str, beside: Columns) -> str:
        """A field's name as first spelled, so that "Party" in one file is "party" in another."""
        first = self._spellings.setdefault(name_key(spelling), spelling)
        return spelling if first in beside else first

    def column(self, name: str) -> Column:
        """One field of every document."""
        return Column.of(name, chain.from_iterable(self._runs(name)), self.usual.get(name))

    def _runs(self, name: str) -> Iterator[Sequence[Field] | Iterator[None]]:
        done, places = 0, iter(self._places[name])
        for batch, first, start, stop in zip(places, places, places, places, strict=True):
            # These are bytes that this run packed itself.
            values = pickle.loads(self.batches[batch].load()[0][start:stop].data)
            yield repeat(None, first - done)
            yield values
            done = first + len(values)
        yield repeat(None, self.n_documents - done)


class FieldWriter:
    """Fills a :class:`FieldStore`, whose batches go to disk when memory is short."""

    def __init__(self, store: FieldStore) -> None:
        self._store, self._shelf = store, Shelf()
        self._waiting: list[Mapping[str, Field]] = []

    def add(self, item: Item) -> None:
        """Append the fields of a document or of a batch."""
        if isinstance(item, Document):
            self._waiting.append(item.fields)
            if len(self._waiting) == _MOST_WAITING:
                self.flush()
            return
        self.flush()
        self._store.add(columns_of(item), len(item.texts), self._shelf)

    def flush(self) -> None:
        """Store the documents that are waiting."""
        for run, columns in by_column(self._waiting) if self._waiting else ():
            self._store.add(columns, run.stop - run.start, self._shelf)
        self._waiting = []


@dataclass(frozen=True, eq=False)
class FrameFields:
    """A caller's own DataFrame in the place of a :class:`FieldStore`."""

    whole: "pd.DataFrame"
    rows: np.ndarray | slice = field(default_factory=lambda: slice(None))
    """The rows that a condition kept."""

    @property
    def input_numbers(self) -> np.ndarray:
        """Each document's number in the input."""
        return np.arange(len(self.whole))[self.rows]

    @property
    def n_documents(self) -> int:
        """How many documents were kept."""
        return len(self.input_numbers)

    @property
    def counts(self) -> dict[str, int]:
        """How many documents have each field."""
        return self.whole.iloc[self.rows].count().to_dict()

    def column(self, name: str) -> Column:
        """One field of every document."""
        return Column.of(name, self.whole[name].tolist()).take(self.input_numbers)
