"""One address at a time: paced, bounded in time and size, and retried a few times."""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property

import httpx
import tenacity
from w3lib.encoding import html_to_unicode

from cca_embed import __version__
from cca_embed.runtime.errors import InputError, log
from cca_embed.scrape.body import read_body
from cca_embed.scrape.outcomes import ComeBackLater, PageError, Skip
from cca_embed.scrape.urls import is_loopback
from cca_embed.scrape.watchdog import Watchdog

PRODUCT = "cca-embed"
USER_AGENT = f"{PRODUCT}/{__version__} (text corpus crawler; obeys robots.txt)"
FIRST_BACKOFF = 0.5
MAX_WAIT = 120.0
_YEAR = 365 * 86_400.0
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_TRANSIENT = {408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524}


class StatusError(PageError):
    """The server's last answer was neither a page nor a redirect."""

    def __init__(self, code: int) -> None:
        super().__init__(f"HTTP {code} {httpx.codes.get_reason_phrase(code)}".strip())
        self.code = code


@dataclass
class Response:
    """A page or, if ``location`` is set, a redirect."""

    url: str
    body: bytes = b""
    content_type: str | None = None
    location: str | None = None

    @cached_property
    def text(self) -> str:
        """The body as a browser decodes it, by the WHATWG's HTML and Encoding standards."""
        return html_to_unicode(self.content_type, self.body, url=self.url)[1]


class Client:
    """Sends requests one after another, with at least ``delay`` seconds of quiet between them."""

    def __init__(self, *, delay: float, timeout: float, retries: int) -> None:
        self.delay, self.timeout, self._retries = delay, timeout, retries
        self._sessions: dict[bool, httpx.Client] = {}
        self._watchdog = Watchdog()
        self._last_answer = -float("inf")
        self._extra_wait = 0.0

    def close(self) -> None:
        """Close the open connections."""
        for session in self._sessions.values():
            session.close()

    def get(self, url: str, limit: int, *, html_only: bool = False) -> Response:
        """Fetch at most ``limit + 1`` bytes, without following a redirect, or raise PageError."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_transient),
            stop=tenacity.stop_after_attempt(self._retries + 1),
            wait=tenacity.wait_exponential(max(self.delay, FIRST_BACKOFF), MAX_WAIT),
            sleep=self._wait_at_least,
            reraise=True,
        )
        try:
            return retrying(self._paced_request, url, limit, html_only)
        except httpx.HTTPError as error:
            raise PageError(_describe(error)) from error
        except httpx.InvalidURL as error:  # httpx parses Location even when it does not follow
            raise Skip("redirects to an address that is not http or https") from error

    def _wait_at_least(self, seconds: float) -> None:
        self._extra_wait = max(self._extra_wait, seconds)

    def _paced_request(self, url: str, limit: int, html_only: bool) -> Response:
        pause = self._last_answer + max(self.delay, self._extra_wait) - time.monotonic()
        time.sleep(max(0.0, pause))
        self._extra_wait = 0.0
        try:
            with self._watchdog.limit(self.timeout):
                return self._request(url, limit, html_only)
        finally:
            self._last_answer = time.monotonic()

    def _request(self, url: str, limit: int, html_only: bool) -> Response:
        extensions = {"trace": self._watchdog.trace}
        with self._session(url).stream("GET", url, extensions=extensions) as answer:
            if not answer.is_success:
                self._obey_retry_after(retry_after(answer.headers))
                if answer.has_redirect_location:
                    return Response(url, location=answer.headers["Location"])
                raise StatusError(answer.status_code)
            content_type = answer.headers.get("Content-Type", "text/html")
            if html_only and "html" not in content_type.lower():
                raise Skip("not an HTML page")
            body = read_body(answer.iter_raw(), answer.headers.get("Content-Encoding", ""), limit)
            return Response(url, body, content_type)

    def _obey_retry_after(self, wait: float) -> None:
        if wait > MAX_WAIT:
            pause = timedelta(seconds=round(min(wait, _YEAR)))
            then = (datetime.now(UTC) + pause).astimezone()
            raise ComeBackLater(
                f"the server asks for a wait of {pause.total_seconds():,.0f} seconds; "
                f"come back after {then:%Y-%m-%d %H:%M:%S %Z}"
            )
        if wait >= 5:
            log.info("Waiting %.0f seconds, as the server asks.", wait)
        self._wait_at_least(wait)

    def _session(self, url: str) -> httpx.Client:
        direct = is_loopback(url)
        if direct not in self._sessions:
            try:
                self._sessions[direct] = httpx.Client(
                    headers=_HEADERS,
                    timeout=self.timeout,
                    # Given a transport, httpx ignores the proxies that the environment names.
                    transport=httpx.HTTPTransport() if direct else None,
                )
            except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
                raise InputError(
                    f"Cannot set up a connection: {error} Check the variables HTTP_PROXY, "
                    "HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE."
                ) from error
        return self._sessions[direct]


def _is_transient(error: BaseException) -> bool:
    return (
        error.code in _TRANSIENT
        if isinstance(error, StatusError)
        else isinstance(error, httpx.HTTPError)
    )


def retry_after(headers: httpx.Headers) -> float:
    """Seconds that ``Retry-After`` asks for. A date is read against the server's own clock."""
    value = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    now = _http_date(headers.get("Date", "")) or datetime.now(UTC)
    return max(0.0, ((_http_date(value) or now) - now).total_seconds())


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _describe(error: httpx.HTTPError) -> str:
    if isinstance(error, httpx.TimeoutException):
        return "timed out"
    if isinstance(error, httpx.ProxyError):
        return "refused by the proxy"
    if isinstance(error, httpx.ConnectError):
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return "untrusted TLS certificate"
        return "no TLS connection" if "SSL" in str(error) else "no connection"
    return "broken answer"
