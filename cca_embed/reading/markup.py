"""XML and TEI. The file streams through the parser, and only the open record is kept."""

import html
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING

from cca_embed.reading.chunks import encode_document
from cca_embed.reading.document import Document
from cca_embed.reading.fields import DEFAULT_FIELD, Request, no_such_field
from cca_embed.reading.office import check_document_size, local_name
from cca_embed.reading.webpages import BLOCKS
from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_DEPTH = 256
MAX_FIELDS = 200

_WAITING_TEXTS, _WAITING_BYTES = 1000, 2**24
_START = re.compile(r"\s*<(?:\?xml\s|(?:mediawiki|TEI(?:\.2)?|teiCorpus)[\s>])")
_HAS_TEXT = re.compile(r"<(?:[\w.-]+:)?(?:text|teiHeader|mediawiki)[\s>]", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_HTML_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)\w+;")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.replace(",", "").split())


_BLOCKS = _names(
    f"{BLOCKS} ab cell closer head item lg list opener para row sp speaker stage trailer"
)
_LINES = _names("br l s")
_APART = _names("fn footnote lb note w")  # These stand within a line, but never within a word.
_INLINE = _names(
    "a b em i span strong sub sup abbr add c choice corr date emph expan foreign forename hi lb "
    "name orgname pb pc persname placename q quote ref reg rs ruby rb said seg supplied surname "
    "term w"
)
_UNREAD = _names("del facsimile fw rp rt script style teiheader")
_ALTERNATIVES = _names("abbr orig sic")  # TEI's <choice> holds one beside the editor's reading.
_NO_BREAK = "\0"  # marks TEI's line end inside a word; XML cannot hold this character
_WORK_DATES = (  # The header's publicationStmt dates the digital edition, and not the work.
    "profileDesc/creation//date",
    "profileDesc/correspDesc/correspAction[@type='sent']/date",
    "fileDesc/sourceDesc//*[@type='firstEdition']//date",
    "fileDesc/sourceDesc//*[@type='originalSource']//date",
    "fileDesc/sourceDesc//*[@type='printSource']//date",
    "fileDesc/sourceDesc//date",
    "profileDesc/settingDesc//date",
)


def is_xml(head: str) -> bool:
    """Tell whether the text starts as XML does."""
    return bool(_START.match(head))


def read_xml(head: str, rest: Iterator[str], request: Request) -> Iterator[Document]:
    """Yield a document for each element or attribute that the text field names, or one in all.

    A field is named by its path, so that its values come from one place. Paths start at the
    text's parent, as in ``year`` or ``author.name``, or else at a further ancestor, which they
    then name, as in ``Article.Journal.Title``.
    """
    from xml.etree.ElementTree import ParseError, XMLParser

    name, notes = request.name, request.notes
    wanted = request.text_fields or ((DEFAULT_FIELD,) if _HAS_TEXT.search(head) else ())
    if "<mediawiki" in head[:1000]:
        notes.warn("wiki", f"{name} holds wiki markup, which counts as words. Run WikiExtractor.")
    elif not request.text_field and "<teiHeader" not in head:
        scope = "the <text> elements" if wanted else "every element"
        notes.note("xml", f"Read {scope} of {name}. To choose, name one with `text_field`.")
    records = _Records(name, wanted)
    parser = XMLParser(target=records)
    try:
        for chunk in chain([head.lstrip()], rest):
            # Older XML takes HTML's entities from a file of definitions, which is never fetched.
            parser.feed(unescape(chunk, _HTML_ENTITY))
            yield from records.take(_WAITING_TEXTS)
        if head.strip():
            parser.close()
    except ParseError as error:
        raise InputError(f"{name} is not valid XML: {error}. Mend it there.") from None
    if wanted and not records.found:
        raise no_such_field(name, records.seen, wanted[0])
    yield from records.take(0)


def unescape(text: str, entities: re.Pattern[str] = _ENTITY) -> str:
    """Replace HTML's entities. Unlike ``html.unescape``, this leaves ``&copy=1`` as it is."""
    return entities.sub(lambda entity: html.unescape(entity[0]), text)


def _prose(element: "Element") -> str:
    """Return an element's text, with a line for each paragraph."""
    # In a record's own text, as in a table's cell, the line ends are the writer's.
    text = "".join(_pieces(element, False)) if len(element) else element.text or ""
    if _NO_BREAK in text:
        text = "".join(piece.strip(" ") for piece in text.split(_NO_BREAK))
    return unescape(text)  # The parser leaves the entities inside CDATA.


def _pieces(parent: "Element", verbatim: bool) -> Iterator[str]:
    """Yield the text in an element. An unknown child is a paragraph, unless prose precedes it."""
    text, in_prose, choice = parent.text or "", False, parent.tag == "choice"
    for element in parent:
        yield text if verbatim else text.replace("\n", " ")
        tag, in_prose = element.tag.lower(), in_prose or bool(text.strip())
        text = element.tail or ""
        if tag in _UNREAD or (choice and tag in _ALTERNATIVES):
            continue
        if element.get("break") == "no":
            before, after = _NO_BREAK, ""
        elif tag in _LINES:
            before, after = "", "\n"
        elif tag in _BLOCKS or not (tag in _INLINE or in_prose):
            before = after = "\n\n"
        else:
            after = " " if tag in _APART else ""
            before = after if in_prose else " "
        yield before
        yield from _pieces(element, verbatim or tag == "pre")
        yield after
    yield text if verbatim else text.replace("\n", " ")


