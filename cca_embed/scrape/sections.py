"""Section pages: which links are articles, and which are further pages of the same list."""

import re
from urllib.parse import urlsplit

from lxml import html

from cca_embed.scrape.articles import claims_to_be_article, is_list
from cca_embed.scrape.listings import Link, Listing
from cca_embed.scrape.page import Page, text_of
from cca_embed.scrape.urls import identity, is_home, without_tracking

_PAGE_NUMBER = re.compile(
    r"(?<=[?&])(?:page|paged|pg|pagina|seite|page_?(?:no|num|number)|offset|start)=(\d{1,9})(?=&|$)"
    r"|[/_-](?:page|pagina|seite)[/_-]?(\d{1,9})(?=/?(?:\?|$)|\.\w+$)",
    re.IGNORECASE,
)
# /news/2 and ?p=2 are as often articles, so they count only under a link that reads "2".
_BARE_NUMBER = re.compile(r"(?<=[?&])\w+=(\d{1,9})$|[/_-]p?(\d{1,9})(?=/?$|\.\w+$)")
_NEXT_LABEL = re.compile(
    r"\W*((go to )?(the )?next( page)?|(load|show) more( \w+)?|older"
    r"|(next|older|earlier|previous|more) (posts|entries|articles|stories))\W*|[›»>→]",
    re.IGNORECASE,
)
_NEXT_CLASS = re.compile(r"(^|\s)((pag\w+[-_]+)?next(-page)?|older-posts)(\s|$)")
_NOT_ARTICLE = re.compile(
    r"/(tags?|category|categories|authors?)/[^/]+/?$|/(wp-admin|cdn-cgi)/"
    r"|^/(log-?in|log-?out|sign-?in|sign-?up|register|subscribe|search|wp-login\.php)/?$"
    r"|/(feed|rss)/?$",
    re.IGNORECASE,
)


def read_section(text: str, url: str) -> Listing:
    """Return the articles that a section page lists, and its later pages, nearest first."""
    page = Page(text, url)
    later, pager = _paging(page)
    paging = set(map(identity, pager))

    def links(part: html.HtmlElement) -> list[Link]:
        labels: dict[str, str] = {}
        for anchor in part.iter("a"):
            if (target := page.target(anchor)) and identity(target) not in paging:
                labels[target] = labels.get(target, "") + text_of(anchor)
        return [Link(target, label=label) for target, label in labels.items()]

    alternates = page.related("alternate")
    return Listing(
        articles=[link for link in links(page.content) if not _is_utility(link.url)],
        more=[Link(target) for target in later],
        menus=links(page.tree),
        feeds=[feed for link, feed in alternates if re.search("rss|atom", link.get("type", ""))],
        is_article=claims_to_be_article(page) and not is_list(page),
    )


def page_after(url: str) -> str | None:
    """Return the address that follows a numbered page, for when that page cannot say so itself."""
    match = _PAGE_NUMBER.search(url)
    if not match or match[0].lower().startswith(("offset", "start")):
        return None
    start, end = match.span(1 if match[1] else 2)
    return f"{url[:start]}{int(url[start:end]) + 1}{url[end:]}"


def _is_utility(url: str) -> bool:
    parts = urlsplit(url)
    if is_home(url):
        return True
    return bool(_NOT_ARTICLE.search(parts.path) or re.search(r"\b(replytocom|share)=", parts.query))


def _paging(page: Page) -> tuple[list[str], set[str]]:
    """Return the later pages in reading order, and every link that belongs to the pager."""
    later = [url for _, url in page.related("next")]
    pager = {url for _, url in page.related("prev")}
    numbered: dict[str, int] = {}
    labelled = []
    for anchor in page.tree.iter("a"):
        if not (url := page.target(anchor)):
            continue
        label = text_of(anchor)
        for pattern in (_PAGE_NUMBER, _BARE_NUMBER) if label.isdecimal() else (_PAGE_NUMBER,):
            (section, here), (stem, number) = _split(page.url, pattern), _split(url, pattern)
            if number is not None and stem == identity(page.url):  # the section's own id is last
                section, here = stem, None
            if stem == section:
                pager.add(url)
                if number is not None and number > (1 if here is None else here):
                    numbered[url] = number
                break
        if (
            _NEXT_LABEL.fullmatch(label)
            or _NEXT_LABEL.fullmatch(anchor.get("aria-label", ""))
            or _NEXT_CLASS.search(
                f"{anchor.get('class', '')} {anchor.getparent().get('class', '')}"
            )
        ):
            labelled.append(url)
    # "More stories" may lead to another section and an arrow to an article: trust them last.
    if not (later or numbered) and len(set(labelled)) <= 2:
        later = labelled
    later += sorted(numbered, key=numbered.__getitem__)
    return list(dict.fromkeys(later)), pager | set(later)


def _split(url: str, pattern: re.Pattern[str]) -> tuple[str, int | None]:
    """Return the identity of an address without its page number, and that number."""
    url = without_tracking(url)
    match = pattern.search(url)
    if not match:
        return identity(url), None
    return identity(url[: match.start()] + url[match.end() :]), int(match[1] or match[2])
