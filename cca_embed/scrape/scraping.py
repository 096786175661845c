"""The public entry point."""

import warnings
from collections.abc import Iterable
from contextlib import closing
from datetime import date

from cca_embed.runtime.checks import check_integer, check_number
from cca_embed.runtime.errors import import_extra, log
from cca_embed.runtime.files import StrPath
from cca_embed.runtime.progress import progress
from cca_embed.scrape.outcomes import ScrapeReport

_DAY = 86_400
_LIBRARIES = ("feedparser", "httpx", "lxml", "protego", "tenacity", "trafilatura", "w3lib")


def scrape(
    url: str,
    output: StrPath,
    *,
    limit: int | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    pattern: str | None = None,
    allow_hosts: Iterable[str] = (),
    delay: float = 1.0,
    timeout: float = 30.0,
    retries: int = 2,
    force: bool = False,
) -> ScrapeReport:
    """Collect the articles of a news site or blog in a JSON Lines file.

    Each line holds ``url``, ``date``, ``text`` and ``author``. The crawl obeys robots.txt, stays
    on the site, and outlasts bad pages. Run it again to add only what is new.

    Parameters
    ----------
    url : str
        A section page, a sitemap, a sitemap index, or an RSS or Atom feed.
    output : path
        The file to create or add to.
    limit : int, optional
        Stop once this run has added so many articles.
    since : date or str, optional
        The first day of publication to keep, such as ``"2022-02-15"``.
    until : date or str, optional
        The last such day. With either, articles that have no date are skipped.
    pattern : str, optional
        A regular expression that must occur in the address of an article's link.
    allow_hosts : iterable of str
        Further hosts that count as the site, as when its feed has a host of its own.
    delay : float
        Seconds between requests. A longer ``Crawl-delay`` in robots.txt takes its place.
    timeout : float
        Seconds that one request may take, from connecting to its last byte. Parsing a large
        page may take as long again.
    retries : int
        Further tries after a time-out, a lost connection or an answer such as 429 or 503.
    force : bool
        Whether to replace an ``output`` that holds something other than articles.

    Returns
    -------
    ScrapeReport
        What became of every address. If no article was found, its ``advice`` says what to try.

    Raises
    ------
    InputError
        If an option is wrong, ``url`` itself cannot be read, or ``output`` cannot be added to.

    Notes
    -----
    Requests go one at a time, under the name ``cca-embed``. robots.txt is read for each scheme and
    host, and again after 24 hours. A 4xx answer other than 429 means that there are no rules; any
    other failure, or a redirect to another site, forbids the host. So does a ``Crawl-delay`` of
    over an hour. ``Retry-After`` is obeyed, and past two minutes it ends the crawl.

    The site is the starting host, with or without ``www.``, over http or https. ``HTTP_PROXY``,
    ``HTTPS_PROXY``, ``NO_PROXY`` and ``SSL_CERT_FILE`` are honoured, except on loopback.

    An article is a duplicate if the file holds its address, whatever the scheme, final slash and
    tracking parameters, or its text, whatever the letter case and spacing. Paging stops at the
    first page that is wholly older than ``since`` in a list that runs from new to old, and after
    three pages, or 100 sitemap indexes, that lead to nothing new.

    The limits are 10 MiB for a page and 50 MiB for a sitemap or feed after decompression, 1 MiB
    of robots.txt, 10 redirects, 4,096 characters in an address and 50,000 listings. An article
    needs 100 characters.

    Examples
    --------
    >>> from cca_embed.scrape import NewsSite, scrape
    >>> with NewsSite(faults=False) as site:
    ...     report = scrape(site.url + "/news/", "articles.jsonl", limit=5, delay=0)
    >>> report.kept
    5
    """
    with warnings.catch_warnings():
        # trafilatura's own downloader, which is never used here, complains as it is imported.
        warnings.filterwarnings("ignore", "SOCKS support in urllib3")
        for module in _LIBRARIES:
            import_extra(module, "scrape")
    from cca_embed.scrape.client import Client
    from cca_embed.scrape.crawl import Crawl
    from cca_embed.scrape.fetcher import Fetcher
    from cca_embed.scrape.output_file import OutputFile
    from cca_embed.scrape.selection import Selection
    from cca_embed.scrape.urls import typed_address

    if limit is not None:
        check_integer("limit", limit, 1)
    check_integer("retries", retries, 0)
    check_number("delay", delay, 0, _DAY)
    check_number("timeout", timeout, 0.001, _DAY)
    start = typed_address(url)
    hosts = map(typed_address, [allow_hosts] if isinstance(allow_hosts, str) else allow_hosts)
    selection = Selection(pattern, since, until)
    client = Client(delay=delay, timeout=timeout, retries=retries)
    fetcher = Fetcher(client, [start, *hosts])
    with (
        closing(client),
        closing(OutputFile(output, force)) as file,
        progress("Scraping", limit) as advance,
    ):
        crawl = Crawl(start, fetcher, file, selection, limit, advance)
        try:
            crawl.run()
        except KeyboardInterrupt:
            crawl.report.stopped = "interrupted; run again to resume"
            log.info("%s", crawl.report)
            raise
    return crawl.report
