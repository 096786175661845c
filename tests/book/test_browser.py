"""The check of rendered pages finds each kind of fault."""

import importlib
import socket
from pathlib import Path

from book.tools import ROOT
from book.tools.browser import inspect

MATHJAX = Path(importlib.import_module("sphinx-mathjax-offline").__file__).parent / "static/mathjax"
SOUND = r"""
<p id="here"><span class="math">\(x^2\)</span> <a href="#here">a link</a> for $5 or $6</p>
<div class="pst-scrollable-table-container" style="overflow-x: auto">
<div style="width: 900px">a table that scrolls</div></div>
"""


def write_page(folder, body):
    script = f'<script src="{(MATHJAX / "tex-chtml.js").as_uri()}"></script>'
    script += f'<script src="{(ROOT / "book" / "_static" / "book.js").as_uri()}"></script>'
    path = folder / "page.html"
    path.write_text(f"<!doctype html>{script}<article>{body}</article>")
    return path


def test_a_sound_page_passes(browser, tmp_path):
    assert inspect(browser, write_page(tmp_path, SOUND)) == []


def test_each_fault_is_reported(browser, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        outside = f"http://127.0.0.1:{server.getsockname()[1]}/font.css"
        planted = {
            r'<span class="math">\(\nosuchmacro\)</span>': r"broken maths: \nosuchmacro",
            r'<span class="math">\(x^1^2\)</span>': "broken maths: Double exponent",
            '<span class="math">y</span>': "maths not typeset: y",
            r"<p>$\sigma_1$</p>": "markup shown as text",
            '<img src="absent.png">': "broken image: absent.png",
            '<a href="absent.html">a</a>': f"broken link: {tmp_path.as_uri()}/absent.html",
            '<a href="#gone">a</a>': f"broken link: {tmp_path.as_uri()}/page.html#gone",
            f'<link rel="stylesheet" href="{outside}">': f"outside request: {outside}",
            '<div style="width: 900px">wide</div>': "wider than 375 pixels: <div> wide",
            '<div style="overflow: auto"><p style="width: 900px">a</p></div>': "scrolls with no",
            '<img src="gone.png" alt="gone.png">': "no description",
        }
        faults = inspect(browser, write_page(tmp_path, SOUND + "".join(planted)))
    for expected in planted.values():
        assert any(fault.startswith(expected) for fault in faults), (expected, faults)
