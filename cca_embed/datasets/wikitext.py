"""The running text of a MediaWiki export, for the embedded sample."""

import html
import re
from collections.abc import Iterator
from xml.etree import ElementTree

_HIDDEN = re.compile(
    r"<(?:!--.*?-->|ref\b[^>]*/>"
    r"|(ref|math|chem|gallery|timeline|imagemap|source|syntaxhighlight|pre|table)\b.*?</\1\s*>)",
    re.DOTALL | re.IGNORECASE,
)
_TEMPLATE = re.compile(r"\{[^{}]*\}")  # innermost first; tables are {| ... |}, so they go too
_LINK = re.compile(r"\[\[([^\[\]]*)\]\]")
_NOT_TEXT = re.compile(r"\s*(?:(?i:file|image|category):|[a-z-]{2,12}:\S)")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:)?//[^\s\]]*\s*([^\]]*)\]")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_EMPTY_BRACKETS = re.compile(r" \([\s,;]*\)")
_BACK_MATTER = re.compile(r"\n==\s*(?:See also|Notes|References|External links)\s*==")
_LEFTOVER = re.compile(r"[{}|]|\[\[|\]\]|://")
_SHORTEST = 5


def articles(xml: bytes) -> Iterator[str]:
    """Yield the markup of each article, without redirects and project pages."""
    for page in ElementTree.fromstring(xml).iterfind("{*}page"):
        if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None:
            yield page.findtext("{*}revision/{*}text", "")


def paragraphs(markup: str) -> Iterator[str]:
    """Yield an article's paragraphs and list items of five words or more, as plain text."""
    text = _HIDDEN.sub("", _BACK_MATTER.split(markup, 1)[0])
    for pattern, replacement in ((_TEMPLATE, lambda match: ""), (_LINK, _label)):
        found = 1
        while found:
            text, found = pattern.subn(replacement, text)
    text = _TAG.sub("", _EXTERNAL_LINK.sub(r"\1", text)).replace("'''", "").replace("''", "")
    for line in _EMPTY_BRACKETS.sub("", html.unescape(text)).split("\n"):
        words = line.lstrip("*#:; ").split()
        if len(words) >= _SHORTEST and line[0] not in "=!" and not _LEFTOVER.search(line):
            yield " ".join(words)


def _label(link: re.Match[str]) -> str:
    target, _, label = link[1].partition("|")
    return "" if _NOT_TEXT.match(target) and not target.startswith("wikt") else label or target
