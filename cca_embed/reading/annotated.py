"""Annotated corpora with a token on each line: CoNLL-U, CoNLL-X and the vertical formats.

Both readers give a line for each sentence, and the documents' attributes as fields.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter

from cca_embed.reading.chunks import split_lines
from cca_embed.reading.document import Document
from cca_embed.reading.fields import Request, no_such_field
from cca_embed.reading.markup import unescape
from cca_embed.runtime.errors import InputError

MAX_SENTENCE_LINES = 1_000_000

_CONLL_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_CONLL_START = re.compile(r"(?:#.*\n|\s)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\n(?:\n|[\d.-]+\t)")
_COMMENT = re.compile(r"(?:newdoc\s+|meta::)?([^=]*[^=\s])\s*=\s*(.*)")
_TOKEN_NUMBER = re.compile(r"\d{1,9}(?:\.\d+|-(?P<last>\d{1,9}))?")
_OF_SENTENCE = re.compile(r"sent_id|newpar|text(?:$|[_\[])|translit|global\.")
_TAG = re.compile(r"<(/?)([^\W\d][\w.:-]*)((?:\s[^\t]*?)?)(/?)>")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]+)=(?:"([^"]*)"|'([^']*)')""")
_DECLARED_COLUMNS = re.compile(r"positional-attributes:(.*?)-->")
_SENTENCE_ENDS = {"s": "\n", "sentence": "\n", "p": "\n\n", "paragraph": "\n\n"}
_WORDS = ("text", "word", "form")

_Piece = tuple[int, dict[str, str], str]  # a document's number, its fields and some of its text


def is_conll(head: str) -> bool:
    """Tell whether the text starts with a sentence in ten columns."""
    return "\t" in head and bool(_CONLL_START.match(head.replace("\r\n", "\n")))


def is_vertical(head: str) -> bool:
    """Tell whether the text has lines of tags around rows of a word and its labels."""
    if not head.startswith("<"):
        return False
    rows = _token_rows(head)
    tabbed = sum(len(row) > 1 and row[0] != "" and " " not in row[0] for row in rows)
    return bool(_DECLARED_COLUMNS.search(head)) or tabbed > 0.8 * len(rows)


def read_conll(head: str, rest: Iterator[str], request: Request) -> Iterator[Document]:
    """Yield a document for each ``# newdoc``, or one for a file that has none."""
    column = _column(_CONLL_COLUMNS, 1, request)
    return _documents(_conll_sentences(split_lines(chain([head], rest)), column, request.name))


def read_vertical(head: str, rest: Iterator[str], request: Request) -> Iterator[Document]:
    """Yield a document for each ``<doc>`` or ``<text>``, or else the first tag with attributes."""
    if declared := _DECLARED_COLUMNS.search(head):
        names = [name.rstrip("/") for name in declared[1].split()]
    else:  # Tools disagree on the order of the columns. The lemma's is the one like the words.
        rows = _token_rows(head.lower())
        width = max(map(len, rows), default=1)
        alike = [sum(row[at][:3] == row[0][:3] for row in rows if row[at:]) for at in range(width)]
        names = ["word", *map(str, range(2, width + 1))]
        if 2 * max(alike[1:], default=0) > len(rows):
            names[alike.index(max(alike[1:]), 1)] = "lemma"
    tags = [tag for line in head.splitlines() if (tag := _TAG.fullmatch(line.strip()))]
    starts = {tag[2] for tag in tags if tag[3].strip()} & {"doc", "text"}
    starts = starts or {next((t[2] for t in tags if t[3] and t[2] not in _SENTENCE_ENDS), "doc")}
    lines, column = split_lines(chain([head], rest)), _column(names, 0, request)
    return _documents(_vertical_sentences(lines, column, starts))


def _token_rows(head: str) -> list[list[str]]:
    return [line.split("\t") for line in head.splitlines()[:500] if line.strip()[:1] not in "<"]


def _column(names: list[str], words: int, request: Request) -> int:
    """Find the column that the text field names or numbers."""
    wanted = (request.text_field or "text").lower()
    if len(request.text_fields) > 1:
        raise InputError(
            f"Only one column of {request.name} can be the text. Give one `text_field`."
        )
    if wanted in _WORDS:
        return words
    if wanted.isdecimal() and 0 < int(wanted) <= len(names):
        return int(wanted) - 1
    if wanted not in names:
        raise no_such_field(request.name, names, request.text_field)
    return names.index(wanted)


