"""Word and OpenDocument texts: one document, with a line for each paragraph."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cca_embed.reading.chunks import encode_document
from cca_embed.reading.document import Document
from cca_embed.reading.fields import Request
from cca_embed.reading.office import read_xml_member
from cca_embed.reading.streams import reading_errors

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element
    from zipfile import ZipFile

_WORD_BODY = re.compile(r"word/document\d*\.xml")
_WORD_GAPS = {"p": "\n\n", "tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_WORD_UNSEEN = {"Fallback", "moveFrom", "del", "rt", "pPr"}  # copies, deletions and readings
_WORD_FIELDS = {"title": "title", "author": "creator", "date": "created"}
_OPEN_GAPS = {"p": "\n\n", "h": "\n\n", "s": " ", "tab": " ", "line-break": " ", "frame": " "}
_OPEN_UNSEEN = {"annotation", "tracked-changes", "note", "ruby-text", "desc", "binary-data"}


def read_docx(archive: "ZipFile", request: Request) -> Iterator[Document]:
    """Yield the body as it is shown with its tracked changes accepted, tables and boxes included.

    Macro-enabled files, templates and Strict files differ only in their types and namespaces.
    """
    name, fields, hidden = request.name, {}, set[str | None]()
    with reading_errors(name, "Word"):
        if "docProps/core.xml" in archive.NameToInfo:
            about = read_xml_member(archive, "docProps/core.xml", name)
            fields = {
                key: text for key, tag in _WORD_FIELDS.items() if (text := about.findtext(tag))
            }
        if "word/styles.xml" in archive.NameToInfo:
            styles = read_xml_member(archive, "word/styles.xml", name)
            hidden = {style.get("styleId") for style in styles if _is_hidden(style, set())}
        main = min(filter(_WORD_BODY.fullmatch, archive.namelist()), default="word/document.xml")
        body = read_xml_member(archive, main, name)
        text = "".join(_word_text(body, hidden))
    yield Document(encode_document(text, name), fields)


def _is_hidden(element: "Element", hidden_styles: set[str | None]) -> bool:
    """Tell whether a run or a style is formatted as hidden, or a paragraph has a hidden style."""
    if (vanish := element.find("rPr/vanish")) is not None:
        return vanish.get("val") not in ("0", "false", "off")
    styles = [*element.iterfind("rPr/rStyle"), *element.iterfind("pPr/pStyle")]
    return any(style.get("val") in hidden_styles for style in styles)


def _word_text(parent: "Element", hidden_styles: set[str | None]) -> Iterator[str]:
    for element in parent:
        tag = element.tag
        if tag == "t":
            yield element.text or ""
        elif not (
            tag in _WORD_UNSEEN or (tag in ("p", "r") and _is_hidden(element, hidden_styles))
        ):
            yield _WORD_GAPS.get(tag, "")
            yield from _word_text(element, hidden_styles)
            yield "\n\n" if tag == "p" else ""  # a text box's paragraphs lie inside another


def read_odt(archive: "ZipFile", request: Request) -> Iterator[Document]:
    """Yield the body, without comments, notes, deleted text and the descriptions of pictures."""
    with reading_errors(request.name, "OpenDocument"):
        text = "".join(_open_text(read_xml_member(archive, "content.xml", request.name)[-1]))
    yield Document(encode_document(text, request.name), {})


def _open_text(parent: "Element") -> Iterator[str]:
    yield parent.text or ""
    for element in parent:
        if element.tag not in _OPEN_UNSEEN and (parent.tag, element.tag) != ("frame", "title"):
            yield (gap := _OPEN_GAPS.get(element.tag, ""))
            yield from _open_text(element)
            yield gap
        yield element.tail or ""
