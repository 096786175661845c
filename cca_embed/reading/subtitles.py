"""Subtitles, by pysubs2: one document, in which a sentence runs on over its cues."""

import re
from collections.abc import Iterator
from itertools import chain

from cca_embed.reading.chunks import encode_document
from cca_embed.reading.document import Document
from cca_embed.reading.fields import Request
from cca_embed.reading.office import join_document
from cca_embed.reading.streams import reading_errors

_TIME = r"\d+:\d\d:\d\d[,.]\d{1,3}"
_FORMATS = {
    "srt": re.compile(rf"\s*(?:\d+\s*[\r\n])?{_TIME} *--> *{_TIME}"),
    "vtt": re.compile(r"\s*WEBVTT(?:\s|$)"),
    "ass": re.compile(r"\s*\[Script Info\]"),
}
_VTT_CUE = re.compile(r"^.*-->.*\n(?:.+\n)*", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?…。！？؟।♪)\]][\"'”’»]*$")
_PAUSE_MS = 3000
_WORD_TIME = re.compile(r"<[\d:.]+>")


def subtitle_format(head: str) -> str | None:
    """Return ``srt``, ``vtt`` or ``ass``, if the text starts as one of them does."""
    return next((kind for kind, start in _FORMATS.items() if start.match(head)), None)


def read_subtitles(head: str, rest: Iterator[str], request: Request) -> Iterator[Document]:
    """Yield what is said, without numbers, times, styles and comments."""
    import html

    from pysubs2 import SSAFile

    kind, rolling = subtitle_format(head), 0
    source = re.sub(r"\r\n?", "\n", join_document(chain([head], rest), request.name)) + "\n"
    if kind == "vtt":  # pysubs2 would take notes, cues' names and the times of words for speech
        source, rolling = _WORD_TIME.subn("", "\n".join(_VTT_CUE.findall(source)))
    with reading_errors(request.name, "subtitle"):
        cues = SSAFile.from_string(source, format_=kind)
    said, shown, until = list[str](), list[str](), 0
    for cue in cues:
        if cue.is_comment or cue.is_drawing:
            continue
        lines = [line.strip() for line in html.unescape(cue.plaintext).splitlines()]
        # Automatic captions roll: each cue repeats a line of the one before.
        text = " ".join(line for line in lines if not (rolling and line in shown)).strip()
        if text:
            ended = said and (cue.start - until > _PAUSE_MS or _SENTENCE_END.search(said[-1]))
            said += ["\n" if ended else " ", text]
        shown, until = lines, cue.end
    yield Document(encode_document("".join(said[1:]), request.name), {})