def _documents(pieces: Iterable[_Piece]) -> Iterator[Document]:
    """Gather the pieces by document. A document's text streams, however long it is."""
    for _, group in groupby(pieces, itemgetter(0)):
        _, fields, first = next(group)
        texts = chain([first], map(itemgetter(2), group))  # noqa: B031
        yield Document((text.encode() for text in texts if text), fields)


def _conll_sentences(lines: Iterable[str], column: int, name: str) -> Iterator[_Piece]:
    """Yield the sentences. The first of a document waits, as the second may correct its fields."""
    number, fields, first = 0, dict[str, str](), ""
    numbered = enumerate((line.strip("\r\n ") for line in lines), 1)
    for _, group in groupby(numbered, lambda row: not row[1]):
        block = list(islice(group, MAX_SENTENCE_LINES))
        if next(group, None) and block[0][1]:  # noqa: B031
            raise InputError(
                f"{name}, line {block[0][0]:,}: a sentence has over {MAX_SENTENCE_LINES:,} lines, "
                "which is the limit. Put an empty line after each sentence."
            )
        comments = [line.lstrip("# ") for _, line in block if line.startswith("#")]
        pairs = filter(None, map(_COMMENT.match, comments))
        about = {pair[1]: pair[2] for pair in pairs if not _OF_SENTENCE.match(pair[1])}
        text = " ".join(_conll_words(block, column, name)) + "\n"
        if any(comment.startswith("newdoc") for comment in comments):
            if first:
                yield number, fields, first
            number, fields, first = number + 1, about, text
        elif block[0][1]:
            # An attribute that differs in the second sentence is not the document's.
            fields = {key: value for key, value in fields.items() if about.get(key, value) == value}
            yield number, fields, first + text
            first = ""
    if first:
        yield number, fields, first


def _conll_words(block: list[tuple[int, str]], column: int, name: str) -> Iterator[str]:
    """Yield a sentence's cells. Row 1-2 spells a contraction, and rows 1 and 2 hold its parts."""
    covered = 0
    for at, line in block:
        if line[:1] in "#":
            continue
        cells = line.split("\t")
        if len(cells) != len(_CONLL_COLUMNS) or not (number := _TOKEN_NUMBER.fullmatch(cells[0])):
            raise InputError(
                f"{name}, line {at:,}: a token needs its number and nine more columns, divided by "
                "tabs. Mend the line."
            )
        if number["last"] and column == _CONLL_COLUMNS.index("form"):
            covered = int(number["last"])
            yield cells[column]
        elif cells[0].isdecimal() and int(cells[0]) > covered and cells[column] != "_":
            yield cells[column]


def _vertical_sentences(lines: Iterable[str], column: int, starts: set[str]) -> Iterator[_Piece]:
    number, words, attributes = 0, list[str](), dict[str, dict[str, str]]()
    fields: dict[str, str] = {}
    for line in chain(lines, ["</s>"]):
        line = line.strip("\r\n ")
        tag = _TAG.fullmatch(line) if line.startswith("<") else None
        if line and not (tag or line.startswith(("<!", "<?"))):
            words += line.split("\t")[column : column + 1]
        ends = not line or (tag and (tag[2] in starts or tag[2] in _SENTENCE_ENDS))
        if ends or len(words) >= 10_000:
            end = _SENTENCE_ENDS.get(tag[2] if tag else "s", "\n") if ends else " "
            if words or (tag and tag[1] and tag[2] in ("p", "paragraph")):
                yield number, fields, unescape(" ".join(words)) + end
            words = []
        if not tag or tag[4] or tag[2] in _SENTENCE_ENDS:
            continue
        attributes.pop(tag[2], None)
        if not tag[1]:
            found = _ATTRIBUTE.findall(tag[3])
            attributes[tag[2]] = {key: unescape(a or b) for key, a, b in found}
        if tag[2] in starts:
            number += 1
            fields = {
                key if name == tag[2] else f"{name}.{key}": value
                for name, values in attributes.items()
                for key, value in values.items()
            }
