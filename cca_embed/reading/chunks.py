"""Chunks: UTF-8 bytes of bounded size that never end inside a word."""

import io
import re
from collections.abc import Iterable, Iterator

from cca_embed.runtime.errors import InputError

CHUNK_BYTES = 2**21
MAX_RUN_BYTES = 16_000_000
WHITE_SPACE = b" \n\r\t\v\f\x1c\x1d\x1e\x1f"

# UTF-8 never uses these two bytes, so they can delimit text that holds any character.
PIECE_END = b"\xff"
DOCUMENT_END = b"\xfd"  # also ends a line

_SPACES = [*(bytes([byte]) for byte in WHITE_SPACE), *(s.encode() for s in "\xa0\u202f\u3000")]
_ANY_SPACE = re.compile(b"|".join(_SPACES))


def cut_at_spaces(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Move the bounds between blocks back to white space."""
    rest = b""
    for block in blocks:
        if len(rest) + len(block) > MAX_RUN_BYTES:
            space = _ANY_SPACE.search(block)
            if len(rest) + (space.start() if space else len(block)) > MAX_RUN_BYTES:
                raise InputError(
                    f"{name} runs for more than {MAX_RUN_BYTES // 10**6} MB without white space, "
                    "which is the limit for a token. Put spaces between its words."
                )
        # The ASCII spaces come first: a legacy encoding may use the others' bytes differently.
        cut = _after_last(block, _SPACES[: len(WHITE_SPACE)]) or _after_last(block, _SPACES)
        if cut:
            yield b"".join((rest, memoryview(block)[:cut]))
            rest = block[cut:]
        else:
            rest += block
    if rest:
        yield rest


def _after_last(block: bytes, spaces: list[bytes]) -> int:
    cut = 0
    for space in spaces:
        if (at := block.rfind(space, cut)) >= 0:
            cut = at + len(space)
    return cut


def coalesce(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Join short chunks, so that a million small documents cost no more than one large one."""
    batch: list[bytes] = []
    size = 0
    for chunk in chunks:
        batch.append(chunk)
        size += len(chunk)
        if 2 * size >= CHUNK_BYTES:
            yield b"".join(batch)
            batch, size = [], 0
    if batch:
        yield b"".join(batch)


def encode_document(text: str, name: str) -> Iterable[bytes]:
    """Turn a string into chunks, with a line end after it."""
    if len(text) < CHUNK_BYTES:
        return (f"{text}\n".encode("utf-8", "surrogatepass"),)
    step = CHUNK_BYTES
    blocks = (
        (text[at : at + step] or "\n").encode("utf-8", "surrogatepass")
        for at in range(0, len(text) + step, step)
    )
    return cut_at_spaces(blocks, name)


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Yield whole lines with their ends, which may be LF, CRLF or CR."""
    opened: list[str] = []
    for chunk in chunks:
        # A final CR waits, as an LF may follow it.
        cut = max(chunk.rfind("\n"), chunk.rfind("\r", 0, -1)) + 1
        if cut:
            yield from io.StringIO("".join([*opened, chunk[:cut]]), newline="")
            opened = []
        opened.append(chunk[cut:])
    yield from io.StringIO("".join(opened), newline="")
