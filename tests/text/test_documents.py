"""Documents and fields through tokenising, against tokenising each document on its own."""

import pickle
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.runtime.errors import InputError, InputWarning
from cca_embed.runtime.memory import use_memory
from cca_embed.text import join_phrases, preprocess, tokenize
from cca_embed.text import tokens as tokens_module
from cca_embed.text.tokens import LINE_END

PIECES = ["a", "b", "Cat", "dogs.", "é", "!", ".", " ", " ", " ", "\n", "\r\n", "\xa0"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=8).map(
    lambda texts: [*texts, "a b a b", ""]
)
properties = settings(settings.get_profile("text"), max_examples=40)


def documents(tokens):
    """Each document's words, with | for a line end."""
    ids = np.concatenate([np.empty(0, np.int32), *tokens.blocks()])
    assert tokens.document_starts[0] == 0
    assert tokens.document_starts[-1] == len(ids)
    parts = np.split(ids, tokens.document_starts[1:-1])[: tokens.n_documents]
    return [["|" if i == LINE_END else tokens.words[i] for i in part] for part in parts]


def alone(text, scheme="default"):
    try:
        return [
            word for line in tokenize([text], preprocess=scheme).lines() for word in [*line, "|"]
        ]
    except InputError:
        return []


def numbered(texts, **options):
    return tokenize([{"text": text, "n": n} for n, text in enumerate(texts)], **options)


def assert_same(tokens, expected):
    assert tokens.words == expected.words
    assert tokens.frequencies.tolist() == expected.frequencies.tolist()
    assert [b.tolist() for b in tokens.blocks()] == [b.tolist() for b in expected.blocks()]
    assert tokens.document_starts.tolist() == expected.document_starts.tolist()


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(tokens_module, "BLOCK_LENGTH", 7)


@properties
@given(
    TEXTS,
    st.sampled_from(["default", "none", "split-sentences,keep-words,drop-short-sentences"]),
    st.integers(1, 30),
)
def test_each_document_holds_its_own_words(cut_every, texts, scheme, size):
    expected = [alone(text, scheme) for text in texts]
    cut_every(size)
    tokens = numbered(texts, preprocess=scheme)
    assert documents(tokens) == expected
    assert tokens.fields["n"].tolist() == list(range(len(texts)))
    assert tokens.document_lengths.tolist() == [len(d) - d.count("|") for d in expected]


def test_fields_stay_aligned_when_rare_words_empty_a_document(monkeypatch):
    monkeypatch.setattr(preprocess, "MIN_WORD_COUNT", 2)
    texts = ["Unique words only.", "Cats chase mice. Cats. Mice chase.", "", "Mice chase cats"]
    tokens = numbered(
        texts, preprocess="split-sentences,default,drop-rare-words,drop-short-sentences"
    )
    assert tokens.document_lengths.tolist() == [0, 5, 0, 3]
    assert list(tokens.where("n=3").lines()) == [["mice", "chase", "cats"]]


@properties
@given(TEXTS, st.lists(st.integers(0, 99), max_size=12))
def test_taking_equals_reading_those_documents(texts, draws):
    chosen = [*(draw % len(texts) for draw in draws), -2]
    tokens = numbered(texts)
    taken, kept = tokens.take(chosen), tokens.take(chosen, keep_vocabulary=True)
    assert_same(taken, tokenize([texts[n] for n in chosen]))
    assert taken.fields["n"].tolist() == [n % len(texts) for n in chosen]
    assert taken.texts(range(len(chosen))) == [texts[n] for n in chosen]
    assert kept.words == tokens.words
    assert documents(kept) == documents(taken)
    counts = Counter(word for line in taken.lines() for word in line)
    assert kept.frequencies.tolist() == [counts[word] for word in tokens.words]


def test_taking_by_mask_nothing_and_too_much():
    tokens = numbered(["a b", "c", "d"])
    assert tokens.take([True, False, True]).take([1]).fields["n"].tolist() == [2]
    assert (tokens.take([]).n_documents, tokens.take([]).words) == (0, [])
    for wrong in ([3], [True], [0.5], ["a"]):
        with pytest.raises(InputError, match="of the 3 documents"):
            tokens.take(wrong)


