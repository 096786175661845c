"""A chapter as readers download it: it needs only the installed package, and plain Jupyter."""

import ast
import copy
import re
from collections.abc import Mapping
from functools import cache

import nbformat
import pybtex.database
import yaml
from nbformat import NotebookNode

from book.tools import ROOT, chapters
from book.tools.bibliography import cited_as

_ROLE = re.compile(r"\{([a-z:]+)\}`([^`]+)`")
_LABELLED = re.compile(r"\$\$ \(([\w-]+)\)")
_MATHS = re.compile(r"```console.*?```|\$\$.*?\$\$|\$[^$]+\$", re.DOTALL)  # a prompt is no maths
_ARGUMENT = r"\s*(\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\\?\w)"
_GLUED = "application/papermill.record/text/plain"
_NOTE = (
    "*The numbers inside sentences are those of the stored run, and do not change when you run the "
    "chapter again.*"
)


def standalone(notebook: NotebookNode) -> NotebookNode:
    """A copy with its prose in plain Markdown and LaTeX."""
    notebook = copy.deepcopy(notebook)
    glued = {
        output.metadata.scrapbook.name: ast.literal_eval(output.data[_GLUED])
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if _GLUED in output.get("data", {})
    }
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = plain(cell.source, glued)
            continue
        cell.outputs = [output for output in cell.outputs if _GLUED not in output.get("data", {})]
        if {"remove-cell", "hide-input", "solution"} & set(cell.metadata.get("tags", [])):
            cell.metadata["jupyter"] = {"source_hidden": True}
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(_NOTE, id="about-numbers"))
    return notebook


def plain(prose: str, glued: Mapping[str, str]) -> str:
    """MyST as Markdown: roles become their text, and macros their definitions."""

    def role(found: re.Match[str]) -> str:
        name, target = found.groups()
        if name == "glue:text":
            return re.sub(r"[\\`*_$<\[\]]", lambda mark: f"&#{ord(mark[0])};", glued[target])
        if name.startswith("cite"):
            works = [_citations()[key.strip()] for key in target.split(",")]
            if name == "cite:t":
                return ", ".join(f"{who} ({year})" for who, year in works)
            return "(" + "; ".join(f"{who}, {year}" for who, year in works) + ")"
        if "<" in target:
            return target.partition("<")[0].strip()
        return f"({_equations()[target]})" if name == "eq" else _titles()[target.rpartition("/")[2]]

    prose = _MATHS.sub(lambda maths: _expand(maths[0]), prose)
    prose = _LABELLED.sub(lambda end: f"\\tag{{{_equations()[end[1]]}}}\n$$", prose)
    prose = re.sub(r"\[([^\]]+)\]\((?![a-z]+://)[^)\s]+\.(?:md|ipynb)[^)\s]*\)", r"\1", prose)
    return _ROLE.sub(role, prose)


def _expand(maths: str) -> str:
    for name, macro in _config()["sphinx"]["config"]["mathjax3_config"]["tex"]["macros"].items():
        body = macro if isinstance(macro, str) else macro[0]
        call = re.compile(rf"\\{name}(?![a-zA-Z])" + ("" if body is macro else _ARGUMENT))
        while found := call.search(maths):
            text = body if body is macro else body.replace("#1", found[1])
            rest = maths[found.end() :]
            maths = maths[: found.start()] + text + " " * rest[:1].isalpha() + rest
    return maths


@cache
def _config() -> dict:
    return yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))


@cache
def _citations() -> dict[str, tuple[str, str]]:
    """Each work's authors, as a citation names them, and its year."""
    works = pybtex.database.parse_file(ROOT / "book" / "references.bib").entries
    return {key: cited_as(entry) for key, entry in works.items()}


@cache
def _equations() -> dict[str, str]:
    """The number of each labelled equation."""
    return {
        label: f"{int(script.stem[:2])}.{place}"
        for script in chapters.find()
        for place, label in enumerate(_LABELLED.findall(script.read_text("utf-8")), 1)
    }


@cache
def _titles() -> dict[str, str]:
    """What to call each page, and each theorem."""
    pages = [*chapters.find(), *(ROOT / "book").rglob("*.md")]
    heading = re.compile(r"^(?:# )?# (?!%%)(.*)", re.MULTILINE)
    titles = {page.stem: f"*{heading.search(page.read_text('utf-8'))[1]}*" for page in pages}
    proofs = (ROOT / "book" / "proofs.md").read_text("utf-8")
    for kind, title, label in re.findall(r"\{prf:(\w+)\} *(.*)\n:label: (\S+)", proofs):
        titles[label] = f"the {kind} “{_expand(title)}” of the book's proofs"
    return titles
