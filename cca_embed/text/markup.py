"""The steps that remove markup: tags, entities, and web and e-mail addresses.

These hold spaces or punctuation, so the steps see the text before it is cut into pieces. They work
on UTF-8, and neither remove nor make a line end or a byte that UTF-8 never uses.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

_ELEMENTS = """
    a abbr acronym address area article aside audio b base bdi bdo big blockquote body br button
    canvas caption center cite code col colgroup dd del details dfn div dl dt em embed fieldset
    figcaption figure font footer form frame h1 h2 h3 h4 h5 h6 head header hr html i iframe img
    input ins kbd label legend li link main mark meta nav nobr noscript o:p object ol optgroup
    option p param picture pre q s samp script section select small source span strike strong style
    sub summary sup table tbody td textarea tfoot th thead time title tr tt u ul var video wbr
"""
# A name such as Object, in mixed case, is a programmer's type and no tag.
_HTML = frozenset(f"{_ELEMENTS} {_ELEMENTS.upper()} Br".encode().split())
_WITHIN_WORDS = frozenset(b"a abbr b em font i mark small span strong sub sup u wbr".split())

_LONGEST_TAG = 2**16  # of those that are cut in two by the end of a chunk
_INSIDE = rb"[^<>\r\n\xf8-\xff]"
# Attributes need an equals sign, so that "x<y and y>z" is no tag.
_TAG = re.compile(
    rb"<(?:/?([a-z][\w:-]*+)(?:[ \t]*+/?|[ \t](?=[^<>=\r\n]*+=)%b*+)|!%b*+)>" % (_INSIDE, _INSIDE),
    re.IGNORECASE,
)
_OPEN_TAG = re.compile(rb"<%b*+\Z" % _INSIDE)
_LAST_SPACE = re.compile(rb".*[\s\xf8-\xff]", re.DOTALL)
_ENTITY = re.compile(rb"&(?:amp;)*(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});", re.IGNORECASE)
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")

_ADDRESS = (
    r"(?i:(?:https?|ftp)://PATH*+|(?<![a-z0-9])www\.[a-z0-9-]++\.PATH++)"
    r"|(?<![WORD.-])(?:[WORD-]++\.)++(?:com|org|net|edu|gov|int|info|(?!js)[a-z]{2})/PATH*+"
    r"|(?<![WORD.+-])(?:mailto:)?[WORD][WORD.+-]*+@[WORD-]++(?:\.[WORD-]++)+"
).replace("WORD", "a-zA-Z0-9_")
# A path takes accented letters, but stops at wide spaces, curly quotes and unspaced scripts.
ADDRESS = _ADDRESS.replace("PATH", "[!#-;=?-~\xc0-\u07ff]")
_ADDRESS_IN_UTF8 = re.compile(
    _ADDRESS.replace("PATH", r"(?:[!#-;=?-~]|[\xc3-\xdf][\x80-\xbf])").encode()
)
SIGNS_OF_MARKUP = "<", "&", "/", "@", "ww.", "WW."
_NEXT_SPACE = re.compile(rb"[ \t\r\n\xf8-\xff]|\Z")


def strip_markup(data: bytes) -> bytes:
    """Remove everything that looks like a tag, and replace entities by their characters."""
    return _drop_tags(_unescape(data), only_html=False)


def strip_html(data: bytes) -> bytes:
    """Remove the tags of HTML alone, and replace entities by their characters.

    Examples
    --------
    >>> strip_html(b'<a href="/x">Fish</a> &amp; chips<br />a List<String> <laughter>')
    b'Fish & chips a List<String> <laughter>'
    """
    return _drop_tags(_unescape(data), only_html=True)


def drop_addresses(data: bytes) -> bytes:
    """Remove web addresses, also bare ones such as t.co/x, and e-mail addresses."""
    # The pattern is slow, so it only sees the runs between spaces that show a sign of an address.
    kept, done = list[bytes](), 0
    array = np.frombuffer(data, np.uint8)
    dots = np.flatnonzero(array[2:] == ord("."))
    after_ww = dots[(array[dots] | 32 == ord("w")) & (array[dots + 1] | 32 == ord("w"))]
    for at in sorted([*_occurrences(data, b"/"), *_occurrences(data, b"@"), *after_ww.tolist()]):
        if at >= done:
            start = max(done, data.rfind(b" ", done, at))
            space = _NEXT_SPACE.search(data, at)
            stop = space.start() if space else len(data)
            kept += data[done:start], _ADDRESS_IN_UTF8.sub(b" ", data[start:stop])
            done = stop
    return b"".join([*kept, data[done:]])


MARKUP_STEPS: dict[str, Callable[[bytes], bytes]] = {
    "strip-markup": strip_markup,
    "strip-html": strip_html,
    "drop-addresses": drop_addresses,
}


def filter_markup(chunks: Iterable[bytes], steps: Iterable[str]) -> Iterable[bytes]:
    """Apply those of the ``steps`` that remove markup to a corpus's chunks."""
    for step in filter(None, map(MARKUP_STEPS.get, steps)):
        if step is drop_addresses:
            chunks = map(step, chunks)
        else:
            chunks = _stripped(chunks, only_html=step is strip_html)
    return chunks


def _stripped(chunks: Iterable[bytes], only_html: bool) -> Iterator[bytes]:
    """Strip tags, holding back one that is still open at the end of a chunk."""
    held = b""
    for chunk in chunks:
        text = held + _unescape(chunk)
        opened = _OPEN_TAG.search(text, max(0, len(text) - _LONGEST_TAG))
        cut = opened.start() if opened else len(text)
        text, held = _drop_tags(text[:cut], only_html), text[cut:]
        if opened:  # the word before the tag may go on after it
            space = _LAST_SPACE.match(text)
            cut = space.end() if space else 0
            text, held = text[:cut], text[cut:] + held
        yield text
    if held:
        yield held


def _occurrences(data: bytes, sign: bytes) -> Iterator[int]:
    at = -1
    while (at := data.find(sign, at + 1)) >= 0:
        yield at


def _replace(
    pattern: re.Pattern[bytes],
    first_byte: bytes,
    replacement: Callable[[re.Match[bytes]], bytes],
    data: bytes,
) -> bytes:
    """Do as ``pattern.sub`` does, but pass over clean text many times faster."""
    kept, done = list[bytes](), 0
    for at in _occurrences(data, first_byte):
        if at >= done and (match := pattern.match(data, at)):
            kept += data[done:at], replacement(match)
            done = match.end()
    return b"".join([*kept, data[done:]])


def _unescape(data: bytes) -> bytes:
    """Decode entities. This goes first, as feeds escape their tags, and often their entities."""

    def character(entity: re.Match[bytes]) -> bytes:
        return html.unescape(f"&{entity[1].decode()};").encode().translate(_ONE_LINE)

    return _replace(_ENTITY, b"&", character, data)


def _drop_tags(data: bytes, only_html: bool) -> bytes:
    def replacement(tag: re.Match[bytes]) -> bytes:
        name = tag[1] or b""
        if only_html and name not in _HTML and not tag[0].lower().startswith((b"<!--", b"<!doc")):
            return tag[0]
        return b"" if name.lower() in _WITHIN_WORDS else b" "

    return _replace(_TAG, b"<", replacement, data)
