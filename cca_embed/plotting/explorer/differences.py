"""A comparison of groups, in the form that the page's script reads."""

from collections.abc import Sequence
from typing import TypedDict

from cca_embed.plotting.explorer.quotations import Quotation

TEST_COLUMNS = (
    *("group", "baseline", "n_group", "n_baseline", "distance", "low", "high", "unadjusted"),
    *("drift", "p", "q", "reading", "reason"),
)


class Side(TypedDict):
    """What sets a word's use in one group apart from its use in the others."""

    neighbors: list[str]
    contexts: list[str]
    passages: list[Quotation]


class Sense(TypedDict):
    """One kind of use, with its share and that share's interval in each group."""

    contexts: list[str]
    shares: list[list[float] | None]
    passage: Quotation


class Word(TypedDict, total=False):
    """All that the page holds about one tested word."""

    word: str
    forms: str
    change: str
    """A sentence on when its use changed most."""
    uses: list[int]
    """The number in each group."""
    tests: list[list[object]]
    """Rows of ``TEST_COLUMNS``, in which groups are given by their numbers."""
    sides: list[Side | None]
    senses: list[Sense]
    senses_verdict: str


class Differences(TypedDict):
    """How groups use words."""

    field: str
    groups: list[str]
    baseline: int
    ordered: bool
    design: list[str]
    """Sentences that say what was compared and how."""
    scale: str
    readings: dict[str, str]
    obstacles: list[str | None]
    """For each group, why no word can be tested between it and the baseline."""
    too_rare: str
    """What a test needs."""
    named: bool
    """Whether only words that the user named were tested."""
    columns: Sequence[str]
    words: list[Word]
    omitted: list[str]
    """Words that were tested, but for whose figures the page has no room."""
    ranking: list[int]
    """The numbers of the words that the front page lists."""
    n_tests: int
    n_discoveries: int
