"""Ranges for a score or a date, in analyses that need groups and cannot test a trend."""

import numpy as np

from cca_embed.analysis.designs.clusters import FEWEST_CLUSTERS
from cca_embed.analysis.designs.grouping import _is_score
from cca_embed.runtime.errors import log
from cca_embed.text import Tokens
from cca_embed.text.groups import Bins, Split

MOST_VALUES = 30  # that may each be a group
_YEARS = {"day": 1 / 365, "week": 1 / 52, "month": 1 / 12, "quarter": 1 / 4, "year": 1}


def choose_bins(tokens: Tokens, by: str | None, bins: Bins, split: Split, most: int) -> Bins:
    """The user's ``bins``, or else a round width that cuts a scale into about ``most`` ranges.

    A scale stays as it is if it has few values, and the typical one has enough documents.
    """
    if not isinstance(by, str) or bins is not None or split not in (None, (), []):
        return bins
    column = tokens.column(by)
    if not _is_score(column):
        return None
    sizes = np.bincount(column.codes[column.codes >= 0])
    if len(sizes) <= MOST_VALUES and np.median(sizes) >= FEWEST_CLUSTERS:
        return None
    least = (np.nanmax(column.numbers) - np.nanmin(column.numbers)) / most
    power = 10.0 ** np.floor(np.log10(least))
    width: Bins = next(float(step * power) for step in (1, 2, 5, 10) if step * power >= least)
    if column.kind == "date" and least <= 1:
        width = next(name for name, years in _YEARS.items() if years >= least)
    shown = width if isinstance(width, str) else f"{width:g}"
    log.info("%r has %d values, so it is grouped as by `bins` %s.", column.name, len(sizes), shown)
    return width
