"""Detecting, from word frequencies alone, that two parts of a merge hold the same text.

Counts record nothing about where they came from, or a merged file would differ from one counted
in a single run. But a total has every word of its parts, at least as often. A part of a
few sentences can escape notice, and so can two totals that only overlap.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

# By chance a word is about as likely to be more frequent in a part than in a larger, separate text
# as to be equally so. This many ties and no excess mean that the larger one holds the part.
TIES = 30
_NAMED = 5


def counted_twice(
    names: Sequence[str], ids: Sequence[np.ndarray], frequencies: Sequence[np.ndarray]
) -> Iterator[str]:
    """A message for each repeat. ``ids`` number each part's words, the rarest overall last."""
    distinct: dict[bytes, int] = {}
    for part, name in enumerate(names):
        key = hashlib.sha256(ids[part].tobytes() + frequencies[part].tobytes()).digest()
        if (twin := distinct.setdefault(key, part)) != part:
            cause = "is named again" if names[twin] == name else f"repeats {names[twin]}"
            yield f"{name} {cause}, so its text is counted twice. Name it once."
    for whole, inside in _held(list(distinct.values()), ids, frequencies):
        more = f" and {len(inside) - _NAMED:,} more" if len(inside) > _NAMED else ""
        yield (
            f"{names[whole]} already holds {', '.join(names[i] for i in inside[:_NAMED])}{more}, "
            "whose text is thus counted twice. Add up either the total or its parts."
        )


def _held(
    parts: list[int], ids: Sequence[np.ndarray], frequencies: Sequence[np.ndarray]
) -> Iterator[tuple[int, list[int]]]:
    """Each part that is a total of others, with those others."""
    by_rarest = defaultdict(list)
    for part in parts:
        by_rarest[int(ids[part].max())].append(part)
    rarest = np.array(list(by_rarest))
    totals = np.zeros(rarest.max() + 1, np.int64)
    for whole in parts:
        totals[ids[whole]] = frequencies[whole]
        suspects = (part for word in rarest[totals[rarest] > 0] for part in by_rarest[word])
        within = sorted(
            part
            for part in suspects
            if part != whole and (frequencies[part] <= totals[ids[part]]).all()
        )
        tied = [part for part in within if np.sum(frequencies[part] == totals[ids[part]]) >= TIES]
        # Among few words there are no ties. But the larger parts may add up to the total exactly.
        taken = []
        for part in sorted(within, key=lambda part: -frequencies[part].sum()):
            if (frequencies[part] <= totals[ids[part]]).all():
                totals[ids[part]] -= frequencies[part]
                taken.append(part)
        if inside := tied if totals[ids[whole]].any() else sorted(taken):
            yield whole, inside
        totals[ids[whole]] = 0
