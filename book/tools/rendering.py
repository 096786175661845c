"""Rendering. Sphinx reads a staged copy of the sources, so a build changes no tracked file."""

import copy
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import nbformat
from hatchling.builders.sdist import SdistBuilder
from nbformat import NotebookNode

from book.tools import ROOT, BookError, commands, exhibits, search
from book.tools.standalone import standalone

_SOLUTION = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide the solution"}


def render(
    folder: Path,
    notebooks: Mapping[str, NotebookNode],
    *,
    bare: Mapping[str, str] = {},
    own_text: bool = False,
) -> Path:
    """Render the prose pages and these chapters, given by name, into ``folder / "html"``.

    ``bare`` gives stand-ins for some prose pages. Warnings are errors unless there are any.
    """
    source = _stage(folder)
    shown = {name: _add_chapter(source, name, notebook) for name, notebook in notebooks.items()}
    for path in (source / "book").rglob("*.md"):
        page = path.relative_to(source).with_suffix("").as_posix()
        text = bare.get(page) or path.read_text("utf-8")
        if commands.PLACE in text:
            text = text.replace(commands.PLACE, commands.reference())
        path.write_text(exhibits.link(text, shown, strict=not (bare or own_text)), "utf-8")
    html = _run_sphinx(folder, strict=not bare)
    for name, notebook in notebooks.items():
        nbformat.write(standalone(notebook), html / "_sources" / "notebooks" / f"{name}.ipynb")
    search.install(html)
    return html


def _stage(folder: Path) -> Path:
    """Start from nothing: an incremental build forgets the warnings of earlier ones."""
    source = folder / "source"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(ROOT / "book", source / "book", ignore=shutil.ignore_patterns("tools"))
    (source / "notebooks").mkdir()
    for name in ("_config.yml", "_toc.yml", "CHANGELOG.md"):
        shutil.copy(ROOT / name, source)
    (archive,) = SdistBuilder(str(ROOT)).build(directory=str(folder))
    Path(archive).replace(source / "book" / "cca-embed.tar.gz")
    return source


def _add_chapter(source: Path, name: str, notebook: NotebookNode) -> list[exhibits.Exhibit]:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if "solution" in cell.metadata.get("tags", []):
            cell.metadata.update(tags=["hide-cell"], mystnb=_SOLUTION)
    shown = exhibits.number(notebook, int(name[:2]), source / "book" / "_static" / "figures")
    nbformat.write(notebook, source / "notebooks" / f"{name}.ipynb")
    return shown


def _run_sphinx(folder: Path, *, strict: bool) -> Path:
    source = folder / "source"
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    command += ["--quiet", str(source), *(["--warningiserror", "--keep-going"] if strict else [])]
    # Sphinx's warnings go to standard error. Standard output only has Jupyter Book's banners.
    if subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL).returncode:
        raise BookError("The book did not render cleanly. Fix the warnings above.")
    shutil.rmtree(folder / "html", ignore_errors=True)  # only now, so a failure keeps the old book
    return (source / "_build" / "html").rename(folder / "html")
