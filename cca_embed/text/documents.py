"""Where a corpus's documents lie among its tokens, and what is known about each."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cca_embed.reading.column import Column
from cca_embed.reading.field_store import FieldStore, FrameFields
from cca_embed.reading.fields import find_field
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from cca_embed.reading.sources import Text


@dataclass(frozen=True, eq=False)
class Documents:
    """Bounds of documents. The fields stay as they were read, and are shared by every subset."""

    starts: np.ndarray
    table: FieldStore | FrameFields = field(default_factory=FieldStore)
    reopen: "Callable[[], Text] | None" = None
    rows: np.ndarray | None = None
    """Each document's number as read, unless that is simply its position."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def origins(self) -> np.ndarray:
        """Each document's number as read."""
        return np.arange(len(self)) if self.rows is None else self.rows

    @property
    def input_numbers(self) -> np.ndarray:
        """Each document's number in the input, counting those that a condition left out."""
        numbers = np.asarray(self.table.input_numbers)
        return numbers[self.origins] if len(numbers) else self.origins

    def field_names(self, share: float = 0.0) -> list[str]:
        """The fields that at least this share of the documents as read have."""
        least = share * self.table.n_documents
        return [name for name, count in self.table.counts.items() if count >= least]

    def column(self, name: str) -> Column:
        """One field, loaded without the others. Its type is that of the whole corpus."""
        column = self.table.column(find_field(self.table.counts, str(name)))
        return column if self.rows is None else column.take(self.rows)

    def fields(self) -> "pd.DataFrame":
        """Every field, with a row for each document."""
        import pandas as pd

        if isinstance(self.table, FrameFields):
            return self.table.whole.iloc[self.input_numbers].reset_index(drop=True)
        columns = {name: _series(self.column(name)) for name in self.field_names()}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self)))

    def positions(self, indices: ArrayLike) -> np.ndarray:
        """Numbers of documents, from numbers that may be negative or from a mask."""
        try:
            wanted = np.atleast_1d(indices)
            return np.arange(len(self))[wanted if wanted.size else []].ravel()
        except IndexError as error:
            raise InputError(
                f"Cannot take those of the {len(self):,} documents: {error}. Give their numbers "
                "from 0, or a mask with one entry for each."
            ) from None

    def derived(self, starts: np.ndarray, parents: np.ndarray) -> "Documents":
        """New documents, each with the fields and text of one of these."""
        return replace(self, starts=starts, rows=self.origins[parents])

    def split(self, line_ends: np.ndarray, n_tokens: int) -> "Documents":
        """Cut at the first line end after every ``n_tokens``, or there if that is far off."""
        # Counted in tokens, without the line ends, so that the sizes are exact.
        stops = line_ends - np.arange(len(line_ends))
        bounds = self.starts - np.searchsorted(line_ends, self.starts)
        cuts = []
        for long in np.flatnonzero(np.diff(bounds) > n_tokens).tolist():
            cut, end = bounds[long : long + 2].tolist()
            while (cut := cut + n_tokens) < end:
                stop = int(stops[stops.searchsorted(cut)])
                cut = stop if stop - cut <= n_tokens // 2 else cut
                if cut < end:
                    cuts.append(cut)
        added = np.array(cuts, np.int64) + np.searchsorted(stops, cuts, "right")
        within = np.searchsorted(self.starts, added, "right")
        parents = np.insert(np.arange(len(self)), within, within - 1)
        return self.derived(np.insert(self.starts, within, added), parents)


def _series(column: Column) -> "pd.Series":
    """A column for pandas. Whole numbers that floats would round stay exact beside missing ones."""
    import pandas as pd

    values = column.parsed if column.kind == "truth" else column.values
    long = any(isinstance(value, int) and abs(value) > 2**53 for value in values)
    cells = np.array([*values, None], object)[column.codes].tolist()
    return pd.Series(cells, dtype=object if long else None)
