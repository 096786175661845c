"""The chapters' helpers, on texts that are not the sample."""

import ast
import importlib
import warnings

import matplotlib
import pandas as pd
import pytest

from cca_embed import InputError


@pytest.fixture
def shown():
    return []


@pytest.fixture
def common(monkeypatch, shown):
    """The module, with its displays collected and its global settings undone afterwards."""
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    with matplotlib.rc_context():
        display = importlib.import_module("cca_embed.chapters.display")
        monkeypatch.setattr(display, "_display", lambda bundle, *_: shown.append(bundle))
        yield importlib.import_module("cca_embed.chapters")


@pytest.fixture
def german(tmp_path):
    path = tmp_path / "fluss.jsonl"
    path.write_text('{"text": "Der Fluss, der Berg."}\n' * 5 + '{"text": "Selten"}\n')
    return path


def test_a_readers_text_keeps_its_raw_lines(common, german):
    text = common.load_corpus(german, min_words=3)
    assert (text.lines[0], text.name, text.n_tokens) == ("Der Fluss, der Berg.", german.name, 21)
    assert text.vocabulary == ["der", "berg", "fluss"]


def test_missing_words_get_distinct_stand_ins(common, german):
    text = common.load_corpus(german, min_words=3)
    assert text.pick("king", "der", "selten") == ["berg", "der", "fluss"]


def test_a_small_text_is_refused_with_the_numbers(common, german):
    with pytest.raises(InputError, match=r"has 3 words .* needs 500"):
        common.load_corpus(german)


def test_benchmarks_apply_to_english_and_give_way_to_a_note_otherwise(common, shown, german):
    english = common.Corpus(common.load_corpus().lines[:3000], "english", is_sample=False)
    assert english.benchmarks_apply()
    assert not shown
    assert not common.load_corpus(german, min_words=3).benchmarks_apply()
    assert "do not apply to fluss.jsonl" in shown[0]["text/html"]


@pytest.mark.parametrize(
    ("value", "spec", "pasted"),
    [(12345, None, "12,345"), (0.5, None, "0.50"), (0.25, ".0%", "25%"), (float("nan"), "", "n/a")],
)
def test_glue_survives_the_literal_eval_of_myst_nb(common, shown, value, spec, pasted):
    common.glue("name", value, spec)
    assert [ast.literal_eval(text) for text in shown[0].values()] == [pasted]


def test_words_stay_text_in_a_table(common, shown):
    common.table(pd.DataFrame({"<i>": ["<b>"]}, index=["<u>"]), "<s>")
    html = shown[0]["text/html"]
    assert all(f"&lt;{tag}&gt;" in html and f"<{tag}>" not in html for tag in "ibus")


def test_a_readers_options_reach_the_lines_and_the_tokens(common, german):
    options = {"source": str(german), "dedupe": True}
    text = common.load_corpus(options, min_words=0)
    assert text.lines == ["Der Fluss, der Berg.", "Selten"]
    assert text.tokens.fields["file"].tolist() == [german.name] * 6
    joined = common.load_corpus(options | {"phrase_list": ["der Berg"]}, min_words=0)
    assert joined.lines == ["der fluss der_berg", "selten"]
