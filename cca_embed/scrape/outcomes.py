"""What became of each address that a crawl met."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Status = Literal["kept", "listing", "skipped", "failed"]

KNOWN = "already in the file"
OFF_SITE = "on another site"
FORBIDDEN = "disallowed by robots.txt"
UNMATCHED = "does not match the pattern"
OUT_OF_RANGE = "outside the date range"
UNDATED = "no date to filter by"
TOO_SLOW = "took too long to parse"


class PageError(Exception):
    """Ends the work on one page, never the crawl. ``reason`` quotes nothing that a server sent."""

    status: Status = "failed"

    def __init__(self, reason: str, *, target: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.target = target  # the off-site address that was refused, if that is the cause


class Skip(PageError):
    """The page is left out on purpose."""

    status: Status = "skipped"


class Stop(Exception):
    """The crawl ends here, for the reason given."""


class ComeBackLater(Stop):
    """The server asks for a longer pause than is worth sitting out."""


class Outcome(NamedTuple):
    """One address, what became of it, and why."""

    url: str
    status: Status
    reason: str = ""


@dataclass
class ScrapeReport:
    """The account of one crawl. ``print`` it for a summary.

    Attributes
    ----------
    pages : list of (url, status, reason)
        Every address met, in order. The status is ``"kept"``, ``"skipped"``, ``"failed"`` or, for
        a section page, sitemap or feed that was read, ``"listing"``.
    fetched : int
        Pages downloaded in full, listings included and robots.txt not.
    total : int
        Articles now in the output file, from this run and earlier ones.
    stopped : str or None
        Why the crawl ended while pages remained, if it did.
    advice : str or None
        What to try, if the crawl found no article, new or already in the file.
    """

    pages: list[Outcome] = field(default_factory=list, repr=False)
    fetched: int = 0
    total: int = 0
    stopped: str | None = None
    advice: str | None = None

    @property
    def kept(self) -> int:
        """Articles that this run added."""
        return self._reasons("kept").total()

    @property
    def skipped(self) -> Counter[str]:
        """Pages left out on purpose, counted by reason."""
        return self._reasons("skipped")

    @property
    def failed(self) -> Counter[str]:
        """Pages that could not be had, counted by reason."""
        return self._reasons("failed")

    def _reasons(self, status: Status) -> Counter[str]:
        return Counter(page.reason for page in self.pages if page.status == status)

    def __str__(self) -> str:
        lines = [
            f"Fetched {self.fetched:,}, kept {self.kept:,}, skipped {self.skipped.total():,}, "
            f"failed {self.failed.total():,}. Articles in the file: {self.total:,}."
        ]
        for status, reasons in (("skipped", self.skipped), ("failed", self.failed)):
            lines += [f"{n:>7,} {status}: {reason}" for reason, n in reasons.most_common()]
        if self.stopped:
            lines.append(f"Stopped early: {self.stopped}.")
        return "\n".join(lines)
