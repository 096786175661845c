"""The walk from a starting address, through its listings, to their articles."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from urllib.parse import urlsplit

from cca_embed.runtime.errors import InputError, log
from cca_embed.runtime.progress import Advance
from cca_embed.scrape.advice import explain_nothing, explain_start
from cca_embed.scrape.articles import read_article
from cca_embed.scrape.client import Response, StatusError
from cca_embed.scrape.fetcher import Fetcher, check_size
from cca_embed.scrape.listings import Link, Listing, is_feed, read_feed, read_sitemap
from cca_embed.scrape.outcomes import (
    KNOWN,
    OFF_SITE,
    UNMATCHED,
    ComeBackLater,
    Outcome,
    PageError,
    ScrapeReport,
    Skip,
    Stop,
)
from cca_embed.scrape.output_file import OutputFile, fingerprint
from cca_embed.scrape.parse_limit import parse_within
from cca_embed.scrape.sections import page_after, read_section
from cca_embed.scrape.selection import Selection
from cca_embed.scrape.urls import identity, is_home, site_of, without_tracking

MAX_LISTINGS = 50_000
FAILURES_BEFORE_CHECK = 5
MAX_FRUITLESS_PAGES = 3  # This many in a row with nothing new end the paging.
MAX_FRUITLESS_INDEXES = 100  # An index of sitemaps never has articles of its own.
_DUPLICATE = "duplicate address"
_FILE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|mp[34]|m4a|webm|mov|pdf|zip|gz|docx?|xlsx?|css|xml)$", re.I
)


class _IdentifiedSkip(Skip):
    """An article is left out, and its text or its place in the file tells which one it is."""


class Crawl:
    """One run. Articles are written as each listing is read, so stopping loses nothing."""

    def __init__(
        self,
        start: str,
        fetcher: Fetcher,
        output: OutputFile,
        selection: Selection,
        limit: int | None,
        advance: Advance,
    ) -> None:
        self._start, self._fetcher, self._output = start, fetcher, output
        self._selection, self._limit, self._advance = selection, limit, advance
        self.report = ScrapeReport(total=output.total)
        self._queue = deque([Link(start)])
        self._listings: set[str] = set()  # identities, as in the next two
        self._links: set[str] = set()
        self._added: set[str] = set()
        self._met: set[str | bytes] = set()  # one key for each distinct article, kept or not
        self._fruitless = 0
        self._dates: list[date] = []  # of the articles on the listing in hand
        self._earlier_dates: list[date] = []
        self._failures_in_a_row = 0
        self._elsewhere: Counter[str] = Counter()
        self._feeds: list[str] = []

    def run(self) -> None:
        """Crawl to the end, filling in ``report``."""
        try:
            while self._queue:
                link = self._queue.popleft()
                if identity(link.url) not in self._listings:
                    self._visit_listing(link)
        except ComeBackLater as stop:
            if not self.report.fetched:
                raise InputError(f"Cannot crawl {self._start}: {stop}.") from stop
            self.report.stopped = str(stop)
            self.report.advice = None if self._found_any() else f"Got no articles: {stop}."
            return
        except Stop as stop:
            self.report.stopped = str(stop)
        if not self._found_any():
            indexes = [url for url in self._feeds + self._fetcher.sitemaps if url != self._start]
            self.report.advice = explain_nothing(self.report, self._elsewhere, indexes)

    def _found_any(self) -> bool:
        reasons = self.report.skipped
        return bool(self._added) or any(r == KNOWN or r.startswith("duplicate") for r in reasons)

    def _visit_listing(self, link: Link) -> None:
        if len(self._listings) >= MAX_LISTINGS:
            raise Stop(f"read {MAX_LISTINGS:,} listings, the most for one run")
        self._listings.add(identity(link.url))
        listing = None
        with self._attempt(link.url):
            self._selection.check_listed_date(link)
            try:
                listing = self._read_listing(link.url)
            except PageError as error:
                if link.url == self._start:
                    raise InputError(explain_start(link.url, error)) from error
                self._step_over(link.url, error)
                raise
        if listing is None:
            return
        fresh, met = 0, len(self._met)
        self._earlier_dates, self._dates = self._dates or self._earlier_dates, []
        for article in listing.articles:
            if (key := identity(article.url)) not in self._links and key not in self._listings:
                self._links.add(key)
                fresh += 1
                with self._attempt(article.url):
                    self._visit_article(article)
        if listing.paged and listing.more:
            if not fresh and link.url != self._start:
                return  # past its end, many a site repeats the last page under ever higher numbers
            if self._selection.has_passed(self._earlier_dates, self._dates):
                raise Stop("the remaining pages are older than the date range")
        self._fruitless = self._fruitless + 1 if len(self._met) == met and listing.more else 0
        if self._fruitless >= (MAX_FRUITLESS_PAGES if listing.paged else MAX_FRUITLESS_INDEXES):
            raise Stop(f"{self._fruitless} listings in a row led to nothing new")
        self._queue.extendleft(reversed(listing.more))

    def _read_listing(self, url: str) -> Listing | None:
        response = self._fetcher.fetch(url, listing=True)
        self.report.fetched += 1
        self._failures_in_a_row = 0
        self._listings.add(identity(response.url))
        listing = read_sitemap(response.text, response.url)
        if listing is None:
            if not (feed := is_feed(response.text)):
                check_size(response)
            read = read_feed if feed else read_section
            listing = parse_within(self._fetcher.timeout, read, response.text, response.url)
        if url == self._start:
            self._feeds = listing.feeds
            if listing.is_article:
                log.info("%s is an article, so its links are not followed.", url)
                with self._attempt(url):
                    self._keep(response, Link(url))
                return None
        # Menus and sidebars lead out of the section, unless the user's pattern finds only them.
        if not any(map(self._is_selected, listing.articles)):
            listing.articles += filter(self._is_selected, listing.menus)
        self.report.pages.append(Outcome(url, "listing"))
        return listing

    def _step_over(self, url: str, error: PageError) -> None:
        """Go on past a broken page of a section, whose link to the next one is lost."""
        past_the_end = isinstance(error, StatusError) and error.code < 429
        after = None if past_the_end or isinstance(error, Skip) else page_after(url)
        if after and self._failures_in_a_row < 2:
            self._queue.appendleft(Link(after))

    def _is_selected(self, link: Link) -> bool:
        selection, url = self._selection, link.url
        return selection.has_pattern and selection.matches(url) and self._fetcher.on_site(url)

    def _visit_article(self, link: Link) -> None:
        try:
            self._keep(self._fetch_article(link), link)
        except Exception as error:
            if not isinstance(error, _IdentifiedSkip):
                # Without its text, go by its headline: the query may be a new session's each time.
                path = urlsplit(link.url).path.partition(";")[0]
                self._met.add(f"{path} {link.label}" if link.label else identity(link.url))
            raise

    def _fetch_article(self, link: Link) -> Response:
        if not self._fetcher.on_site(link.url):
            raise Skip(OFF_SITE, target=link.url)
        if not self._selection.matches(link.url):
            raise Skip(UNMATCHED)
        if _FILE.search(urlsplit(link.url).path):
            raise Skip("not an HTML page")
        self._check_new(link.url)
        try:
            self._selection.check_listed_date(link)
        except Skip:
            self._dates += [link.published] if link.published else []
            raise
        response = self._fetcher.fetch(link.url, on_redirect=self._check_new)
        self.report.fetched += 1
        self._failures_in_a_row = 0
        return response

    def _check_new(self, url: str) -> None:
        if self._output.has_url(url):
            self._met.add(identity(url))
            raise _IdentifiedSkip(_DUPLICATE if identity(url) in self._added else KNOWN)

    def _keep(self, response: Response, link: Link) -> None:
        article, canonicals = parse_within(
            self._fetcher.timeout, read_article, response.text, response.url
        )
        url = without_tracking(next(filter(self._is_own_address, canonicals), response.url))
        self._check_new(url)
        self._met.add(fingerprint(article.text))
        article = article._replace(url=url, date=article.date or link.published)
        self._dates += [article.date] if article.date else []
        if reason := self._selection.objection(article.date):
            raise _IdentifiedSkip(reason)
        if self._output.has_text(article.text):
            raise _IdentifiedSkip("duplicate text")
        self._output.add(article)
        self._added.add(identity(url))
        self._met.add(identity(url))
        self.report.pages.append(Outcome(url, "kept"))
        self.report.total += 1
        self._advance(1)
        if len(self._added) == self._limit:
            raise Stop(f"reached the limit of {self._limit:,}")

    def _is_own_address(self, url: str) -> bool:
        """A careless template gives every article the address of the home page or the section."""
        shared = identity(url) in self._listings or is_home(url)
        return self._fetcher.on_site(url) and not shared

    @contextmanager
    def _attempt(self, url: str) -> Iterator[None]:
        """Record a page that goes wrong, and carry on."""
        try:
            yield
        except PageError as error:
            self.report.pages.append(Outcome(url, error.status, error.reason))
            if error.target:
                self._elsewhere[site_of(error.target)] += 1
            if error.status == "failed":
                self._note_failure()
        except (Stop, InputError):
            raise
        except Exception as error:  # the parsers meet whatever the web holds
            log.debug("Could not read %s", url, exc_info=True)
            self.report.pages.append(Outcome(url, "failed", f"unreadable ({type(error).__name__})"))

    def _note_failure(self) -> None:
        """After a run of failures, tell a few bad pages from a site that is down or blocks us."""
        self._failures_in_a_row += 1
        if self._failures_in_a_row % FAILURES_BEFORE_CHECK == 0:
            try:
                self._fetcher.fetch(self._start, listing=True)
            except PageError as error:
                raise Stop(
                    f"the starting page now fails too ({error.reason}); run again later to resume"
                ) from error
