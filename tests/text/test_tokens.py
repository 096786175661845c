import os
import pickle
import re
import subprocess
import sys
from collections import Counter
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.memory import use_memory
from cca_embed.runtime.threads import use_threads
from cca_embed.text import get_preprocessor, preprocess, split_sentences, tokenize
from cca_embed.text import string_table as pieces
from cca_embed.text import tokens as tokens_module

SEEDED = settings.get_profile("text")
AWKWARD = [
    *"aZ9_ .!?'-\n\r\t=éİΣß中😀",
    *"\xa0\u2028\u3000\x85\x1c\u0301\u0307\u0338\u200d\xad\ufeff",
    *[
        "It's ",
        "Dr. ",
        "end. ",
        " . ",
        "www.a.org",
        "1,5",
        "rivers ",
        "The ",
        "longerthanseven",
        "x" * 16,
        "n’t",
        "'s",
        "Ã¼",
        "Ã\xa0",
        "<b>",
        "&amp;",
        "a.co/",
    ],
]
TEXTS = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=60).map("".join)


def lines(source, **options):
    return list(tokenize(source, **options).lines())


def slowly(text, spec):
    """The definition: plain Python, a line and a word at a time."""
    preprocessor = get_preprocessor(spec)
    steps = preprocessor.steps
    units = split_sentences(text) if "split-sentences" in steps else re.split("[\r\n]", text)
    found = [preprocessor.words(unit) for unit in units]
    if "drop-rare-words" in steps:
        counts = Counter(chain.from_iterable(found))
        found = [[w for w in line if counts[w] >= preprocess.MIN_WORD_COUNT] for line in found]
    return [line for line in found if len(line) >= (2 if "drop-short-sentences" in steps else 1)]


def assert_holds(tokens, expected):
    counts = Counter(chain.from_iterable(expected))
    assert list(tokens.lines()) == expected
    assert tokens.words == sorted(counts, key=lambda word: (-counts[word], word))
    assert tokens.frequencies.tolist() == [counts[word] for word in tokens.words]
    assert tokens.frequencies.dtype == np.int64


def zipfian_text(n_tokens, seed=0):
    rng = np.random.default_rng(seed)
    ends = rng.choice([" ", "\n", ". ", "é "], n_tokens, p=[0.85, 0.05, 0.05, 0.05])
    ranks = rng.zipf(1.1, n_tokens) % 10**12
    return "".join(f"W{rank:x}{end}" for rank, end in zip(ranks.tolist(), ends, strict=True))


@pytest.mark.parametrize("scheme", ["none", "default", "terms", "light", "heavy"])
@SEEDED
@given(text=TEXTS, size=st.integers(1, 40), block=st.integers(1, 9))
def test_compiled_path_equals_the_definition_wherever_it_is_cut(
    tmp_path, monkeypatch, cut_every, scheme, text, size, block
):
    cut_every(size)
    monkeypatch.setattr(tokens_module, "BLOCK_LENGTH", block)
    monkeypatch.setattr(preprocess, "MIN_WORD_COUNT", 2)
    text = f"river bank river bank {text}"
    (tmp_path / "corpus").write_bytes(text.encode())
    for source in (tmp_path / "corpus", [text]):
        assert_holds(tokenize(source, preprocess=scheme, unit="line"), slowly(text, scheme))


def test_every_unicode_space_separates_and_nothing_else_does():
    characters = [chr(code) for code in range(0x3100) if chr(code) not in "\r\n"]
    text = "x".join(characters)
    assert lines([text], preprocess="none") == [text.split()]


def test_a_vocabulary_that_outgrows_the_tables_is_exact_at_any_thread_count(cut_every):
    text = zipfian_text(160_000)
    with use_threads(1):
        whole = tokenize([text], unit="line")
    assert len(whole.words) > 2**16
    assert_holds(whole, [re.findall(r"\w+", line) for line in text.lower().splitlines()])
    cut_every(50_000)
    with use_threads(3):
        cut = tokenize([text], unit="line")
    assert cut.words == whole.words
    assert [b.tobytes() for b in cut.blocks()] == [b.tobytes() for b in whole.blocks()]


def test_the_limit_on_distinct_tokens(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_PIECES", 2**16)
    with pytest.raises(InputError, match="over 65,536 distinct tokens"):
        tokenize([" ".join(map(str, range(2**16 + 1)))])


def test_processes_give_the_same_tokens_from_a_script_without_a_main_guard(tmp_path):
    """The script also runs under another hash seed and an ASCII locale."""
    text = zipfian_text(3000)
    (tmp_path / "corpus").write_bytes(text.encode())
    (tmp_path / "script.py").write_text(
        "import pickle, sys\n"
        "from cca_embed.runtime.threads import use_threads\n"
        "from cca_embed.text import indexing, tokenize\n"
        "indexing.BYTES_PER_PROCESS = indexing.BATCH_PIECES = 300\n"
        "with use_threads(2):\n"
        "    tokens = tokenize('corpus', preprocess='light')\n"
        "assert 'contractions' not in sys.modules  # the workers did that\n"
        "sys.stdout.buffer.write(pickle.dumps(tokens))\n"
    )
    env = os.environ | {"PYTHONHASHSEED": "7", "LC_ALL": "C", "PYTHONUTF8": "0"}
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=env)
    assert_holds(pickle.loads(output), slowly(text, "light"))


