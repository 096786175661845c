"""Readers for CoNLL-U and CoNLL-X treebanks and for CoNLL-2003 entity files."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_line

from cca_embed.evaluation.downstream.sentences import Sentence
from cca_embed.evaluation.downstream.trees import is_tree
from cca_embed.reading.tables import read_lines
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.files import StrPath

_FIELDS = ("id", "form", "lemma", "upos", "fine", "unused", "head", "deprel")
_ENTITY_TAG = re.compile(r"O|[BIESLU]-\S+")
_IOBES = {"L": "E", "U": "S"}  # BILOU is IOBES under other letters


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_treebank(path: StrPath, encoding: str | None = None) -> list[Sentence]:
    """Read a CoNLL-U or CoNLL-X file.

    Tags come from column 4, or from column 5 where that is ``_``. Relations lose their subtype
    (``nmod:poss`` becomes ``nmod``), and multiword tokens and empty nodes are skipped, as in the
    CoNLL 2018 evaluation.

    Raises
    ------
    InputError
        With the line, if a word lacks a tag, head or relation, or a sentence is not a tree.
    """
    sentences = []
    for block in _blocks(path, encoding):
        rows = [row for row in block if not row.cells[0].startswith("#")]
        tokens: list[tuple[str, str, int, str]] = []
        for row in rows:
            tokens += filter(None, [_tree_row(path, row, len(tokens) + 1)])
        if not tokens:
            continue
        words, tags, heads, relations = zip(*tokens, strict=True)
        if not is_tree(heads):
            raise _error(
                path,
                rows[0],
                "the heads of this sentence form a cycle or point past its end. "
                "Correct column 7, or check whether the file was cut short.",
            )
        sentences.append(Sentence(words, tags, heads, relations))
    # Some CoNLL-X treebanks use "_" as one relation among others.
    if sentences and all(set(sentence.relations) == {"_"} for sentence in sentences):
        raise InputError(f"{path} has no relations, which LAS needs. Fill in column 8.")
    return _not_empty(path, sentences)


def read_entities(path: StrPath, encoding: str | None = None) -> list[Sentence]:
    """Read a CoNLL-2003 file: a word a line with its entity tag last, and blank lines between.

    Tags may be IO, IOB1, IOB2, IOBES or BILOU. A first column that numbers the words is skipped.

    Raises
    ------
    InputError
        With the line, if its last column is not an entity tag or its columns differ in number.
    """
    blocks, document, width = [], 0, 0
    for block in _blocks(path, encoding):
        rows: list[_Row] = []
        for row in block:
            cells = row.cells
            if cells[0] == "-DOCSTART-":
                blocks.append((document, rows))
                document, rows = document + 1, []
            elif len(cells) > 1 and cells[0] and _ENTITY_TAG.fullmatch(cells[-1]):
                if len(cells) != (width := width or len(cells)):
                    problem = f"there are {len(cells)} columns, and earlier lines have {width}."
                    raise _error(path, row, f"{problem} Use tabs if a word holds a space.")
                rows.append(row)
            elif rows or not cells[0].startswith("#"):  # A comment can only precede a sentence.
                raise _error(
                    path,
                    row,
                    f"expected a word first and a tag such as O or B-PER last, and found "
                    f"{_shown(' '.join(cells))}. Give a file in CoNLL-2003 format.",
                )
        blocks.append((document, rows))
    numbered = width > 2 and all(
        row.cells[0] == str(position) and row.cells[1]
        for _, rows in blocks
        for position, row in enumerate(rows, 1)
    )
    sentences = [
        Sentence(
            tuple(row.cells[1 if numbered else 0] for row in rows),
            tuple(_IOBES.get(tag[0], tag[0]) + tag[1:] for *_, tag in (row.cells for row in rows)),
            document=document,
        )
        for document, rows in blocks
        if rows
    ]
    return _not_empty(path, sentences)


def _tree_row(path: StrPath, row: _Row, position: int) -> tuple[str, str, int, str] | None:
    """A word with its tag, head and relation, or ``None`` for a multiword token or empty node."""
    columns = f"expected the 10 columns of CoNLL-U or CoNLL-X, and found {len(row.cells)}."
    try:
        token = parse_line(re.sub(" +", " ", "\t".join(row.cells)), _FIELDS)
    except ParseException as error:
        problem = f"{str(error)[:100]}" if 8 <= len(row.cells) <= 10 else columns
        raise _error(
            path, row, f"{problem} Give a parsed file with tabs between its columns."
        ) from error
    if isinstance(token["id"], tuple):
        return None
    if not 8 <= len(row.cells) <= 10:
        raise _error(path, row, f"{columns} Give a file in one of those formats.")
    if token["id"] != position:
        problem = f"expected word number {position}, and found {_shown(row.cells[0])}."
        raise _error(path, row, f"{problem} Number from 1, with a blank line between sentences.")
    if token["head"] is None or not 0 <= token["head"] < 10**8:
        raise _error(path, row, "the head in column 7 is not a word number. Give a parsed file.")
    tag = token["fine"] if token["upos"] == "_" else token["upos"]
    if not (token["form"] and tag and token["deprel"]) or tag == "_":
        raise _error(path, row, "the word, tag or relation is missing. Fill in columns 2, 4 and 8.")
    return token["form"], tag, token["head"], token["deprel"].partition(":")[0]


def _blocks(path: StrPath, encoding: str | None) -> Iterator[list[_Row]]:
    """The runs of lines between blank ones, split at tabs, or at spaces where a line has none."""
    block: list[_Row] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line := unicodedata.normalize("NFC", line).rstrip():
            cells = line.split("\t") if "\t" in line else filter(None, line.split(" "))
            block.append(_Row(number, [cell.strip() for cell in cells]))
        elif block:
            yield block
            block = []
    if block:
        yield block


def _not_empty(path: StrPath, sentences: list[Sentence]) -> list[Sentence]:
    if not sentences:
        raise InputError(f"{path} holds no sentences. Check that it is the right file.")
    return sentences


def _error(path: StrPath, row: _Row, message: str) -> InputError:
    return InputError(f"{path}, line {row.line}: {message}")


def _shown(text: str) -> str:
    return repr(text[:40])
