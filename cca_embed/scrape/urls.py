"""Addresses: their clean form, their identity, and the site that they belong to."""

import ipaddress
import re
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

import httpx

from cca_embed.runtime.errors import InputError

MAX_URL_LENGTH = 4096
# Whole names only: pk_campaign is Matomo's, and pk_id is some site's primary key.
_TRACKING = re.compile(
    r"utm_\w+|(mtm|pk|ns|at|itm)_(campaign|source|medium|content|term|keyword|kwd|mchannel)"
    r"|ns_(linkname|fee)|at_custom\d|mc_[ce]id|(fb|g|d)clid|msclkid|yclid|igshid|[gw]braid"
    r"|_ga|_gl|_hs(enc|mi)|cmpid|ocid|xtor|phpsessid",
    re.IGNORECASE,
)
_HOST = re.compile(rb"[\w.:-]+")


def resolve(link: str, base: str = "") -> str | None:
    """The absolute, ASCII form of a link, less its fragment and password.

    Anything but a well-formed http or https address gives ``None``.
    """
    try:
        url = httpx.URL(urljoin(base, re.sub(r"[\t\r\n]", "", link).strip()))
        if url.scheme not in ("http", "https") or not _HOST.fullmatch(url.raw_host):
            return None
        if not url.host or not 0 < (url.port or 80) < 2**16:
            return None
    except (ValueError, httpx.InvalidURL):
        return None
    netloc = url.netloc.decode().removesuffix(":80" if url.scheme == "http" else ":443")
    clean = f"{url.scheme}://{netloc}{url.raw_path.decode()}"
    return clean if len(clean) <= MAX_URL_LENGTH else None


def typed_address(text: str) -> str:
    """Return the address that a user typed, with https assumed where it names no scheme."""
    text = str(text).strip()
    has_scheme = re.match(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", text, re.IGNORECASE)
    full = text if has_scheme else f"https://{text}"
    url = None if text.startswith(".") else resolve(full)
    if url is None:
        raise InputError(
            f"{text!r} is not an http or https address. Write it like https://example.org/news/."
        )
    if "@" in urlsplit(full).netloc:
        raise InputError("The scraper does not log in. Remove the user name from the address.")
    return url


def site_of(url: str) -> str:
    """The host and any unusual port. http and https, with or without ``www.``, are one site."""
    return urlsplit(url).netloc.removeprefix("www.")


def without_tracking(url: str) -> str:
    """Return the address less the parameters that only say where a visitor came from."""
    page, _, query = url.partition("?")
    query = "&".join(p for p in query.split("&") if p and not _TRACKING.fullmatch(p.split("=")[0]))
    return f"{page}?{query}" if query else page


def is_home(url: str) -> bool:
    """Tell whether the address is its site's front page."""
    return identity(url) == site_of(url)


def identity(url: str) -> str:
    """Return a key that the usual spellings of one resolved address share."""
    parts = urlsplit(without_tracking(url))
    path = re.sub(r"/(index\.(html?|php))?$", "", unquote(parts.path, "latin-1"))
    query = sorted(parse_qsl(parts.query, keep_blank_values=True, encoding="latin-1"))
    return f"{site_of(url)}{path}{query or ''}"


def is_loopback(url: str) -> bool:
    """Tell whether the address names this machine."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