def test_one_long_line_comes_in_bounded_blocks_and_spills(tmp_path, monkeypatch, cut_every):
    cut_every(5000)
    monkeypatch.setattr(tokens_module, "BLOCK_LENGTH", 1000)
    words = zipfian_text(20_000).split()
    (tmp_path / "text8").write_text(" ".join(words), encoding="utf-8")
    with use_memory("100MB"):
        tokens = tokenize(tmp_path / "text8", preprocess="none")
    assert_holds(tokens, [words])
    assert max(map(len, tokens.blocks())) == 1000
    assert next(tokens.blocks()) is not next(tokens.blocks())  # each is read back from disk


def test_ties_run_by_code_point_however_long_the_shared_start():
    words = ["x" * n + end for n in (1, 15, 16, 17) for end in ("😀", "\uffff", "é", "a", "\0", "")]
    assert tokenize([words], preprocess="none").words == sorted(words)


def test_long_pieces_that_differ_in_one_byte_stay_apart():
    words = [
        f"{'x' * at}y{'x' * (n - at)}" for n in (7, 11, 12, 16, 70, 130) for at in range(n + 1)
    ]
    assert_holds(tokenize([" ".join(words * 2)], preprocess="none"), [words * 2])


@SEEDED
@given(st.lists(st.lists(st.text(st.sampled_from("a B\n\r\0\xa0\xffé\ud800"), max_size=9))))
def test_token_lists_stay_as_given_without_preprocessing(lists):
    lists = [["New York"], *lists]
    expected = [kept for line in lists if (kept := [token for token in line if token])]
    assert_holds(tokenize(lists, preprocess="none"), expected)


def test_token_lists_are_otherwise_normalised():
    assert lines([("The", ",", "Cafe\u0301\nbar"), iter(["x"])]) == [["the", "café", "bar"], ["x"]]


@pytest.mark.parametrize("wrap", [list, tuple, iter, np.array, pd.Series])
def test_strings_are_documents_and_never_letters(wrap):
    assert lines(wrap(["Red roses", "", "word", "two\nlines"])) == [
        ["red", "roses"],
        ["word"],
        ["two"],
        ["lines"],
    ]


def test_special_looking_tokens_are_ordinary_words():
    assert lines(["<unk> </s> nan NULL"], preprocess="none") == [["<unk>", "</s>", "nan", "NULL"]]
    assert lines(["<unk> </s> nan NULL"]) == [["unk", "nan", "null"]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "0 words"),
        (iter([]), "only once"),
        (["", " ?! "], "0 words"),
        (["«»"], '`preprocess="none"`'),
        (["a", 1.5], "Item 1 .* float"),
        ([["a"], "b c"], "Item 1 .* str"),
        ([["a", 3]], "token of type int"),
        ([b"bytes"], "Item 0 .* bytes"),
        (7, "type int"),
        ({"text": "a"}, "type dict"),
        (pd.DataFrame({"body": ["a"]}), "`text_field`.*'body'"),
        ("This is the text itself, not a path. " * 200, "put it in a list"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_sources_that_cannot_be_read(source, message):
    with pytest.raises(InputError, match=message):
        tokenize(source)


def test_heavy_says_when_it_dropped_everything():
    with pytest.raises(InputError, match=r'all 3 words .* `preprocess="light"`'):
        tokenize(["Rivers flood valleys."], preprocess="heavy")


def test_file_names_in_a_list_of_strings_get_a_warning():
    with pytest.warns(InputWarning, match="pathlib.Path"):
        tokenize([__file__])


@pytest.mark.parametrize("n_tokens", range(1, 10))
def test_head_equals_tokenising_less_text(monkeypatch, n_tokens):
    monkeypatch.setattr(tokens_module, "BLOCK_LENGTH", 3)
    text = "z b b\nz a\nz z c"
    start = "".join(re.findall(r"\w\s?", text)[:n_tokens])
    assert_holds(tokenize([text]).head(n_tokens), slowly(start, "default"))


def test_tokens_pass_through():
    tokens = tokenize(["A b"], preprocess="none")
    assert tokenize(tokens) is tokens
    assert tokens.preprocess == "none"
