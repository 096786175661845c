"""What readers do with the built book, in Chromium. Run by ``make browser-test``."""

import inspect
import os
import re
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

import nbformat
import papermill
import pytest
import typer

import cca_embed
from book.tools import ROOT, chapters
from book.tools.browser import DESKTOP, PHONE
from cca_embed.cli import main
from cca_embed.cli.app import app
from cca_embed.models import METHODS

HTML = ROOT / "_build" / "html"


@pytest.fixture
def visit(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()

        def visit(name, viewport=DESKTOP, scheme="light"):
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=scheme)
            page.goto((HTML / f"{name}.html").as_uri())
            return page

        yield visit


def copied(page, block):
    block.hover()
    block.locator("button.copybtn").click()
    return page.evaluate("navigator.clipboard.readText()")


def test_copied_commands_have_no_prompts_and_no_output(visit):
    page = visit("book/manual/vectors")
    block = page.locator(".highlight-console:has(.go)").first
    lines = block.locator("pre").inner_text().splitlines()
    typed = [line[2:] for line in lines if line.startswith("$ ")]
    assert list(map(shlex.split, copied(page, block).splitlines())) == list(map(shlex.split, typed))


def test_a_copied_example_runs(visit):
    page = visit("book/api/smoothed-cca")
    exec(copied(page, page.locator(".doctest").first), {"SmoothedCCA": cca_embed.SmoothedCCA})


def test_a_downloaded_chapter_runs_where_it_is_saved(visit, tmp_path):
    page = visit("notebooks/14_exact_cca")  # it quotes recorded tables
    address = page.locator("a.btn-download-source-button").get_attribute("href")
    saved = tmp_path / "chapter.ipynb"
    saved.write_bytes((HTML / "notebooks" / address).read_bytes())
    ran = papermill.execute_notebook(saved, None, cwd=tmp_path, progress_bar=False)
    assert "Recorded on wiki-4m" in nbformat.writes(ran)


@pytest.mark.parametrize("script", chapters.find(), ids=lambda path: path.stem)
def test_a_downloaded_chapter_reads_without_sphinx(script):
    notebook = nbformat.read(HTML / "_sources" / "notebooks" / f"{script.stem}.ipynb", 4)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    ours = r"\\(R|E|T|Cov|norm|diag|tr|rank|corr|argmax|argmin)(?![a-zA-Z])"
    assert re.findall(rf"\{{[a-z:]+\}}`|```\{{|\$\$ \(|{ours}", prose) == []


@pytest.mark.parametrize("method", METHODS)
def test_a_models_page_has_every_argument_and_method(visit, method):
    page, model = visit(f"book/api/{method}"), getattr(cca_embed, METHODS[method])
    explained = page.locator("dl.py.class > dd > dl.field-list strong").all_inner_texts()
    assert {*inspect.signature(model).parameters, "embeddings_"} <= set(explained)
    methods = {name for name, _ in inspect.getmembers(model, inspect.isfunction) if name[0] != "_"}
    assert set(page.locator("dl.py.method .sig-name").all_inner_texts()) == methods


def test_a_verdict_leads_to_its_evidence(visit):
    page = visit("book/claims")
    links = page.eval_on_selector_all("article td a", "links => links.map(link => link.href)")
    assert links and [link for link in links if "#" not in link] == []
    link = page.locator("article td a", has_text="Table").first
    label = link.inner_text()
    link.click()
    page.wait_for_url("**/notebooks/**")
    assert page.locator(":target .book-caption").inner_text().startswith(f"{label}. ")


def test_on_a_phone_row_names_stay_in_view_and_figures_are_whole(visit):
    page = visit("notebooks/12_downstream", PHONE)
    box = page.locator(".book-exhibit", has_text="each method on tagging").locator(".book-pinned")
    name, value = box.locator("tbody th").first, box.locator("tbody td").first
    before = name.bounding_box()["x"], value.bounding_box()["x"]
    box.evaluate("box => box.scrollLeft = 60")
    assert name.bounding_box()["x"] == pytest.approx(before[0], abs=2)
    assert value.bounding_box()["x"] < before[1] - 40
    for image in page.locator(".book-figure img").all():
        box = image.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE["width"]
    image.click()
    page.wait_for_url("**/figures/*.png")