def test_a_resample_draws_documents_with_replacement():
    tokens = numbered([f"w{n} x" for n in range(400)])
    sample = tokens.resample(1)
    drawn = sample.fields["n"].tolist()
    assert documents(sample) == [[f"w{n}", "x", "|"] for n in drawn]
    assert len(drawn) == 400
    assert len(set(drawn)) == pytest.approx(400 * (1 - 1 / np.e), rel=0.08)
    assert drawn == tokens.resample(1).origins.tolist() != tokens.resample(2).origins.tolist()


@properties
@given(TEXTS, st.integers(1, 6))
def test_splitting_keeps_the_tokens_and_the_fields(texts, size):
    tokens = numbered(texts)
    split = tokens.split_documents(size)
    parents, lengths, parts = split.fields["n"].to_numpy(), split.document_lengths, documents(split)
    for n, whole in enumerate(documents(tokens)):
        own = np.flatnonzero(parents == n)
        assert [word for at in own for word in parts[at]] == whole
        assert (lengths[own[:-1]] >= size).all()
        assert lengths[own[-1]] > 0 or not whole
    assert lengths.max() <= size + size // 2
    closed = [[*part, "|"] if part and part[-1] != "|" else part for part in parts]
    assert documents(split.take(range(split.n_documents))) == closed


def test_splitting_prefers_line_ends():
    split = tokenize(["a b c d e\nf g h i j k l m\nn"]).split_documents(4)
    assert ["".join(part) for part in documents(split)] == ["abcde|", "fghi", "jklm|", "n|"]


@properties
@given(TEXTS)
def test_documents_stay_in_step_when_phrases_are_joined(texts):
    joined = join_phrases(numbered(texts), ["a b"])
    expected = [" ".join(["", *alone(text), ""]) for text in texts]
    for _ in range(2):  # neighbouring phrases share a space
        expected = [text.replace(" a b ", " a_b ") for text in expected]
    assert documents(joined) == [text.split() for text in expected]


def test_the_head_keeps_the_fields_of_its_documents():
    head = numbered(["a b", "c d e", "f"]).head(3)
    assert documents(head) == [["a", "b", "|"], ["c", "|"]]
    assert head.fields["n"].tolist() == [0, 1]


def test_fields_spill_and_pickle():
    records = [
        {"text": f"w{n} x", "n": n, **dict.fromkeys("abcdefghij", f"{n:05}" * 200)}
        for n in range(600)
    ]
    with use_memory("300MB"):
        tokens = tokenize(iter(records))
    batches = tokens._documents.table.batches
    assert all(batch._shelf and batch.load()[0].nbytes < 2**22 for batch in batches)
    copy = pickle.loads(pickle.dumps(tokens))
    assert copy.where("n>597").fields["j"].tolist() == ["00598" * 200, "00599" * 200]


def test_a_data_frame_gives_its_columns_and_named_index():
    frame = pd.DataFrame(
        {"Body": ["a b", "c d", "e f"], 7: [[1], [2], [2]], "day": pd.to_datetime(["2001"] * 3)},
        index=pd.Index(["x", "y", "z"], name="id"),
    )
    tokens = tokenize(frame, text_field="body", where="id!=x")
    assert list(tokens.lines()) == [["c", "d"], ["e", "f"]]
    assert list(tokens.fields.columns) == ["id", "7", "day"]
    assert tokens.fields["id"].tolist() == ["y", "z"]
    assert tokens.texts([1]) == ["e f"]
    assert list(tokens.groupby("7")) == ["[2]"]
    assert tokenize(frame["Body"]).labels("id").tolist() == ["x", "y", "z"]
    with pytest.raises(InputError, match=r"no field 'text'.*'Body', '7', 'day'"):
        tokenize(frame)


