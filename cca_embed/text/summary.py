"""What the package sees in a corpus: its size, and each field's type and values."""

from typing import Any

import numpy as np

from cca_embed.reading.column import Column
from cca_embed.text.tokens import Tokens

MOST_FIELDS = 100
VALUES_SHOWN = 5
WORDS_SHOWN = 10


def summarize(tokens: Tokens) -> dict[str, Any]:
    """JSON values that describe a corpus. Of very many fields, the commonest are described."""
    names = every = tokens.field_names()
    for share in (0.001, 0.01, 0.1, 0.5):
        names = names if len(names) <= MOST_FIELDS else tokens.field_names(share)
    lengths = tokens.document_lengths
    return {
        "kind": "corpus",
        "n_documents": tokens.n_documents,
        "n_empty_documents": int(np.count_nonzero(lengths == 0)),
        "n_tokens": tokens.n_tokens,
        "median_length": int(np.median(lengths)),
        "n_words": len(tokens.words),
        "first_words": tokens.words[:WORDS_SHOWN],
        "n_fields": len(every),
        "fields": [_summarize_field(tokens.column(name)) for name in names[:MOST_FIELDS]],
    }


def _summarize_field(column: Column) -> dict[str, Any]:
    counts = np.bincount(column.codes[column.codes >= 0], minlength=len(column.values))
    commonest = np.argsort(-counts, kind="stable")[:VALUES_SHOWN].tolist()
    ordered = column.kind in ("number", "date") and column.values
    return {
        "name": column.name,
        "type": column.kind,
        "n_missing": column.n_missing,
        "n_distinct": len(column.values),
        "range": [column.values[0], column.values[-1]] if ordered else None,
        "commonest": [{"value": column.values[at], "count": int(counts[at])} for at in commonest],
        "taken_as_missing": column.odd_values[:VALUES_SHOWN],
        "note": column.interpretation or column.doubt or None,
    }
