"""The tracked chapters keep to the book's form, and their two files agree."""

import ast
import os
import re
import subprocess
import sys

import nbformat
import pytest

from book.tools import NOTEBOOKS, ROOT, chapters, site

each_chapter = pytest.mark.parametrize("script", chapters.find(), ids=lambda path: path.stem)


def paired(script):
    return nbformat.read(script.with_suffix(".ipynb"), as_version=4)


@each_chapter
def test_script_and_notebook_agree(script):
    def outline(notebook):
        return [(cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]

    assert outline(paired(script)) == outline(chapters.read(script)), "run: make outputs"


@each_chapter
def test_every_cell_has_run_for_nbval_to_compare(script):
    cells = [cell for cell in paired(script).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))


@each_chapter
def test_parameters_include_the_corpus_and_are_all_used(script):
    cells = [cell for cell in chapters.read(script).cells if cell.cell_type == "code"]
    assert cells[0].metadata.tags == ["parameters"]
    names = {statement.targets[0].id for statement in ast.parse(cells[0].source).body}
    assert "corpus" in names
    assert names <= set(re.findall(r"\w+", "\n".join(cell.source for cell in cells[1:])))


@each_chapter
def test_chapter_has_a_figure_a_summary_and_an_exercise(script):
    cells = paired(script).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert re.search(r"^## Summary$.*^## Exercise", prose, re.MULTILINE | re.DOTALL)
    assert any("solution" in cell.metadata.get("tags", []) for cell in cells)
    assert any("image/png" in o.get("data", {}) for cell in cells for o in cell.get("outputs", []))


@each_chapter
def test_stored_outputs_name_no_local_path(script):
    for cell in paired(script).cells:
        for output in cell.get("outputs", []):
            text = output.get("text") or output.data.get("text/plain", "")
            assert not re.search(r"site-packages|(?<![\w.])/(tmp|home|root|Users)/", text)
            assert str(ROOT) not in text


def shown_code(script):
    """The blocks that a reader can copy from the page, folded ones included."""
    cells = [cell for cell in chapters.read(script).cells if cell.cell_type == "code"]
    return "\n".join(c.source for c in cells if "remove-cell" not in c.metadata.get("tags", []))


@each_chapter
def test_the_shown_blocks_need_no_hidden_one_and_no_file_beside_them(script):
    code = shown_code(script)
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    done = subprocess.run(command, input=code, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout
    imported = set(re.findall(r"^(?:from|import) (\w+)", code, re.MULTILINE))
    assert not imported & {"book", "study", *(path.stem for path in NOTEBOOKS.glob("*.py"))}


def test_a_pasted_chapter_runs_without_a_notebook(tmp_path):
    (script,) = chapters.find(["03"])
    code = "import sys; sys.modules['IPython'] = None\n" + shown_code(script)
    (tmp_path / "pasted.py").write_text(code, "utf-8")
    quiet = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "pasted.py"], cwd=tmp_path, env=quiet, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"correlation" in done.stdout


def test_contents_list_every_page_once():
    files = [*NOTEBOOKS.glob("*.ipynb"), *(ROOT / "book").rglob("*.md")]
    on_disk = [path.relative_to(ROOT).with_suffix("").as_posix() for path in files]
    assert sorted(site.pages()) == sorted(on_disk)
