"""Telling office documents from other zip archives, and the limit on what is parsed whole."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cca_embed.runtime.errors import InputError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element
    from zipfile import ZipFile

MAX_DOCUMENT_BYTES = 256_000_000
MAX_TREE_BYTES = 64_000_000
"""The limit on markup that becomes a tree, which takes ten times as much memory."""

_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."
_BY_MEDIA_TYPE = {
    _OPEN_DOCUMENT + b"text": "odt",
    _OPEN_DOCUMENT + b"text-template": "odt",
    _OPEN_DOCUMENT + b"spreadsheet": "spreadsheet",
    b"application/epub+zip": "epub",
}


def office_kind(archive: "ZipFile") -> str | None:
    """Return docx, odt, spreadsheet, epub or other, or None for an ordinary archive."""
    names = archive.NameToInfo
    if "[Content_Types].xml" in names:
        folders = {name.partition("/")[0] for name in names}
        return "docx" if "word" in folders else "spreadsheet" if "xl" in folders else "other"
    if "mimetype" not in names:
        return None
    with archive.open("mimetype") as member:
        media_type = member.read(100).strip()
    return _BY_MEDIA_TYPE.get(media_type, "other" if _OPEN_DOCUMENT in media_type else None)


def check_document_size(size: int, name: str, limit: int = MAX_DOCUMENT_BYTES) -> None:
    """Refuse a document that is too large to parse whole."""
    if size > limit:
        raise InputError(
            f"{name} holds more than {limit // 10**6} MB, which is the limit for such a "
            "document. Divide it, or save it as plain text or CSV."
        )


def join_document(pieces: Iterable[str], name: str, limit: int = MAX_DOCUMENT_BYTES) -> str:
    """Join the pieces of a document that is parsed whole, and stop as soon as it is too large."""
    kept, size = [], 0
    for piece in pieces:
        check_document_size(size := size + len(piece), name, limit)
        kept.append(piece)
    return "".join(kept)


def read_xml_member(archive: "ZipFile", path: str, name: str) -> "Element":
    """Parse an XML file inside an office document. Its names lose their namespaces."""
    from xml.etree.ElementTree import fromstring

    check_document_size(archive.getinfo(path).file_size, name, MAX_TREE_BYTES)
    root = fromstring(archive.read(path))
    for element in root.iter():
        element.tag = local_name(element.tag)
        element.attrib = {local_name(key): value for key, value in element.items()}
    return root


def local_name(name: str) -> str:
    """Strip the namespace from the name of an XML element or attribute."""
    return name.rpartition("}")[2]
