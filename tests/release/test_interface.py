"""A program written against the last release keeps working."""

import json
import re
import shlex

import pytest

from cca_embed.cli import main
from tests.release import record

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
INFO_KEYS = {"kind", "format", "n_words", "dim", "first_words", "preprocess", "subwords", "method"}
INFO_KEYS |= {"n_tokens", "parameters", "format_version", "library_version"}
SCORE_KEYS = {"model", "benchmark", "score", "low", "high", "covered", "total"}
ANY_NUMBER = ("VAR_POSITIONAL", "VAR_KEYWORD")
# Users get these from a function, and never call their constructors.
RESULTS = ("Association", "Comparison", "Counts", "Explorer", "Stability", "Usage")
# Each break that was chosen, and the words by which the changelog tells of it.
CHOSEN = {
    r"the default of unit is no longer 'line'": "`--unit` defaults to `auto`",
    r"models\.(counted|factored|stages|spectral|contextual|weighted|word2vec):": "two bases",
    r"Preprocessor\.(rewrite_pieces|strips_markup)": "`strips_markup`",
    r"SmoothedCCA\.\w*: the default of (neighbor|subword)_\w+ ": "`neighbor_weight`, `neighbor_s",
    r"SmoothedCCA\.(: )?(warm_up|subword_check)": "Remove `warm_up` and `subword_check`",
    r"Embeddings\.most_similar: (word|n) has moved": "gensim's order",
}


def breaks(old, new):
    """The ways in which a call that suited the arguments ``old`` could fail or differ now."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if name not in now:
            if kind == "KEYWORD_ONLY" and any(one[1] == "VAR_KEYWORD" for one in new):
                continue
            yield f"{name} is gone"
        elif kind in POSITIONAL and (now[name][0] != place or now[name][1] not in POSITIONAL):
            yield f"{name} has moved"
        elif default not in (None, now[name][2]):
            yield f"the default of {name} is no longer {default}"
    for name, kind, default in new:
        if default is None and kind not in ANY_NUMBER and name not in [a[0] for a in old]:
            yield f"{name} is new and required"


@pytest.mark.parametrize(
    ("new", "n_breaks"),
    [
        (lambda a, b=1, c=2: 0, 0),
        (lambda a: 0, 1),
        (lambda a, b=2: 0, 1),
        (lambda a, *, b=1: 0, 1),
        (lambda a, c=2, b=1: 0, 1),
        (lambda a, b=1, *, c: 0, 1),
    ],
)
def test_a_break_is_seen(new, n_breaks):
    assert len(list(breaks(record.arguments(lambda a, b=1: 0), record.arguments(new)))) == n_breaks


def test_every_name_is_at_its_path_with_its_members_and_arguments(latest):
    broken = []
    for path, members in json.loads((latest / "names.json").read_text()).items():
        try:
            now = record.surface(*path.split(":"))
        except (ImportError, AttributeError):
            now = {}
        for member, old in members.items():
            if not member and now and path.partition(":")[2] in RESULTS:
                continue
            found = breaks(old, now[member]) if member in now else ["it is gone"]
            broken += [f"{path}.{member}: {problem}" for problem in found]
    assert [one for one in broken if not any(re.search(rule, one) for rule in CHOSEN)] == []
    changelog = " ".join((record.HERE.parents[1] / "CHANGELOG.md").read_text("utf-8").split())
    assert [words for words in CHOSEN.values() if words not in changelog] == []


def test_every_flag_takes_what_it_took(latest):
    now = record.flags()
    for command, flags in json.loads((latest / "flags.json").read_text()).items():
        for flag, (n_values, repeats, _) in flags.items():
            assert now[command][flag][0] == n_values, (command, flag)
            assert now[command][flag][1] >= repeats, (command, flag)
        for flag, (_, _, required) in now[command].items():
            assert not required or flags[flag][2], (command, flag)


def test_a_script_runs_and_finds_its_json_keys(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    records = [json.dumps({"body": line}) for line in record.text(0)]
    (tmp_path / "a.jsonl").write_text("\n".join(records), "utf-16")
    pairs = ["otter heron 9", "otter baker 2", "river pond 8", "hall mill 3", "cook baker 7"]
    (tmp_path / "pairs.txt").write_text("\n".join(pairs))
    (tmp_path / "questions.txt").write_text("otter river baker bakery\n")

    def run(line):
        assert main(shlex.split(line)) == 0, capsys.readouterr().err
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in line else out

    shared = (
        "a.jsonl --encoding utf-16 --text-field body --method smoothed-cca --window 3 --min-count 2"
        " --max-vocab 40 --preprocess light --threads 1 --memory 8GB --set neighbor_weight=0.4"
    )
    solver = "--dim 5 --no-subwords --oversampling 4 --power-iterations 2 --seed 3"
    run(f"train {shared} {solver} --output direct.bin")
    run(f"count {shared} --output counts.npz")
    run("merge counts.npz --output sum.npz --threads 1 --memory 8GB")
    run(f"train sum.npz {solver} -o model.npz")
    run("export model.npz --output model.out --format word2vec-binary")
    assert (tmp_path / "model.out").read_bytes() == (tmp_path / "direct.bin").read_bytes()

    (near,) = run("neighbors model.npz otter --top 2 --json")
    assert near.keys() >= {"query", "from_subwords", "neighbors"}
    assert [entry.keys() >= {"word", "cosine"} for entry in near["neighbors"]] == [True, True]
    analogy = run("analogy model.npz otter river baker -n 1 --method 3cosmul --json")
    assert analogy.keys() >= {"query", "from_subwords", "answers"}
    assert [entry.keys() >= {"word", "score"} for entry in analogy["answers"]] == [True]
    assert run("info model.npz --json").keys() >= INFO_KEYS
    scores = run(
        "evaluate model.npz --pairs pairs.txt --questions questions.txt --encoding utf-8 --seed 1"
        " --analogy-method thesis --candidates 30 --subwords --threads 1 --json --details"
    )
    assert scores[0].keys() >= SCORE_KEYS
    run("plot model.npz otter baker -o map.svg --neighbors 2 --projection pca --title Map")
    assert "Map" in (tmp_path / "map.svg").read_text()