@pytest.mark.parametrize("gap", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
@pytest.mark.parametrize(
    "make",
    [
        lambda texts: iter(texts),
        lambda texts: pd.Series(texts, dtype=object),
        lambda texts: pd.DataFrame({"text": texts}),
        lambda texts: [{"text": text} for text in texts],
        lambda texts: [text.split() if isinstance(text, str) else text for text in texts],
    ],
)
def test_missing_documents_are_skipped_with_a_count(gap, make):
    with pytest.warns(InputWarning, match="Skipped 2 documents"):
        tokens = tokenize(make([gap, "a b", gap, "c"]))
    assert documents(tokens) == [[], ["a", "b", "|"], [], ["c", "|"]]


def test_a_column_of_nothing_but_gaps_is_refused():
    with pytest.raises(InputError, match="all 2 documents"):
        tokenize(pd.Series([None, None]))


def labels(values, bins=None):
    found = tokenize([{"text": "a b", "x": value} for value in values]).labels("X", bins)
    groups = found.categories.tolist()
    return groups, [groups[code] if code >= 0 else None for code in found.codes]


@pytest.mark.parametrize(
    ("values", "bins", "groups"),
    [
        (["10", "9", 9.0, " 2.5"], None, [2.5, 9, 10]),
        (["part10", "Part2", "part1"], None, ["part1", "Part2", "part10"]),
        (["007", "7"], None, ["007", "7"]),
        (["NA", "US"], None, ["NA", "US"]),
        ([True, False], None, ["False", "True"]),
        (["May 3, 2001", "April 9, 2002"], None, ["2001-05-03", "2002-04-09"]),
        ([1999, "1990", 2000, -1], 10, [-10, 1990, 2000]),
        ([0.3, 0.29], 0.1, [0.2, 0.3]),
        (["1987-05-01T10:00:00Z", "3/4/1991", "5 May 2003"], 10, [1980, 1990, 2000]),
        ([pd.Timestamp("2020-12-31"), "Wed Oct 10 20:19:24 +0000 2018"], 1, [2018, 2020]),
    ],
)
def test_groups_have_a_natural_order(values, bins, groups):
    with warnings.catch_warnings(action="error"):
        assert labels(values, bins)[0] == groups


def test_documents_without_a_value_are_in_no_group():
    with pytest.warns(InputWarning, match=r"3 of 4 documents are in no group.*'unknown'"):
        assert labels([1995, None, "", "unknown"], 10) == ([1990], [1990, None, None, None])


def test_groups_that_cannot_be_made():
    for values, bins, message in [
        (["red"], 10, "numbers and dates.*'red'"),
        ([None], None, "No document has a value"),
        ([1], 0, "above 0"),
    ]:
        with pytest.raises(InputError, match=message):
            labels(values, bins)
    with pytest.raises(InputError, match=r"no field 'year'\. Their fields are: 'n'"):
        numbered(["a b"]).labels("year")
    with pytest.raises(InputError, match="no field 'year', nor any other"):
        tokenize(["a b"]).groupby("year")


def test_options_apply_to_tokens_once():
    options = {"where": "n>0", "dedupe": True, "unit": "document", "phrase_list": ["c d"]}
    tokens = numbered(["a b", "c\nd e"], **options)
    assert tokenize(tokens, **options) is tokens
    plain = numbered(["a b", "c d e"])
    assert_same(tokenize(plain, where="n>0", phrase_list=["c d"]), tokens)
    for option in ({"dedupe": True}, {"unit": "paragraph"}):
        with pytest.raises(InputError, match="made without"):
            tokenize(plain, **option)


def places(tokens, word):
    return np.flatnonzero(np.concatenate(list(tokens.blocks())) == tokens.words.index(word))


def test_passages_are_the_original_text():
    texts = [
        "Nothing here.",
        "We back Human Rights, always.\nThey don't: “human\nrights” bore them.",
    ]
    tokens = numbered(texts, unit="document", phrase_list=["human rights"])
    tokens = tokens.take([1]).split_documents(7)
    assert tokens.passages(places(tokens, "human_rights"), 2) == [
        ("We back", "Human Rights,", "always. They"),
        ("They don't:", "“human rights”", "bore them."),
    ]
    with pytest.raises(InputError, match="hold no token"):
        tokens.passages([tokens.document_starts[-1] - 1])


def test_passages_are_found_across_chunks_and_dropped_words(tmp_path, cut_every, monkeypatch):
    monkeypatch.setattr(preprocess, "MIN_WORD_COUNT", 2)
    path = tmp_path / "text.txt"
    path.write_text("One RED fox, two RED hens; a fox sees hens")
    cut_every(5, 5)
    tokens = tokenize(path, preprocess="default,drop-rare-words")
    assert tokens.passages(places(tokens, "red"), 2) == [
        ("One", "RED", "fox, two"),
        ("fox, two", "RED", "hens; a"),
    ]
    path.unlink()
    with pytest.warns(InputWarning, match="original text is not available"):
        assert tokens.passages([0], 2) == [("", "red", "fox red")]


def test_an_iterator_gives_no_text_again():
    tokens = tokenize(iter(["Red, Fox!"]))
    assert tokens.texts([0]) == [None]
    assert tokens.passages([1]) == [("red", "fox", "")]
