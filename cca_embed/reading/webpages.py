"""Web pages and e-books, which lexbor parses as a browser does."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING
from urllib.parse import unquote

from cca_embed.reading.chunks import encode_document
from cca_embed.reading.decoding import decode
from cca_embed.reading.document import Document
from cca_embed.reading.fields import Request
from cca_embed.reading.office import MAX_TREE_BYTES, join_document, read_xml_member
from cca_embed.reading.streams import open_member, reading_errors

if TYPE_CHECKING:
    from zipfile import ZipFile

BLOCKS = (
    "address, article, aside, blockquote, button, caption, center, dd, details, div, dl, dt, "
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, "
    "main, ol, option, p, pre, section, summary, table, td, textarea, th, tr, ul"
)

_UNSEEN = "head, iframe, nav, noframes, noscript, rp, rt, script, style, svg, template, title"
_START = re.compile(
    r"\s*(?:<\?[^>]*>\s*|<!--(?s:.*?)-->\s*){0,9}+<(?:!doctype html|html[\s>]|head>|body[\s>])",
    re.IGNORECASE,
)
# XHTML may close these in their opening tag, where HTML would let them swallow the page.
_SELF_CLOSED = re.compile(rf"<({_UNSEEN.replace(', ', '|')}|pre|textarea)(\s[^<>]*)?/>")
_LINE_END = "\u2028"  # stands for the page's line ends while the source's are removed
_CONTAINER = "META-INF/container.xml"


def is_html(head: str) -> bool:
    """Tell whether the text starts as a web page does."""
    return bool(_START.match(head))


def read_html(head: str, rest: Iterator[str], request: Request) -> Iterator[Document]:
    """Yield the page as one document, with a line for each paragraph and its title as a field."""
    from selectolax.lexbor import LexborHTMLParser

    source = join_document(chain([head], rest), request.name, MAX_TREE_BYTES)
    page = LexborHTMLParser(_SELF_CLOSED.sub("", source))
    titles = [" ".join(node.text().split()) for node in page.css("head > title")]
    for node in reversed(page.css(f"{_UNSEEN}, body [hidden]")):
        node.decompose()
    for node in page.css(BLOCKS):
        node.insert_before(2 * _LINE_END)
        node.insert_after(2 * _LINE_END)
    for node in page.css("br"):
        node.insert_after(_LINE_END)
    for node in reversed(page.css("pre")):
        node.replace_with(node.text().replace("\n", _LINE_END))
    text = page.body.text().replace("\n", " ").replace(_LINE_END, "\n") if page.body else ""
    yield Document(encode_document(text, request.name), {"title": titles[0]} if any(titles) else {})


def read_epub(archive: "ZipFile", request: Request) -> Iterator[Document]:
    """Yield a document for each chapter, in reading order."""
    with reading_errors(request.name, "EPUB"):
        chapters = [archive.getinfo(path) for path in _spine(archive, request.name)]
    for chapter in chapters:
        name = f"{request.name}/{chapter.filename}"
        chunks = decode(open_member(archive, chapter, name).blocks(), name, None, request.notes)
        yield from read_html("", map(bytes.decode, chunks), request._replace(name=name))


def _spine(archive: "ZipFile", name: str) -> list[str]:
    """List the chapters that the book's package file names. Without one, list every page."""
    if _CONTAINER not in archive.NameToInfo:
        return sorted(path for path in archive.namelist() if path.endswith(("html", "htm", "xml")))
    path = next(read_xml_member(archive, _CONTAINER, name).iter("rootfile")).attrib["full-path"]
    package, folder = read_xml_member(archive, path, name), posixpath.dirname(path)
    files = {item.get("id"): unquote(item.attrib["href"]) for item in package.iter("item")}
    order = dict.fromkeys(files[chapter.get("idref")] for chapter in package.iter("itemref"))
    return [posixpath.normpath(posixpath.join(folder, file)) for file in order]
