"""What may be fetched: pages of the starting site that its robots.txt allows (RFC 9309)."""

import time
from collections.abc import Callable, Iterable
from urllib.parse import urljoin

from cca_embed.runtime.errors import log
from cca_embed.scrape.client import Client, Response, StatusError
from cca_embed.scrape.outcomes import FORBIDDEN, OFF_SITE, PageError, Skip
from cca_embed.scrape.robots import Robots
from cca_embed.scrape.urls import resolve, site_of, without_tracking

MAX_PAGE_BYTES = 10 * 2**20
MAX_LISTING_BYTES = 50 * 2**20  # the most that the sitemap protocol allows
MAX_ROBOTS_BYTES = 2**20  # RFC 9309 asks for at least 500 KiB
MAX_REDIRECTS = 10
MAX_CRAWL_DELAY = 3600.0
ROBOTS_LIFETIME = 24 * 3600.0


class Fetcher:
    """Checks every request, each step of a redirect included, before it is sent."""

    def __init__(self, client: Client, addresses: Iterable[str]) -> None:
        self._client, self.timeout = client, client.timeout
        self._sites = {site_of(url) for url in addresses}
        self._robots: dict[str, tuple[float, Robots | PageError]] = {}
        self.sitemaps: list[str] = []  # those that robots.txt names

    def on_site(self, url: str) -> bool:
        """Tell whether the address belongs to the crawl's site."""
        return site_of(url) in self._sites

    def fetch(
        self, url: str, *, listing: bool = False, on_redirect: Callable[[str], None] | None = None
    ) -> Response:
        """Download a page or raise PageError. ``on_redirect`` may refuse a target by raising."""

        def check(step: str) -> None:
            if on_redirect and step != url:
                on_redirect(step)
            if not self._rules(step).allows(step):
                raise Skip(FORBIDDEN)

        plain = without_tracking(url)
        if plain != url and self.on_site(url) and not self._rules(url).allows(url):
            url = plain  # many a site bars the very parameters that its own feed adds
        limit = MAX_LISTING_BYTES if listing else MAX_PAGE_BYTES
        response = self._follow(url, limit, check, html_only=not listing)
        check_size(response, limit)
        return response

    def _follow(
        self, url: str, limit: int, check: Callable[[str], None], *, html_only: bool = False
    ) -> Response:
        for step in range(MAX_REDIRECTS + 1):
            if not self.on_site(url):
                raise Skip("redirects to another site" if step else OFF_SITE, target=url)
            check(url)
            response = self._client.get(url, limit, html_only=html_only)
            if response.location is None:
                return response
            target = resolve(response.location, url)
            if target is None:
                raise Skip("redirects to an address that is not http or https")
            url = target
        raise PageError("too many redirects")

    def _rules(self, url: str) -> Robots:
        address = urljoin(url, "/robots.txt")  # each scheme, host and port has its own
        expiry, rules = self._robots.get(address, (0.0, None))
        if rules is None or time.monotonic() >= expiry:
            try:
                rules = self._read_robots(address)
            except PageError as error:
                if not isinstance(rules, Robots):  # yesterday's copy serves while it is away
                    rules = error
            self._robots[address] = (time.monotonic() + ROBOTS_LIFETIME, rules)
        if isinstance(rules, PageError):
            reason = f"robots.txt cannot be read ({rules.reason}), which forbids crawling"
            raise PageError(reason, target=rules.target)
        if rules.delay > MAX_CRAWL_DELAY:
            raise Skip("robots.txt asks for more than an hour between pages")
        if rules.delay > self._client.delay:
            self._client.delay = rules.delay
            log.info("Waiting %g seconds between pages, as robots.txt asks.", rules.delay)
        return rules

    def _read_robots(self, address: str) -> Robots:
        try:
            body = self._follow(address, MAX_ROBOTS_BYTES, lambda step: None).body
        except StatusError as error:
            if error.code == 429 or not 400 <= error.code < 500:
                raise
            body = b""  # there is no file, so there are no rules
        if len(body) > MAX_ROBOTS_BYTES:
            body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]  # half a rule misleads
        rules = Robots(Response(address, body).text)
        self.sitemaps += filter(None, (resolve(link, address) for link in rules.sitemaps))
        return rules


def check_size(response: Response, limit: int = MAX_PAGE_BYTES) -> None:
    """Refuse a body that passed its limit."""
    if len(response.body) > limit:
        raise Skip(f"larger than {limit // 2**20} MiB")
