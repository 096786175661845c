"""WikiExtractor's files: articles between ``<doc>`` lines, which are not valid XML."""

import re
from collections.abc import Iterator
from itertools import chain

from cca_embed.reading.chunks import encode_document, split_lines
from cca_embed.reading.document import Document
from cca_embed.reading.fields import Request
from cca_embed.reading.office import check_document_size

_OPENING = re.compile(r'\s*<doc( \w+="[^\r\n]*")>[ \t]*[\r\n]')
_ATTRIBUTE = re.compile(r' (\w+)="(.*?)"(?= \w+="|$)')


def is_wikiextractor(head: str) -> bool:
    """Tell whether the text starts with a ``<doc>`` line."""
    return bool(_OPENING.match(head))


def read_articles(head: str, rest: Iterator[str], request: Request) -> Iterator[Document]:
    """Yield a document for each article. Its title, which its first line repeats, is a field."""
    import html

    about, lines, size = dict[str, str](), list[str](), 0
    for line in chain(split_lines(chain([head], rest)), ["</doc>"]):
        opening = _OPENING.match(line) if line.startswith("<doc ") else None
        if not (opening or line.startswith("</doc>")):
            if line.strip():
                lines.append(html.unescape(line.strip()))
                check_document_size(size := size + len(line), request.name)
            continue
        if about or lines:
            text = "\n\n".join(lines[lines[:1] == [about.get("title")] :])
            yield Document(encode_document(text, request.name), about)
        attributes = _ATTRIBUTE.findall(opening[1]) if opening else []
        about, lines, size = {key: html.unescape(value) for key, value in attributes}, [], 0
