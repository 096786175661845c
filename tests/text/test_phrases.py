import logging
import pickle
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.threads import use_threads
from cca_embed.text import tokenize
from cca_embed.text import tokens as tokens_module
from cca_embed.text.phrases import Joiner, find_phrases, join_phrases, pairs, read_phrase_list
from cca_embed.text.phrases.finding import search_phrases

ENGLISH = ("the", "of", "and", "to", "in", "a", "is", "that")
FRENCH = ("de", "la", "le", "et", "les", "des", "est", "que")
PLANTED = (
    "human rights",
    "of human rights",
    "respect for human rights",
    "respect",
    "respect",
    "the united nations",
    "climate change",
    "rule of law",
    "freedom of the press",
    "papua new guinea",
)


def corpus(planted, function_words=ENGLISH, n_lines=600):
    """Lines of independent words, half of them function words, with one planted run in each."""
    rng = np.random.default_rng(0)

    def filler():
        return [
            rng.choice(function_words) if rng.random() < 0.5 else f"word{rng.integers(300)}"
            for _ in range(8)
        ]

    return [" ".join([*filler(), planted[n % len(planted)], *filler()]) for n in range(n_lines)]


@pytest.fixture(scope="module")
def tokens():
    return tokenize(corpus(PLANTED))


def test_planted_phrases_are_found_and_nothing_else(tokens):
    assert find_phrases(tokens) == (
        "climate change",
        "freedom of the press",
        "human rights",
        "papua new guinea",
        "respect for human rights",
        "rule of law",
        "united nations",
    )


def test_function_words_of_another_language_are_found_by_their_use():
    planted = ["les nations unies", "droits de la femme", "de la", "new york", "pomme de terre"]
    found = find_phrases(tokenize(corpus(planted, FRENCH)))
    assert found == ("droits de la femme", "nations unies", "new york", "pomme de terre")


def test_punctuation_and_line_ends_part_words():
    lines = corpus(["Hong Kong", "yes , sir", "12 000", "salt\npepper"])
    assert find_phrases(tokenize(lines, preprocess="none")) == ("Hong Kong",)


@pytest.mark.parametrize("text", ["one", "one two", "a a a a a a a", "of the " * 9, "x y\n" * 4])
def test_a_tiny_text_has_none(text):
    assert tokenize([text], phrases=True).phrases == ()


def in_parts(tokens, n_parts):
    """What a cluster does: the parts end at line ends, and their blocks end anywhere."""
    ids = np.concatenate(list(tokens.blocks()))
    ends = np.flatnonzero(ids == tokens_module.LINE_END) + 1
    parts = [*np.split(ids, ends[len(ends) // n_parts :: len(ends) // n_parts]), ids[:0]]

    def reduce(*functions):
        count, add, finish = pickle.loads(pickle.dumps(functions))
        first, *rest = (count(np.array_split(part, 40)) for part in parts)
        return finish(add([first, add(rest)]))

    return reduce


def test_parts_give_the_phrases_of_the_whole(tokens):
    found = search_phrases(tokens.words, tokens.frequencies, in_parts(tokens, 4))
    assert found == find_phrases(tokens) != ()


def test_pairs_are_counted_exactly_in_any_number_of_passes(tokens, monkeypatch):
    connectors = [tokens.words.index(word) for word in ("of", "the")]
    content = [at for at, word in enumerate(tokens.words) if word not in ENGLISH]
    expected = Counter(
        " ".join(run)
        for line in tokens.lines()
        for length in (2, 3, 4)
        for run in zip(*(line[at:] for at in range(length)), strict=False)
        if not {run[0], run[-1]} & set(ENGLISH) and set(run[1:-1]) <= {"of", "the"}
    )
    found = find_phrases(tokens)
    for budget, threads in [(10**9, 1), (20_000, 3)]:
        monkeypatch.setattr(pairs, "memory_budget", lambda budget=budget: budget)
        with use_threads(threads):
            reduce = in_parts(tokens, 3)
            table = pairs.Pairs(reduce, tokens.frequencies, np.array(content), np.array(connectors))
            frequent, counts = table.frequent(2)
            assert find_phrases(tokens) == found
        first, last = table.ends(frequent)
        runs = np.column_stack((first, table.gaps(frequent), last))
        spelled = [" ".join(tokens.words[at] for at in run if at >= 0) for run in runs]
        assert dict(zip(spelled, counts, strict=True)) == {
            run: count for run, count in expected.items() if count >= 2
        }


def test_the_threshold_is_of_normalised_mutual_information():
    lines = ["hot dog"] * 6 + [f"hot x{n}\ny{n} dog" for n in range(6)] + ["the " * 64]
    score = np.log(100 * 6 / (12 * 12)) / np.log(100 / 6)
    assert find_phrases(tokenize(lines), threshold=score - 0.001) == ("hot dog",)
    assert find_phrases(tokenize(lines), threshold=score + 0.001) == ()
    assert find_phrases(tokenize(lines), min_count=7) == ()


WORDS = st.sampled_from(["a", "b", "c", "a_b", "b_c"])


@settings(settings.get_profile("text"), max_examples=150)
@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=12), min_size=1, max_size=5),
    st.lists(st.lists(WORDS, min_size=2, max_size=4).map(" ".join), max_size=8),
    st.integers(1, 9),
)
def test_the_kernel_joins_as_the_joiner_does(monkeypatch, lines, phrases, block_length):
    monkeypatch.setattr(tokens_module, "BLOCK_LENGTH", block_length)
    joined = join_phrases(tokenize(lines, preprocess="none"), phrases)
    expected = list(map(Joiner(phrases), lines))
    assert list(joined.lines()) == expected
    assert dict(zip(joined.words, joined.frequencies, strict=True)) == Counter(chain(*expected))
    assert [next(joined.take([at]).lines()) for at in range(len(lines))] == expected


