"""The user's choice of articles, by address and by date."""

import re
from datetime import date, datetime
from statistics import median_low
from urllib.parse import unquote

from cca_embed.runtime.errors import InputError
from cca_embed.scrape.listings import Link
from cca_embed.scrape.outcomes import OUT_OF_RANGE, UNDATED, Skip
from cca_embed.scrape.urls import without_tracking


class Selection:
    """A pattern and a date range, any part of which may be absent."""

    def __init__(
        self, pattern: str | None, since: date | str | None, until: date | str | None
    ) -> None:
        try:
            self._pattern = re.compile(pattern or "")
        except re.error as error:
            raise InputError(
                f"The pattern {pattern!r} is not a regular expression ({error}). "
                "Any part of an address will do, such as /news/."
            ) from error
        self.has_pattern = bool(pattern)
        self._by_date = since is not None or until is not None
        self._since = date.min if since is None else _as_date(since)
        self._until = date.max if until is None else _as_date(until)
        if self._since > self._until:
            raise InputError(f"The range from {since} until {until} is empty. Swap the dates.")

    def matches(self, url: str) -> bool:
        """Tell whether the pattern occurs in the address, as sent or as a browser shows it."""
        plain = without_tracking(url)
        return any(map(self._pattern.search, (url, unquote(url), plain, unquote(plain))))

    def check_listed_date(self, link: Link) -> None:
        """Save a request where the listing's date settles it, with a day to spare for time zones.

        A page was published no later than it was modified, which bounds one side only.
        """
        latest = link.published or link.modified
        if latest and (self._since - latest).days > 1:
            raise Skip(OUT_OF_RANGE)
        if link.published and (link.published - self._until).days > 1:
            raise Skip(OUT_OF_RANGE)

    def objection(self, published: date | None) -> str | None:
        """Say why an article of this date is left out, if it is."""
        if published is None:
            return UNDATED if self._by_date else None
        return None if self._since <= published <= self._until else OUT_OF_RANGE

    def has_passed(self, before: list[date], page: list[date]) -> bool:
        """Tell whether a list runs from new to old, and a whole page of it is now too old."""
        if not (before and page):
            return False
        return max(page) < self._since and median_low(page) < median_low(before)


def _as_date(value: date | str) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    try:
        return date.fromisoformat(str(value))
    except ValueError as error:
        raise InputError(f"Cannot read {value!r} as a date. Write it like 2022-02-15.") from error
