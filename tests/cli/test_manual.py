"""The manual's commands are ones that the program takes."""

import re
import shlex

import pytest
import typer

from book.tools import ROOT, commands
from cca_embed.cli.app import app

FLAGS = {
    name: {
        flag
        for param in command.params
        for flag in (*param.opts, *param.secondary_opts)
        if flag.startswith("-")
    }
    for name, command in typer.main.get_command(app).commands.items()
}
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("book/**/*.md")),
    *sorted(ROOT.glob("notebooks/*.py")),
]


def test_the_reference_gives_each_command_exactly_its_options():
    sections = re.findall(r"^## `(\S+)`\n(.*?)(?=^## )", commands.reference(), re.M | re.S)
    listed = {
        name: set(
            re.findall(r"`(--?[\w-]+)", " ".join(re.findall(r"^\|[^|]*|^It also.*", text, re.M)))
        )
        for name, text in sections
    }
    assert listed == FLAGS


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_every_command_that_a_page_shows_has_those_flags(page):
    text = re.sub(r"\\\n#?", " ", page.read_text("utf-8"))
    for line in re.findall(r"\$ cca-embed ([a-z].*)", text):
        name, *words = shlex.split(line.partition(" | ")[0], comments=True)
        typed = {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)}
        assert typed <= FLAGS[name] | {"--help"}, line
