import lzma
import os
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

from cca_embed import OSCCA, Embeddings
from cca_embed.cli import main


@pytest.fixture(autouse=True)
def lines(zipf_lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line.replace("w1", "É1") for line in zipf_lines(3000, 4000)]
    for name, part in [("all", lines), ("a", lines[:1000]), ("b", lines[1000:])]:
        (tmp_path / f"{name}.txt").write_text("\n".join(part), encoding="utf-8")
    return lines


def run(command):
    assert main(command.split()) == 0


def test_gensim_reads_what_the_library_computes(lines):
    run("train all.txt -o out.bin --method oscca --dim 9 --window 1 --set square_root=false")
    expected = OSCCA(9, window=1, square_root=False).fit(lines).embeddings_
    found = KeyedVectors.load_word2vec_format("out.bin", binary=True)
    assert found.index_to_key == expected.words
    np.testing.assert_array_equal(found.vectors, expected.vectors)


def test_threads_hash_seed_locale_memory_and_route_change_no_byte(tmp_path):
    text = (tmp_path / "all.txt").read_bytes()
    common = "--dim 20 --min-count 1"
    run(f"train a.txt b.txt -o 0.npz {common} --threads 1 --memory 300MB")
    assert len(Embeddings.load("0.npz")) > 2048  # enough for several blocks, and halved panels
    for seed, locale, threads in [("1", "C", 3), ("2", "tr_TR.UTF-8", 1000)]:
        subprocess.run(
            [
                sys.executable,
                *f"-m cca_embed train - -o {seed}.npz {common}".split(),
                f"--threads={threads}",
            ],
            input=lzma.compress(text),
            env=os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": locale, "PYTHONUTF8": "0"},
            check=True,
        )
    assert len({(tmp_path / f"{i}.npz").read_bytes() for i in range(3)}) == 1


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--window 3 --set preprocess=none",
        "--method oscca",
        "--min-count 9 --max-vocab 99 --set neighbor_weight=0",
    ],
)
def test_training_inherits_from_merged_counts(tmp_path, options):
    run(f"count a.txt -o a.npz {options}")
    run(f"count b.txt -o b.npz {options}")
    run("merge b.npz a.npz -o b.npz")
    run("train b.npz -o merged.npz --dim 9")
    run(f"train all.txt -o whole.npz --dim 9 {options}")
    assert (tmp_path / "merged.npz").read_bytes() == (tmp_path / "whole.npz").read_bytes()


def test_the_reading_flags_reach_the_model_and_its_counts(tmp_path, lines):
    (tmp_path / "list.txt").write_text("w0 w2\n")
    flags = (
        "--unit document --where file!=b.txt --where file!=all.txt --dedupe --phrase-list list.txt"
    )
    run(f"count a.txt b.txt all.txt -o counts.npz {flags} --method oscca")
    run("train counts.npz -o late.npz --dim 9")
    run(f"train a.txt b.txt all.txt -o direct.npz {flags} --method oscca --dim 9")
    expected = OSCCA(9, phrase_list=["w0 w2"]).fit([" ".join(lines[:1000])]).embeddings_
    for name in ("late.npz", "direct.npz"):
        np.testing.assert_array_equal(Embeddings.load(name).vectors, expected.vectors)
    assert main(["train", "a.txt", "-o", "list.txt", "--phrase-list", "list.txt"]) == 1


def test_options_outrank_the_counts_file_and_another_method_takes_what_is_shared():
    run("count a.txt -o a.npz --method oscca --window 3 --min-count 9 --set square_root=false")
    run("train a.npz -o own.npz --dim 4 --min-count 7")
    run("train a.npz -o other.npz --dim 4 --method pca")
    own, other = (Embeddings.load(f"{n}.npz").metadata["parameters"] for n in ("own", "other"))
    assert (own["window"], own["min_count"], own["square_root"]) == (3, 7, False)
    assert (other["window"], other["min_count"]) == (3, 9)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train absent.txt", "no such file"),
        ("train empty.txt", "is empty"),
        ("train all.txt --min-count 99999", "Lower --min-count"),
        ("train all.txt --max-vocab 30 --dim 200", "at most"),
        ("train all.txt --dim 0", "--dim"),
        ("train all.txt --window 101", "from 1 to 100"),
        ("train all.txt --memory lots", "2GB"),
        ("train all.txt --memory 100MB", "need --memory"),
        ("train all.txt --method lsa", "one of smoothed-cca"),
        ("train all.txt --method oscca --no-subwords", "--no-subwords does not apply"),
        ("train all.txt --set colour=red", "NAME one of"),
        ("train out.npz", "both an input and an output"),
        ("train a.npz b.txt", "cca-embed merge"),
        ("train a.npz --window 3", "counts hold a root bag of window 20"),
        ("train a.npz --preprocess none", "preprocess default"),
        ("train narrow.npz --preprocess default", "preprocess none"),
        ("train a.npz --unit document", "made with unit auto, not document"),
        ("train a.npz --where year>1", "--where acts on the text"),
        ("train all.txt --unit page", "--unit must be one of auto"),
        ("count a.txt --memory 4", "such as 2GB"),
        ("count a.txt --min-count 0", "--min-count"),
        ("train a.npz --method cbow", "needs the text"),
        ("count a.txt --method cbow", "needs the text"),
        ("merge a.npz narrow.npz", "window is 2 in narrow.npz but 20"),
    ],
)
def test_bad_input_is_one_line_and_spares_the_output(tmp_path, capsys, command, cause):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "out.npz").write_bytes(b"old")
    run("count a.txt -o a.npz")
    run("count a.txt -o narrow.npz --window 2 --preprocess none")
    capsys.readouterr()
    assert main([*command.split(), "-o", "out.npz", "--force"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (tmp_path / "out.npz").read_bytes() == b"old"


def test_the_output_is_checked_before_the_input_is_read(capsys):
    assert main(["train", "absent.txt", "-o", "nowhere/out.bin"]) == 1
    assert "Cannot write" in capsys.readouterr().err


def test_only_a_run_that_compiles_says_so(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}

    def notes(command):
        arguments = [sys.executable, "-m", "cca_embed", *command.split(), "a.txt", "-o", "a.npz"]
        arguments.append("--force")
        done = subprocess.run(arguments, env=env, capture_output=True, check=True)
        return done.stderr.count(b"Compiling")

    assert [notes(command) for command in ("count", "train --dim 5", "train --dim 5")] == [1, 1, 0]
