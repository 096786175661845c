"""From a file's bytes to UTF-8 chunks. chardet names the encoding, and Python's codec reads it."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from cca_embed.reading.chunks import cut_at_spaces
from cca_embed.reading.notes import Notes
from cca_embed.reading.sniffing import check_not_binary
from cca_embed.runtime.errors import InputError

MIN_CONFIDENCE = 0.35
FEW_BAD_BYTES = 10

_SAMPLE_BYTES, _DECLARATION_BYTES = 2**16, 2**12
_WITH_BOM = ("utf-8-sig", "utf-16", "utf-32")
# Tables in these score low, and preprocessing repairs UTF-8 that was taken for one of them.
_WINDOWS = ("cp1250", "cp1251", "cp1252", "cp1253", "cp1254")
# Few files have these, and in a short text they are taken for their common neighbours.
_RARE = ["iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16", "utf-7"]
_RARE += ["cp1258", "mac-iceland", "mac-latin2", "mac-turkish"]
_NOT_ASCII = re.compile(rb"[\0\x1b\x80-\xff]")  # UTF-16 shows by NUL, and ISO-2022 by ESC
_NUMBERS = re.compile(rb"(?:[ \t,;]-?[0-9]+[.,][0-9]+){2,}")  # Rows of them show no language.
_BAD_BYTE = "\uffff"  # Unicode reserves it for a program's own use

codecs.register_error("cca_embed.mark", lambda error: (_BAD_BYTE, error.end))


def check_encoding(encoding: str | None) -> str | None:
    """Return Python's own name for a text encoding."""
    if encoding is None:
        return None
    try:
        "".encode(encoding)
        b"text".decode(encoding, "ignore")
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"There is no encoding called {encoding!r}. "
            "Give `encoding` a name such as utf-8, cp1251 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def detect_encoding(sample: bytes) -> tuple[str, bool]:
    """Return the encoding that chardet names, and whether it is likely enough to be used."""
    from chardet import EncodingEra, detect

    found = detect(
        _NUMBERS.sub(b"", sample[:_SAMPLE_BYTES]),
        encoding_era=EncodingEra.ALL & ~(EncodingEra.MAINFRAME | EncodingEra.LEGACY_REGIONAL),
        exclude_encodings=_RARE,
        prefer_superset=True,
        compat_names=False,
    )
    codec = found["encoding"] or "utf-8"
    return codec, found["confidence"] >= MIN_CONFIDENCE or codec in _WINDOWS


def decode(
    blocks: Iterable[bytes], name: str, encoding: str | None = None, notes: Notes | None = None
) -> Iterator[bytes]:
    """Yield a file's blocks as valid UTF-8, cut at white space. Binary data raises ``NotText``.

    A byte order mark outranks ``encoding``, so that one setting serves a folder of mixed files.
    Without ``notes`` to collect them, messages are given at the end.
    """
    encoding, told = check_encoding(encoding), notes or Notes()
    chunks, opening = cut_at_spaces(blocks, name), b""
    for chunk in chunks:
        if encoding or not chunk.isascii() or 0 in chunk or 0x1B in chunk:
            break
        if not opening:
            check_not_binary(chunk, name)
        opening += chunk[: _DECLARATION_BYTES - len(opening)]
        yield chunk  # ASCII is the same in every encoding that chardet could name
    else:
        return

    # chardet weighs only the start of its sample, so a long stretch of ASCII is left out of it.
    rest = chunk + next(chunks, b"")
    first = found.start() if (found := _NOT_ASCII.search(rest)) else len(rest)
    guess, likely = detect_encoding((opening + rest[:first])[:_DECLARATION_BYTES] + rest[first:])
    codec = guess if guess in _WITH_BOM else encoding or guess
    if not opening:
        check_not_binary(rest, name, codec)
    if not (encoding or likely):
        raise InputError(
            f"{name} is not valid UTF-8, and its encoding is unclear. If it is UTF-8 with a few "
            f"stray bytes, set `encoding` to utf-8. Otherwise name its encoding, perhaps {guess}."
        )
    if guess == "utf-8" != codec and not rest.isascii():
        told.warn("mojibake", f"{name} looks like UTF-8, but was read as {codec} (`encoding`).")
    elif not (encoding or codec.startswith("utf-8")):
        told.note("encoding", f"Read {name} as {codec}. If that is wrong, set `encoding`.")

    transcoded = _transcode(chain([rest], chunks), codec, name, told)
    yield from transcoded if codec == "utf-8" else cut_at_spaces(transcoded, name)
    if notes is None:
        told.publish()


def _transcode(chunks: Iterable[bytes], codec: str, name: str, notes: Notes) -> Iterator[bytes]:
    """Replace a few invalid bytes by U+FFFD. More than one in a thousand means a wrong codec."""
    decoder = codecs.getincrementaldecoder(codec)("cca_embed.mark")
    size, n_bad, first = 0, 0, ""
    for chunk in chain(chunks, [b""]):
        try:
            text, size = decoder.decode(chunk, final=not chunk), size + len(chunk)
        except UnicodeError as error:  # UTF-16 or UTF-32 was named, and there is no mark
            raise InputError(
                f"Cannot read {name}: {error}. Add -le or -be to `encoding`."
            ) from None
        if (at := text.find(_BAD_BYTE)) < 0:
            yield chunk if codec == "utf-8" else text.encode(errors="replace")
            continue
        n_bad, text = n_bad + text.count(_BAD_BYTE), text.replace(_BAD_BYTE, "\ufffd")
        first = first or text[max(0, at - 20) : at + 20]
        fault = f"{name} is not valid {codec} at {n_bad:,} of its bytes, first in {first!r}"
        if n_bad > max(FEW_BAD_BYTES, size / 1000):
            raise InputError(f"{fault}. Name its encoding with `encoding`.")
        yield text.encode(errors="replace")
    if n_bad:
        notes.warn("bad bytes", f"{fault}. If it has another encoding, set `encoding`.")
