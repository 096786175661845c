"""No command writes over a file that it reads, or unasked over a file of another kind."""

import errno
import itertools
import os
import shlex
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import typer

from cca_embed import Embeddings, InputError
from cca_embed.cli import main
from cca_embed.cli.app import app
from cca_embed.embeddings.formats import SUFFIXES

SMALL = "--dim 3 --min-count 1 --threads 1"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch, zipf_lines):
    monkeypatch.chdir(tmp_path)
    Path("d").mkdir()
    for seed, name in enumerate(["d/a.txt", "d/b.txt", "news_metadata.tsv", "list.txt"]):
        Path(name).write_text("\n".join(["text", *zipf_lines(40, 12, seed)]))
    os.link("d/b.txt", "hard.txt")
    Path("soft.txt").symlink_to("d/b.txt")
    with zipfile.ZipFile("texts.npz", "w") as archive:
        archive.write("d/a.txt")


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "train d -o d/b.txt",
        "train 'd/*.txt' -o d/../d/b.txt",
        "train file://{here}/d/b.txt -o d/b.txt",
        "train file://{here}/d -o d/b.txt",
        "train - -o d/b.txt",
        "train d -o soft.txt",
        "train hard.txt -o d/b.txt",
        "train news_metadata.tsv -o news.tsv",
        "train d --phrase-list list.txt -o list.txt",
        "train 'zip://**/*.txt::texts.npz' -o texts.npz",
        "count 'zip://**/*.txt::texts.npz' -o texts.npz",
    ],
)
def test_an_input_is_never_the_output(line, monkeypatch, capsys):
    before = everything()
    with Path("d/b.txt").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert main([*shlex.split(line.format(here=Path.cwd())), "--force"]) == 1
    assert "both an input and an output" in capsys.readouterr().err
    assert everything() == before


@pytest.mark.parametrize(
    "line", [*(f"train d {SMALL} -o d/v{s}" for s in SUFFIXES), "count d -o d/c.npz"]
)
def test_training_again_into_the_folder_gives_the_same_files(line):
    assert main(line.split()) == 0
    first = everything()
    assert main(line.split()) == 0
    assert everything() == first


def run(line):
    return main(shlex.split(line))


@pytest.fixture
def model():
    vectors = np.random.default_rng(0).normal(size=(30, 3)).astype("f4")
    Embeddings([f"w{i}" for i in range(30)], vectors).save("m.npz")


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize(
    ("line", "theirs", "content"),
    [
        (f"train {SMALL} -o d/a.txt d/b.txt", "d/a.txt", "The first text of the corpus.\n"),
        ("count d -o c.npz", "c.npz", "not counts"),
        ("export m.npz -o notes.txt", "notes.txt", "12 3\nwere the scores\n"),
        ("export m.npz -o norms.txt", "norms.txt", "happy 8.5 6.0\nsad 2.1 3.5\n"),
        ("export m.npz -o v.tsv", "v_metadata.tsv", "id\tspeaker\n1\tRoe\n"),
        ("export m.npz -o v.tsv", "v.tsv", "0.5\t1.5\n2.5\t3.5\n"),
        ("align m.npz m.npz -o a.npz --target-output b.vec", "b.vec", "notes"),
        ("neighbors m.npz w1 -o labels.csv", "labels.csv", "word,count\nw1,3\n"),
        (
            "neighbors m.npz w1 -o coded.csv",
            "coded.csv",
            "query,rank,word,cosine,count,from_subwords,my_code\n",
        ),
        ("analogy m.npz w1 w2 w3 -o labels.csv", "labels.csv", "a,b,c\n"),
        ("plot m.npz w1 -n 1 -o logo.svg", "logo.svg", "<svg></svg>"),
        ("plot m.npz w1 -n 1 -o photo.png", "photo.png", "a photo"),
        ("plot m.npz w1 -n 1 -o paper.pdf", "paper.pdf", "%PDF-1.4"),
        ("explore m.npz -o index.html", "index.html", "<!doctype html>My site"),
    ],
)
def test_an_output_replaces_only_its_own_kind_unless_forced(line, theirs, content, capsys):
    Path(theirs).write_text(content)
    before = everything()
    assert run(line) == 1
    assert f"{theirs} exists and is not" in capsys.readouterr().err
    assert everything() == before
    assert run(f"{line} --force") == 0
    assert Path(theirs).read_bytes() != content.encode()
    assert run(line) == 0


@pytest.mark.usefixtures("model")
def test_one_commands_result_does_not_replace_anothers():
    assert run("count d -o c.npz") == run("neighbors m.npz w1 -o n.csv") == 0
    before = everything()
    for line in [
        "export m.npz -o c.npz",
        "count d -o m.npz",
        "merge c.npz c.npz -o m.npz",
        "analogy m.npz w1 w2 w3 -o n.csv",
        "train c.npz -o c.npz --force",
    ]:
        assert run(line) == 1
    assert everything() == before
    assert run("count list.txt -o more.npz") == run("merge c.npz more.npz -o c.npz") == 0


@pytest.mark.usefixtures("model")
def test_python_keeps_a_side_file_that_it_did_not_write():
    before = everything()
    with pytest.raises(InputError, match=r"news_metadata\.tsv"):
        Embeddings.load("m.npz").save("news.tsv")
    assert everything() == before


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize("failing", ["write", "rename"])
@pytest.mark.parametrize("earlier", [False, True])
def test_align_writes_both_outputs_or_neither(failing, earlier, monkeypatch):
    if earlier:
        assert run("export m.npz -o a.npz") == run("export m.npz -o b.npz") == 0
    before, calls, rename = everything(), itertools.count(), Path.replace

    def second_sync_fails(descriptor):
        if next(calls):
            raise OSError(errno.ENOSPC, "No space left on device")

    def second_rename_fails(path, target):
        if Path(target).name == "b.npz":
            raise PermissionError(errno.EACCES, "In use by another program")
        return rename(path, target)

    if failing == "write":
        monkeypatch.setattr(os, "fsync", second_sync_fails)
    else:
        monkeypatch.setattr(Path, "replace", second_rename_fails)
    assert run("align m.npz m.npz -o a.npz --target-output b.npz") == 1
    assert everything() == before


def test_every_command_that_writes_takes_force():
    for name, command in typer.main.get_command(app).commands.items():
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert ("--output" in flags) == ("--force" in flags), name
