"""Tables and figures get numbers and anchors, and prose pages link to them by their captions.

``[chapter 11](../notebooks/11_evaluation.ipynb#heavy-preprocessing)`` leads to the one exhibit of
that chapter whose caption holds those words, and is shown as its number, such as "Table 11.5".
"""

import base64
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from html import unescape
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from book.tools import BookError

_CAPTION = re.compile(r'(<div class="book-caption[^>]*>)(.*?)</div>', re.DOTALL)
_LINK = re.compile(r"\[([^\]]+)\]\(((?:\.\./)+notebooks/(\w+))\.ipynb#([\w-]+)\)")


class Exhibit(NamedTuple):
    """A table or figure of a chapter."""

    label: str
    caption: str

    @property
    def anchor(self) -> str:
        return _slug(self.label)


def number(notebook: NotebookNode, chapter: int, images: Path) -> list[Exhibit]:
    """Label what ``table`` and ``show`` displayed. Figures move to ``images``."""
    exhibits, counts = [], Counter[str]()
    for cell in notebook.cells:
        outputs = cell.get("outputs", [])
        for before, output in list(zip([None, *outputs], outputs, strict=False)):
            html = output.get("data", {}).get("text/html", "")
            if not (found := _CAPTION.search(html)):
                continue
            kind = "Table" if "book-table" in html[: found.start()] else "Figure"
            counts[kind] += 1
            exhibit = Exhibit(f"{kind} {chapter}.{counts[kind]}", unescape(found[2]))
            html = f"{html[: found.end(1)]}<b>{exhibit.label}.</b> {html[found.end(1) :]}"
            if kind == "Figure":
                html = _image(before, found[2], images / f"{exhibit.anchor}.png") + html
                cell.outputs = [other for other in cell.outputs if other is not before]
            output.data["text/html"] = (
                f'<div class="book-exhibit" id="{exhibit.anchor}">{html}</div>'
            )
            exhibits.append(exhibit)
    return exhibits


def _image(output: NotebookNode, alt: str, path: Path) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(base64.b64decode(output.data["image/png"]))
    width = output.metadata["image/png"]["width"]
    address = f"../_static/{path.parent.name}/{path.name}"
    image = f'<img src="{address}" alt="{alt}" width="{width}">'
    return f'<a class="book-figure" href="{address}" title="Open at full size">{image}</a>'


def link(page: str, exhibits: Mapping[str, Sequence[Exhibit]], *, strict: bool = True) -> str:
    """Point a page's links at their exhibits. Unless ``strict``, one may lead to the chapter."""

    def resolve(found: re.Match[str]) -> str:
        text, address, chapter, words = found.groups()
        matches = [
            one for one in exhibits.get(chapter, []) if f"-{words}-" in f"-{_slug(one.caption)}-"
        ]
        if len(matches) == 1:
            ((label, _),), anchor = matches, matches[0].anchor
            return f'<a class="reference internal" href="{address}.html#{anchor}">{label}</a>'
        if strict:
            raise BookError(f"{len(matches)} captions of {chapter} hold '{words}'. Link to one.")
        return f"[{text}]({address}.ipynb)"

    return _LINK.sub(resolve, page)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))
