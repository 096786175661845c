"""An HTML page, and which part of it is its own content."""

import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property

from lxml import etree, html

from cca_embed.scrape.outcomes import PageError, Skip
from cca_embed.scrape.urls import identity, resolve

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = {"script", "style", "template", "svg", "select", "button", "dialog"}
_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog"}
_COMMENTS = re.compile(r"comments(-area|-section)?|comment-?(list|respond)|disqus_thread")
_BOILERPLATE = re.compile(
    r"((site|main|top|global)[-_]?)?(nav|navbar|navigation|menu|sidebar|footer)|site-header"
    r"|breadcrumbs?|cookie-(banner|notice|consent)|related-(posts|articles|stories)"
)
# An unclosed <nav> swallows the rest of the page, and a layout's wrapper may be called "sidebar".
_HOLDS_THE_PAGE = ".//main or .//article//h1 or (.//h1 and count(.//p) > 0.8 * count(//p))"
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_EARLY_END = re.compile(r"</(body|html)\s*>", re.IGNORECASE)  # browsers read on; libxml2 does not


class Page:
    """A parsed page: ``tree`` is all of it but the readers' comments."""

    def __init__(self, text: str, url: str) -> None:
        if "\0" in text[:1024] or "<" not in text[:1024].lstrip() + text.lstrip()[:1]:
            raise Skip("not an HTML page")
        self.tree = _parse(_CONTROL.sub(" ", _EARLY_END.sub("", text)))
        self.url = url
        self._base = resolve(self.tree.xpath("string(//base/@href)"), url) or url
        for element in self.tree.xpath("//body//*[@class or @id]"):
            if _is_named(element, _COMMENTS) and not element.xpath(".//h1 | .//main"):
                element.drop_tree()

    @cached_property
    def content(self) -> html.HtmlElement:
        """A copy without menus, sidebars, and the site's header and footer."""
        content = deepcopy(self.tree)
        for element in content.xpath("//head/script | //head/style | //body//*"):
            if _is_boilerplate(element):
                element.drop_tree()
        return content

    def target(self, element: html.HtmlElement) -> str | None:
        """Return where a link leads, unless that is this page or no web page."""
        url = resolve(element.get("href", ""), self._base)
        if not url or element.get("href", "#").startswith("#"):
            return None
        return url if identity(url) != identity(self.url) else None

    def related(self, relation: str) -> Iterator[tuple[html.HtmlElement, str]]:
        """Yield the links to other pages that have this word in their ``rel``."""
        for element in self.tree.xpath("//link[@rel] | //a[@rel]"):
            if relation in element.get("rel").lower().split() and (url := self.target(element)):
                yield element, url


def _parse(source: str) -> html.HtmlElement:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        tree = html.document_fromstring(source.encode("utf-8", "replace"), parser)
    except etree.LxmlError as error:
        raise Skip("not an HTML page") from error
    if any("Excessive depth" in entry.message for entry in parser.error_log):
        raise PageError("nested too deeply to be read whole")
    return tree


def text_of(element: html.HtmlElement) -> str:
    """Return an element's text, with single spaces."""
    return " ".join(element.text_content().split())


def _is_named(element: html.HtmlElement, names: re.Pattern[str]) -> bool:
    # Whole names only: "content-with-sidebar" wraps the article itself.
    words = f"{element.get('id', '')} {element.get('class', '')}".lower().split()
    return any(map(names.fullmatch, words))


def _is_boilerplate(element: html.HtmlElement) -> bool:
    if element.tag in _UNSEEN:
        return True
    if element.tag == "header":  # the site's, or that of a story or a teaser
        inside = element.xpath("ancestor::article | ancestor::main | ancestor::li")
        boilerplate = not inside and not element.xpath(".//h2//a | .//h3//a")
    else:
        boilerplate = (
            element.tag in ("nav", "aside", "footer")
            or element.get("role") in _ROLES
            or _is_named(element, _BOILERPLATE)
        )
    return boilerplate and not element.xpath(_HOLDS_THE_PAGE)