def _values(element: "Element", path: str) -> dict[str, str]:
    """Return the values in an element by their paths. Of children named alike, the first counts."""
    values, seen = {f"{path}.{key}": value for key, value in element.items()}, set()
    if (element.text or "").strip() or all(child.tag.lower() in _INLINE for child in element):
        values[path] = _value(element)
    for child in element:
        if child.tag not in seen and len(values) < MAX_FIELDS:
            seen.add(child.tag)
            values |= _values(child, f"{path}.{child.tag}")
    return values


def _value(element: "Element") -> str:
    return element.get("when") or " ".join(_prose(element).split())  # TEI's dates have `when`


def _tei_fields(header: "Element") -> dict[str, str]:
    """Return the title, author and date of the work that a TEI header describes."""
    digital = {*header.iterfind(".//*[@type='digitalSource']//date")}
    dates = (date for path in _WORK_DATES for date in header.iterfind(path) if date not in digital)
    spelled = (_value(date) or date.get("from") or date.get("notBefore") for date in dates)
    fields = {"date": next(filter(None, spelled), "")}
    for tag in ("title", "author"):
        element = header.find(f"fileDesc/titleStmt/{tag}")
        fields[tag] = "" if element is None else _value(element)
    return fields


class _Records:
    """The parser's target. It takes each text out of the tree, and keeps only what describes one.

    A text waits in a queue, together with its ancestors, since some of its fields may follow it.
    """

    def __init__(self, name: str, wanted: tuple[str, ...]) -> None:
        from xml.etree.ElementTree import TreeBuilder

        self._name, self._wanted = name, tuple(f".{path.lower()}" for path in wanted)
        self._builder, self._open, self._paths = TreeBuilder(), list["Element"](), [""]
        self._holders = 0  # This many of the open elements hold a text.
        self._text_depth = self._size = self._waiting_size = 0
        self._waiting = deque[tuple[str, list["Element"]]]()
        self._shared_names = set[str]()
        self.seen: dict[str, None] = {}
        self.found = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, attributes = local_name(tag), {local_name(k): v for k, v in attributes.items()}
        self._open.append(element := self._builder.start(tag, attributes))
        if len(self._open) > MAX_DEPTH:
            raise InputError(
                f"{self._name} nests elements more than {MAX_DEPTH} deep, which is the limit."
            )
        if self._text_depth:
            return
        self._paths.append(path := f"{self._paths[-1]}.{tag.lower()}")
        if not self.found and len(self.seen) < MAX_FIELDS:
            self.seen |= dict.fromkeys([tag, *attributes])
        if not self._wanted or (path.endswith(self._wanted) and ".teiheader." not in path):
            self._text_depth, self._size = len(self._open), 0
            return
        for key in [key for key in attributes if f"{path}.{key.lower()}".endswith(self._wanted)]:
            self._queue(element.attrib.pop(key), element.makeelement(key, {}))

    def data(self, text: str) -> None:
        self._builder.data(text)
        if self._text_depth:
            self._size += len(text)
            check_document_size(self._size, self._name)

    def end(self, _: str) -> None:
        element, depth = self._open.pop(), len(self._open)
        self._builder.end(element.tag)
        if 0 < self._text_depth <= depth:
            return
        self._paths.pop()
        taken = self._text_depth or self._holders > depth
        if self._text_depth:
            self._queue(_prose(element), element.makeelement(element.tag, element.attrib))
        self._text_depth, self._holders = 0, min(self._holders, depth)
        if self._open and (taken or len(self._open[-1]) > MAX_FIELDS):
            del self._open[-1][-1]

    def take(self, keep: int) -> Iterator[Document]:
        """Yield the oldest texts, until at most ``keep`` of them wait."""
        waiting, described = self._waiting, cache(_described)
        while len(waiting) > (min(keep, 1) if self._waiting_size > _WAITING_BYTES else keep):
            text, path = waiting.popleft()
            self._waiting_size -= len(text)
            fields: dict[str, str] = {}
            for outer, inner in pairwise(path):
                fields |= described(outer, inner.tag, inner is path[-1])
            self._shared_names |= fields.keys() & path[-1].attrib.keys()
            for key, value in path[-1].items():
                fields[f"{path[-1].tag}.{key}" if key in self._shared_names else key] = value
            yield Document(encode_document(text, self._name), fields)

    def _queue(self, text: str, element: "Element") -> None:
        self._waiting.append((text, [*self._open, element]))
        self._waiting_size += len(text)
        self._holders, self.found = len(self._open), True


def _described(ancestor: "Element", record: str, is_parent: bool) -> dict[str, str]:
    """Return the fields that an ancestor gives to a text within its child named ``record``."""
    prefix, counts = "" if is_parent else f"{ancestor.tag}.", Counter(c.tag for c in ancestor)
    fields = {prefix + key: value for key, value in ancestor.items()}
    for child in ancestor:
        # Where a name is repeated beside the texts, it is unclear which value belongs to which.
        if child.tag != record and counts[child.tag] == 1:
            fields |= _values(child, prefix + child.tag)
    header = ancestor.find("teiHeader")
    return fields if header is None else fields | _tei_fields(header)