def test_the_longest_phrase_from_the_left_wins():
    join = Joiner(["a b", "b c", "a b c d"])
    assert join(["a", "b", "c", "a", "b", "c", "d", "b", "c"]) == ["a_b", "c", "a_b_c_d", "b_c"]


def test_a_list_is_preprocessed_and_its_absent_phrases_are_named(caplog):
    listed = ["Rule of Law", "new_york", ("ice", "cream"), "peace", "Cold War"]
    with caplog.at_level(logging.INFO), pytest.warns(InputWarning, match="1 of 4.*'cold war'"):
        tokens = tokenize(["The rule of law in New York, new_york: ice-cream"], phrase_list=listed)
    assert list(tokens.lines()) == [
        ["the", "rule_of_law", "in", "new_york", "new_york", "ice_cream"]
    ]
    assert tokens.phrases == ("cold war", "ice cream", "new york", "rule of law")
    assert "'peace'" in caplog.text


def test_found_phrases_give_way_to_listed_ones():
    lines = corpus(["human rights", "human rights", "human rights council", "climate change"])
    tokens = tokenize(lines, phrases=True, phrase_list=["rights council"])
    assert tokens.frequencies[tokens.words.index("rights_council")] == 150
    assert "climate change" in tokens.phrases


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeff# my terms\r\nHuman Rights \r\n\r\n“Rule of Law”\r\n".encode()),
        ("a.txt", "human rights\nrule of law".encode("utf-16")),
        ("a.txt", b"1. human rights\n2. rule\xa0of law\n"),
        ("a.txt", b"human rights, rule of law\n"),
        ("a.txt", b"human rights\t120\nrule_of_law\t7\n"),
        ("a.csv", b'phrase,count\n"human rights",120\nrule of law,7\n'),
        ("a.csv", b"human rights\nrule of law\n"),
        ("a.csv", b"human rights;1,5\nrule of law;2\n"),
        ("a.json", b'["human rights", "rule of law"]'),
    ],
)
def test_a_file_as_people_save_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_phrase_list(tmp_path / name) == ("human rights", "rule of law")


def test_a_spreadsheet(tmp_path):
    import pandas as pd

    frame = pd.DataFrame({"term": ["human rights", "rule of law"], "n": [1, 2]})
    frame.to_excel(tmp_path / "a.xlsx")
    assert read_phrase_list(tmp_path / "a.xlsx") == ("human rights", "rule of law")


def test_bad_lists(tmp_path):
    (tmp_path / "words.txt").write_text("peace\nwar\n")
    for bad, message in [
        (tmp_path / "words.txt", "no phrase of two or more words"),
        ("human rights", "not a file"),
        (["human rights", 7], "must hold strings"),
        (True, "a file or a list"),
    ]:
        with pytest.raises(InputError, match=message):
            read_phrase_list(bad)
