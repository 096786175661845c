"""The book's search, which finds flags and the words of error messages, and works from a folder.

Sphinx's own reads ``--by`` as "without by" and wants every word of a query. The libraries that do
better fetch their index, which a browser refuses for a page that was opened as a file.
"""

import ast
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import lxml.html

from book.tools import ROOT
from cca_embed.cli.app import app
from cca_embed.cli.flags import as_flags

# The page of the manual that deals with a message, by the first of these that its path holds.
PAGES = {
    "explor": "explorer",
    "scrape": "scraping",
    "datasets": "evaluation",
    "evaluat": "evaluation",
    "align": "vectors",
    "senses": "senses",
    "bootstrap": "senses",
    "analysis": "comparing",
    "compare": "comparing",
    "reading": "corpora",
    "groups": "corpora",
    "text/": "preprocessing",
    "embeddings": "vectors",
    "plot": "vectors",
    "guard": "commands",
    "": "training",
}
_SECTION = "section[h1|h2|h3|h4]"  # one without a heading is part of a theorem
_UNSEEN = ".//script | .//style | " + " | ".join(
    f".//*[contains(concat(' ', @class, ' '), ' {name} ')]"
    for name in ("headerlink", "cell_output", "math", "tag_hide-input")
)


def install(html: Path) -> None:
    """Put our index and script in the place of Sphinx's, in a book that has been rendered."""
    pages = [*sorted(html.glob("book/**/*.html")), *sorted(html.glob("notebooks/*.html"))]
    entries = [entry for page in pages for entry in _sections(page, html)]
    titles = {entry["address"]: entry["title"] for entry in entries}
    for page, message in messages():
        address = f"book/manual/{page}.html"
        entries.append({"address": address, "title": titles.get(address, page), "message": message})
    (html / "searchindex.js").write_text(f"const entries = {json.dumps(entries)};", "utf-8")
    shutil.copy(Path(__file__).with_name("search.js"), html / "_static" / "searchtools.js")


def messages() -> Iterator[tuple[str, str]]:
    """Each error and warning that the package words, after the name of its page."""
    for path in sorted((ROOT / "cca_embed").rglob("*.py")):
        name = path.relative_to(ROOT / "cca_embed").as_posix()
        page = next(page for part, page in PAGES.items() if part in name)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("Error", ".warn")):
                text = _wording(node.args[0]) if node.args else ""
                if len(text.replace("…", " ").split()) >= 4:
                    yield page, as_flags(text, app)


def _wording(node: ast.expr) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_wording, node.values))
    if isinstance(node, ast.BinOp):
        return _wording(node.left) + _wording(node.right)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else "…"


def _sections(page: Path, html: Path) -> Iterator[dict[str, str]]:
    """Each section's own text, without that of the sections inside it."""
    article = lxml.html.fromstring(page.read_text("utf-8")).xpath("//article")[0]
    sections, address = article.xpath(f".//{_SECTION}"), page.relative_to(html).as_posix()
    for hidden in article.xpath(_UNSEEN):
        hidden.drop_tree()
    title = ""
    for section in sections:
        heading = section.xpath("h1|h2|h3|h4")[0].text_content()
        parts = (child.text_content() for child in section.xpath(f"*[not(self::{_SECTION})]"))
        yield {
            "address": f"{address}#{section.get('id')}" if title else address,
            "title": f"{title} › {heading}" if title else heading,
            "text": " ".join(" ".join(parts).split()),
        }
        title = title or heading