def found(page, query):
    """The addresses and excerpts of a search's results."""
    page.evaluate("query => showResults(query)", query)
    script = "items => items.map(item => [item.querySelector('a').href, item.innerText])"
    return page.locator("#search-results li").evaluate_all(script)


def test_a_search_for_a_flag_leads_to_the_manual(visit):
    page = visit("book/introduction")
    page.goto(f"{(HTML / 'search.html').as_uri()}?q=--by")
    assert "manual/comparing.html" in page.locator("#search-results a").first.get_attribute("href")
    commands = typer.main.get_command(app).commands.values()
    flags = {flag for command in commands for one in command.params for flag in one.opts}
    for flag in sorted(flag for flag in flags if flag.startswith("--")):
        address, excerpt = found(page, flag)[0]
        assert "/manual/" in address and flag in excerpt, flag


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("train {folder}/missing.txt -o {folder}/m.npz", "corpora"),
        ("train {folder}/a.csv --where yaer>3 -o {folder}/m.npz", "corpora"),
        ("train {folder}/a.csv --method oscca --no-subwords -o {folder}/m.npz", "training"),
        ("compare {folder}/a.csv --by year", "comparing"),
    ],
)
def test_a_pasted_error_leads_to_its_page(visit, tmp_path, capsys, line, name):
    (tmp_path / "a.csv").write_text("year,text\n1990,red roses\n1990,blue violets\n")
    assert main(line.format(folder=tmp_path).split()) == 1
    error = capsys.readouterr().err.rpartition("Error: ")[2]
    assert f"/manual/{name}.html" in found(visit("search"), error)[0][0], error


def test_the_front_pages_commands_run_in_an_empty_folder(visit, tmp_path):
    page = visit("book/introduction")
    lines = copied(page, page.locator(".highlight-console").first).splitlines()
    script = " && ".join(line for line in lines if line.startswith("cca-embed"))
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    done = subprocess.run(
        script, shell=True, cwd=tmp_path, env=os.environ | path, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert b"river" in done.stdout


def test_the_drawer_closes_once_a_section_is_chosen(visit):
    page = visit("notebooks/03_cca", PHONE)
    page.locator("button.secondary-toggle:visible").click()
    drawer = page.locator("dialog[open]")
    drawer.get_by_role("link", name="Summary").click()
    drawer.wait_for(state="detached", timeout=5000)
    assert page.url.endswith("#summary")


def test_the_quick_start_offers_the_source(visit):
    page = visit("notebooks/01_quick_start")
    assert "pip install" in page.locator("article .highlight-console").first.inner_text()
    with tarfile.open(HTML / "notebooks" / page.locator("a.download").get_attribute("href")) as tar:
        names = {name.partition("/")[2] for name in tar.getnames()}
    assert {"Makefile", "pyproject.toml", "_toc.yml", "cca_embed/__init__.py"} <= names
    assert not any(name.startswith((".venv", "_build", "data/cache")) for name in names)


def test_a_linked_signature_is_legible_in_the_dark(visit):
    page = visit("book/api/smoothed-cca", scheme="dark")
    page.goto(f"{page.url}#cca_embed.SmoothedCCA")

    def luminance(selector, style):
        colour = page.eval_on_selector(selector, f"node => getComputedStyle(node).{style}")
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        linear = [x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for part in (".sig-name", ".sig-param .n", ".default_value"):
        assert luminance(f":target {part}", "color") / luminance(":target", "backgroundColor") > 4.5


def test_the_bibliography_is_labelled_as_it_is_cited_and_there_is_an_icon(visit):
    page = visit("notebooks/11_evaluation")
    assert (HTML / "notebooks" / page.locator("link[rel=icon]").get_attribute("href")).is_file()
    page.get_by_role("link", name="Finkelstein et al., 2001").first.click()
    page.wait_for_url("**/bibliography.html*")
    assert page.locator(":target .label").inner_text() == "[Finkelstein et al., 2001]"
