"""Telling an article from a list of teasers, and taking its text, date and author."""

import re
from datetime import date
from typing import NamedTuple

import trafilatura
from lxml import etree, html

from cca_embed.scrape.listings import day_of
from cca_embed.scrape.outcomes import Skip
from cca_embed.scrape.page import HEADINGS, Page, text_of
from cca_embed.scrape.urls import is_home

MIN_CHARACTERS = 100
MIN_OWN_SHARE = 0.4
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"\w*(?:Article|BlogPosting)"')
_DATE_SEARCH = {
    "original_date": True,
    "extensive_search": False,  # It would settle for any year, such as a copyright line's.
    "deferred_url_extractor": True,
    "min_date": "1600-01-01",
}


class Article(NamedTuple):
    """One line of the output."""

    url: str
    date: date | None
    text: str
    author: str | None


def read_article(text: str, url: str) -> tuple[Article, list[str]]:
    """Return a page's article, and the other addresses that it calls canonical."""
    page = Page(text, url)
    return extract_article(page), [canonical for _, canonical in page.related("canonical")]


def extract_article(page: Page) -> Article:
    """Return the page's article, a paragraph to a line and without its headline, or raise Skip."""
    if is_list(page) and not claims_to_be_article(page):
        raise Skip("a list of links, not an article")
    about = trafilatura.extract_metadata(page.tree, page.url, date_config=dict(_DATE_SEARCH))
    text = trafilatura.extract(page.content, url=page.url, include_comments=False) or ""
    lines = list(filter(None, map(_tidy, text.splitlines())))
    if lines and lines[0] in (_tidy(text_of(heading)) for heading in page.tree.iter("h1")):
        del lines[0]
    if sum(map(len, lines)) < MIN_CHARACTERS:
        raise Skip("no article text")
    return Article(
        page.url, day_of(about.date), "\n".join(lines), _tidy(about.author or "") or None
    )


def claims_to_be_article(page: Page) -> bool:
    """Whether the markup describes one article. ``og:type`` is no proof: sections use it too."""
    linked_data = " ".join(page.tree.xpath("//script[@type='application/ld+json']/text()"))
    return (
        len(_ARTICLE_TYPE.findall(linked_data)) == 1
        or len(page.tree.xpath("//*[@itemprop='articleBody']")) == 1
        or bool(page.tree.xpath("//meta[@property='article:published_time']"))
    )


def is_list(page: Page) -> bool:
    """Tell whether most of the page's text is links, and teasers under linked headlines."""
    own = total = links = 0
    inside_link = under_headline = False
    for event, element in etree.iterwalk(page.content, ("start", "end")):
        opens = event == "start"
        if element.tag == "a" and page.target(element):
            inside_link = opens
            links += opens
        if opens and element.tag in (*HEADINGS, "li", "article"):
            under_headline = _opens_with_link(page, element)
        elif element.tag in ("li", "article"):
            under_headline = False
        size = len(((element.text if opens else element.tail) or "").strip())
        total += size
        own += 0 if inside_link or under_headline else size
    return links >= 2 and own < MIN_OWN_SHARE * total


def _opens_with_link(page: Page, element: html.HtmlElement) -> bool:
    anchors = element.xpath("ancestor::a | (.//text()[normalize-space()])[1]/ancestor::a")
    # The site's name is a linked heading too.
    return any(url and not is_home(url) for url in map(page.target, anchors))


def _tidy(line: str) -> str:
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", line).split())
