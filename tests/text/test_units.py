"""Units, wrapped text, and what reading says about a text."""

import json
import re
import textwrap
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.counts import Context, count, merge
from cca_embed.datasets import sample_corpus
from cca_embed.reading.files import find_files
from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.memory import use_memory
from cca_embed.text import UNITS, get_preprocessor, split_sentences, tokenize
from cca_embed.text.findings import report
from cca_embed.text.tokenizing import reading_for, tokenize_share
from cca_embed.text.units import find_cut, join_lines

PIECES = ["a", "a", "B", "é", " ", " ", "\t", "\xa0", "\u3000", "\n", "\n", "\r\n", "\r"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=50).map(lambda pieces: "".join(pieces) + " z")
properties = settings(settings.get_profile("text"), max_examples=50)


def units(text, unit):
    """The definition, in plain Python."""
    text = re.sub("\r\n?", "\n", text)
    parts = {"line": text.split("\n"), "paragraph": re.split(r"\n\s*\n", text), "document": [text]}
    return [part.split() for part in parts[unit] if part.split()]


@properties
@given(st.lists(TEXTS, min_size=1, max_size=3), st.sampled_from(UNITS[1:]), st.integers(1, 9))
def test_units_and_repeats_follow_their_definitions(tmp_path, cut_every, texts, unit, size):
    cut_every(size, size)
    texts = [*texts, texts[0]]
    paths = [tmp_path / f"{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    options = {"preprocess": "none", "unit": unit, "encoding": "utf-8"}
    expected = [tuple(words) for text in texts for words in units(text, unit)]
    with warnings.catch_warnings(action="ignore"):
        for source in (paths, texts):
            assert list(map(tuple, tokenize(source, **options).lines())) == expected
            first = tokenize(source, dedupe=True, **options)
            assert list(map(tuple, first.lines())) == list(dict.fromkeys(expected))
            assert first.n_documents == len(texts)
            assert first.document_lengths[-1] == 0


def test_an_unknown_unit_is_refused():
    with pytest.raises(InputError, match="line, paragraph, document"):
        tokenize(["a b"], unit="sentence")


@pytest.fixture(scope="module")
def paragraphs():
    return sample_corpus()[:200]


def wrap(paragraphs, width=70, gap="\n\n"):
    options = {"break_long_words": False, "break_on_hyphens": False}
    return gap.join(textwrap.fill(paragraph, width, **options) for paragraph in paragraphs)


def lines(source, **options):
    return list(tokenize(source, **options).lines())


def test_counts_of_wrapped_text_split_between_paragraphs_add_up(paragraphs):
    halves = [tokenize([wrap(half)]) for half in (paragraphs[:9], paragraphs[9:20])]
    total = merge([count(half, Context.bag(5)) for half in halves])
    whole = count(tokenize(paragraphs[:20]), Context.bag(5))
    assert total.words == whole.words
    assert (total.matrices[0].to_scipy() != whole.matrices[0].to_scipy()).nnz == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [40, 72, 120])
@pytest.mark.parametrize("end", ["\n", "\r\n", " \n    ", "\n\n"])
def test_wrapped_documents_are_joined_and_the_others_are_not(paragraphs, width, end):
    sentences = "\n".join(split_sentences("\n".join(paragraphs[:100])))
    texts = [sentences, wrap(paragraphs[100:], width).replace("\n", end), sentences[::-1]]
    assert lines(texts) == lines([sentences, *paragraphs[100:], sentences[::-1]], unit="line")


def test_wrapped_text_without_blank_lines_keeps_most_paragraphs_apart(paragraphs):
    ends = [
        set(np.cumsum([*map(len, lines(source))]).tolist())
        for source in ([wrap(paragraphs, gap="\n")], paragraphs)
    ]
    assert ends[0] <= ends[1]
    assert len(ends[0]) > 0.6 * len(ends[1])


@pytest.mark.parametrize(
    "options", [{"unit": "line"}, {"preprocess": "none"}, {"preprocess": "light"}], ids=str
)
def test_lines_can_be_taken_as_given(paragraphs, options):
    text = wrap(paragraphs[:20])
    assert lines([text], **options) == lines(text.split("\n"), **options)
    assert tokenize([text], **options).unit == "line"


def test_sentences_and_bare_tokens_stay_apart(paragraphs):
    sentences = list(dict.fromkeys(split_sentences("\n".join(paragraphs))))
    bare = [" ".join(line) for line in tokenize(sentences).lines()]
    lower = [sentence.lower() for sentence in sentences]
    for given_lines in (paragraphs, sentences, lower, bare):
        for ordered in (given_lines, sorted(given_lines, key=len)):
            assert tokenize(["\n".join(ordered)]).n_lines == len(ordered)


@pytest.mark.parametrize("seed", range(4))
def test_neither_chunks_nor_a_found_cut_change_what_is_joined(paragraphs, seed):
    rng = np.random.default_rng(seed)
    gaps = ["\n", "\n\n", "\r\n", "\n" * 700, "\n\0"]
    text = "".join(
        textwrap.fill(paragraph, rng.choice([50, 60, 60, 9999])) + rng.choice(gaps)
        for paragraph in paragraphs
    )
    data = text.encode().replace(b"\0", b"\xfd")

    def joined(*chunks):
        return b"".join(join_lines(chunks, "auto"))

    whole = joined(data)
    assert whole != data
    cuts = np.sort(rng.integers(len(data), size=60)).tolist()
    assert joined(*(data[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))) == whole
    for start in range(0, 40_000, 10_000):
        cut = start + find_cut(data[start : start + 2**16])
        assert joined(data[:cut]) + joined(data[cut:]) == whole


def test_single_words_get_a_warning_with_the_words_per_line(paragraphs):
    words = [word for word in " ".join(paragraphs).split() if word.isalpha()]
    for source, fix in [(words, "whole texts"), (["\n".join(words)], "`unit=")]:
        with pytest.warns(InputWarning, match=rf"1\.00 words per line.*{fix}") as caught:
            tokenize(source)
        assert len(caught) == 1


def test_parts_are_judged_together(tmp_path):
    for name, record in {"a": {"year": 1}, "b": {"month": 1}}.items():
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"text": "x y", **record}))

    def read(where):
        reading, none = reading_for({"where": where}), get_preprocessor("none")
        parts = [tokenize_share([part], reading, none, "line") for part in find_files(tmp_path)]
        report([findings for _, findings in parts], "the input")
        return [tokens.n_tokens for tokens, _ in parts]

    assert read("year=1") == [2, 0]
    with pytest.raises(InputError, match=r"no field 'day'.*'year', 'month'"):
        read("day=1")
    with pytest.raises(InputError, match="None of the 2 documents"):
        read("year=2")


def test_too_many_distinct_tokens_are_refused_before_the_rest_is_read():
    texts = (" ".join(f"id{n}" for n in range(at, at + 100)) for at in range(0, 10**7, 100))
    with use_memory("100MB"), pytest.raises(InputError, match=r"distinct tokens.*Raise `memory`"):
        tokenize(texts)
    assert next(texts)
