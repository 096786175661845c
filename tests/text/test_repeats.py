import logging
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.counts import Context, count, merge
from cca_embed.runtime.errors import InputError
from cca_embed.text import repeats, tokenize
from cca_embed.text import tokens as tokens_module
from cca_embed.text.repeats import RepeatRule, document_hashes, limit_repeats

FOOTER = "All rights reserved: see our privacy policy and newsletter"
LINES = ["a b c d e f g", "a b c d e f g h", "A, b c d e f g h!", "b a c d e f g h", "z", ""]
DOCUMENTS = st.lists(st.lists(st.sampled_from(LINES), max_size=9).map("\n".join), max_size=9)


def limited(documents):
    """The definition, in plain Python."""
    seen, kept = Counter(), []
    for document in documents:
        kept.append([])
        for line in document.lower().replace(",", "").replace("!", "").split("\n"):
            seen[line] += 1
            if line and (len(line.split()) < 8 or seen[line] <= 5):
                kept[-1].append(line)
    return ["\n".join(lines) for lines in kept]


def contents(tokens):
    blocks = [block.tolist() for block in tokens.blocks()]
    return tokens.words, tokens.frequencies.tolist(), blocks, tokens.document_starts.tolist()


@settings(settings.get_profile("text"))
@given(DOCUMENTS, st.integers(1, 30), st.sampled_from([500, 10**9]))
def test_a_long_line_counts_five_times_at_most(monkeypatch, documents, block_length, budget):
    monkeypatch.setattr(tokens_module, "BLOCK_LENGTH", block_length)
    monkeypatch.setattr(repeats, "memory_budget", lambda: budget)
    documents = ["start", *documents]
    expected = contents(tokenize(limited(documents), preprocess="none"))
    assert contents(tokenize(documents)) == expected
    assert contents(limit_repeats(tokenize(documents, keep_repeats=True))) == expected


def test_parts_with_their_own_vocabularies_find_the_same_repeats():
    documents = [[FOOTER] * 3, ["see see see", FOOTER], ["our our", *[FOOTER] * 3], ["end"]]
    rule, parts = RepeatRule(), [tokenize(part, keep_repeats=True) for part in documents]
    surplus = rule.surplus(lambda: [np.concatenate(list(rule.hashes(part))) for part in parts])
    lines = [line for part in map(rule.drop, parts, surplus) for line in part.lines()]
    assert lines == list(tokenize([text for part in documents for text in part]).lines())
    assert [len(places) for places in surplus] == [0, 0, 2, 0]


def test_it_says_what_it_left_out(caplog):
    with caplog.at_level(logging.INFO, "cca_embed"):
        assert tokenize([FOOTER] * 100).n_lines == 5
    assert "95 repeated lines, which held 95.00%" in caplog.text


@pytest.mark.parametrize("scheme", ["none", "light", "heavy"])
def test_other_schemes_keep_every_copy(scheme):
    assert tokenize([f"{FOOTER} {FOOTER}"] * 20, preprocess=scheme).n_lines == 20


def test_counts_that_keep_repeats_add_up_exactly():
    def counted(n):
        return count(tokenize([FOOTER] * n, keep_repeats=True), Context.bag(2))

    total, whole = merge([counted(4), counted(7)]), counted(11)
    assert whole.n_tokens == 11 * len(FOOTER.split())
    assert (total.matrices[0].to_scipy() != whole.matrices[0].to_scipy()).nnz == 0


def test_dedupe_agrees_with_a_set():
    numbers = np.random.default_rng(0).integers(3000, size=6000).tolist()
    tokens = tokenize([f"n {number}" for number in numbers], dedupe=True)
    assert [int(line[1]) for line in tokens.lines()] == list(dict.fromkeys(numbers))
    with pytest.raises(InputError, match="only one"):
        tokenize(["a b"], dedupe=True, keep_repeats=True)


def test_dedupe_tells_token_lists_apart_by_their_tokens():
    lists = [["a b", "c"], ["a", "b c"], ["a b", "c"], ["ab", "c"], ["c", "ab"]]
    tokens = tokenize(lists, preprocess="none", dedupe=True)
    assert list(tokens.lines()) == [lists[0], lists[1], lists[3], lists[4]]


@pytest.mark.parametrize("block_length", [1, 3, 100])
def test_documents_with_equal_tokens_have_equal_hashes(monkeypatch, block_length):
    monkeypatch.setattr(tokens_module, "BLOCK_LENGTH", block_length)
    hashes = document_hashes(tokenize(["", "a b c", "A\nb, c", "a c b", "", "a b", "a b c", ""]))
    assert [hashes.tolist().index(one) for one in hashes] == [0, 1, 1, 3, 0, 5, 1, 0]
