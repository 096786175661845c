"""Pages that lead to articles, and the readers of two kinds of them: sitemaps and feeds."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import NamedTuple

import feedparser
from lxml import etree

from cca_embed.scrape.urls import resolve

_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([A-Za-z][\w.-]*)", re.DOTALL)
_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.DOTALL
)
# Unix, SQL Server and Excel show these for a date that was never set.
_UNSET = (date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1), date(1899, 12, 30), date.min)


class Link(NamedTuple):
    """An address, with whatever its listing says about it."""

    url: str
    published: date | None = None
    modified: date | None = None
    label: str = ""


@dataclass
class Listing:
    """A page that leads to articles, and to further listings."""

    articles: list[Link] = field(default_factory=list)
    more: list[Link] = field(default_factory=list)
    paged: bool = True  # `more` continues this list, unlike the parts of a sitemap index
    menus: list[Link] = field(default_factory=list)  # links outside a section's own content
    feeds: list[str] = field(default_factory=list)  # those that the page advertises
    is_article: bool = False  # by its own markup


def read_sitemap(text: str, url: str) -> Listing | None:
    """Return the links of a sitemap, or ``None`` if the text is not one."""
    kind, _ = _root_of(text)
    if kind is None:
        return _plain_sitemap(text)
    if kind not in ("urlset", "sitemapindex"):
        return None
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, remove_comments=True
    )
    root = etree.fromstring(_safe_xml(text), parser)
    if root is None:
        return None
    if kind == "urlset":
        return Listing(articles=list(_locations(root.iterfind("{*}url"), url)), paged=False)
    return Listing(more=list(_locations(root.iterfind("{*}sitemap"), url)), paged=False)


def _plain_sitemap(text: str) -> Listing | None:
    lines = text.split()
    if not lines or not all(line.startswith(("http://", "https://")) for line in lines):
        return None
    return Listing([Link(url) for url in map(resolve, lines) if url], paged=False)


def _locations(elements: Iterable[etree._Element], base: str) -> Iterator[Link]:
    for element in elements:
        location = element.findtext("{*}loc", "").strip()
        if location and (url := resolve(location, base)):
            published = day_of(element.findtext("{*}news/{*}publication_date"))
            yield Link(url, published, day_of(element.findtext("{*}lastmod")))


def is_feed(text: str) -> bool:
    """Tell whether the text is RSS, of any version, or Atom."""
    return _root_of(text)[0] in ("rss", "RDF", "feed")


def read_feed(text: str, url: str) -> Listing:
    """Return the pages of a feed's entries, and the feed's next page."""
    parsed = feedparser.parse(
        BytesIO(_safe_xml(text)),  # it would take a string for an address or a path, and open that
        response_headers={"content-location": url, "content-type": "text/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    later = [link.get("href") for link in parsed.feed.get("links", []) if link.rel == "next"]
    listing = Listing(more=[Link(page) for link in later if link and (page := resolve(link, url))])
    dublin_core = "<dc:date" in text  # a day of publication, which feedparser files under "updated"
    for entry in map(dict, parsed.entries):
        # Where FeedBurner gives the original link, the other is its own redirect.
        address = entry.get("feedburner_origlink") or entry.get("link")
        if address and (page := resolve(address, url)):
            published, updated = day_of(entry.get("published")), day_of(entry.get("updated"))
            listing.articles.append(
                Link(page, published or (dublin_core and updated) or None, updated)
            )
    return listing


def _root_of(text: str) -> tuple[str | None, int]:
    """Return the name of the first element, if there is one, and where it starts."""
    return next(((tag[1], tag.start()) for tag in _FIRST_TAG.finditer(text) if tag[1]), (None, 0))


def _safe_xml(text: str) -> bytes:
    """Return the document from its root on, in UTF-8.

    That drops any DOCTYPE, so no entity is ever defined, expanded or fetched. Other ampersands are
    escaped, which also mends the bare ones that sites leave in addresses.
    """
    source = _AMPERSAND.sub(lambda match: match[1] or "&amp;", text[_root_of(text)[1] :])
    return source.encode("utf-8", "replace")


def day_of(moment: str | None) -> date | None:
    """Return the day in the site's own time zone, which is the one that its pages show."""
    moment, day = (moment or "").strip(), None
    with suppress(ValueError):
        day = date.fromisoformat(moment[:10])
    with suppress(ValueError, OverflowError):
        day = day or parsedate_to_datetime(moment).date()
    return None if day in _UNSET else day
