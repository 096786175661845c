from fractions import Fraction

import numpy as np
import pytest

from cca_embed import InputError, SmoothedCCA
from cca_embed.counts import Context, count, kernels, lexical_matrices
from cca_embed.counts import counts as table
from cca_embed.counts.counting import count_tokens
from cca_embed.runtime.memory import use_memory
from cca_embed.text import tokenize


def test_the_example_of_section_4_1():
    words, W, L, R, C = lexical_matrices(["red rose be red red"], 2)
    assert words == ["be", "red", "rose"]
    assert W.toarray().tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert L.toarray().tolist() == [
        [0, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0],
        [0, 0, 1, 0, 1, 0],
        [1, 0, 0, 0, 0, 1],
        [0, 1, 0, 1, 0, 0],
    ]
    assert R.toarray()[[0, 3, 4]].tolist() == [[0, 0, 1, 1, 0, 0], [0, 1, 0, 0, 0, 0], [0] * 6]
    np.testing.assert_array_equal(C.toarray(), np.hstack([L.toarray(), R.toarray()]))


@pytest.mark.parametrize("seed", range(15))
def test_counts_equal_the_explicit_matrices(zipf_lines, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    lines = zipf_lines(rng.integers(20, 200), rng.choice([3, 70, 9000]), seed)
    h, limits = int(rng.integers(1, 7)), {"min_count": int(rng.integers(1, 4))}
    limits["max_vocab"] = [None, 20][seed % 2]
    monkeypatch.setattr(table, "_BAND_COST", int(rng.choice([4000, 10**6])))
    memory = [None, 32 * 700, 32 * 401][seed % 3]  # segments that end in the middle of lines
    context = Context.positional(h) + Context.bag(h) + Context.bag(h, "flat")
    context += Context.bag(1 + h // 2, "root")
    counts = count(lines, context, **limits, memory=memory, n_jobs=1 + seed % 4)

    words, W, _, _, C = lexical_matrices(lines, h, **limits, alphabetical=False)
    v, by_position = len(words), W.T @ C
    blocks = [by_position[:, i * v : (i + 1) * v] for i in range(2 * h)]
    scale = context.channels[-3].scale
    harmonic = sum(block * (scale // (i % h + 1)) for i, block in enumerate(blocks))
    root = sum(
        block * round(32 / np.sqrt(i % h + 1)) for i, block in enumerate(blocks) if i % h <= h // 2
    )
    assert counts.words == words
    np.testing.assert_array_equal(counts.frequencies, W.sum(axis=0))
    matrices = [*blocks, harmonic, sum(blocks), root]
    for found, expected in zip(counts.matrices, matrices, strict=True):
        assert (found.to_scipy(np.int64) != expected).nnz == 0
        assert found.to_scipy().has_canonical_format

    totals = {}

    def keep(channel, total):
        totals[channel] = total
        return lambda block, rows: block

    with use_memory(memory):
        count_tokens(tokenize(lines), context, **limits, keep=keep)
    assert list(totals.values()) == [matrix.sum() for matrix in matrices]


def test_the_unrolled_loops_count_as_the_general_ones_do(zipf_lines):
    words = " ".join(zipf_lines(2000, 9000)).split()
    cuts = np.sort(np.random.default_rng(0).integers(len(words), size=400))
    tokens = tokenize([" ".join(line) for line in np.split(np.array(words), cuts)])
    usual = SmoothedCCA()._context()
    assert [c.reach for c in usual.channels[::4]] == [kernels.USUAL_REACH, kernels.USUAL_POSITIONS]
    general = count(tokens, usual + Context.bag(1), min_count=2).select(usual)
    assert (count(tokens, usual, min_count=2).tocsr() != general.tocsr()).nnz == 0


def test_a_vocabulary_that_spans_several_groups_of_bits(zipf_lines):
    lines = zipf_lines(3000, 30_000)
    words, W, _, _, C = lexical_matrices(lines, 2, alphabetical=False)
    assert len(words) > 2 * 4096
    assert (count(lines, Context.positional(2)).tocsr() != W.T @ C).nnz == 0


def test_a_rare_word_leaves_a_gap_and_a_line_end_stops_the_window():
    counts = count(["a rare b", "a", "b"], Context.bag(5), min_count=2)
    assert counts.weighted().toarray().tolist() == [[0, 0.5], [0.5, 0]]
    assert counts.n_tokens == 5


def test_restricting_equals_counting_with_the_limits(zipf_lines, monkeypatch):
    monkeypatch.setattr(table, "_BAND_COST", 3000)
    lines, context = zipf_lines(200, 500), Context.bag(3) + Context.positional(1)
    for limits in ({"min_count": 4}, {"max_vocab": 1}, {"max_vocab": 37}):
        late, early = count(lines, context).restrict(**limits), count(lines, context, **limits)
        assert late.words == early.words
        assert (late.tocsr() != early.tocsr()).nnz == 0


def test_counts_past_two_to_the_32_are_exact():
    n, scale = 30_001, Context.bag(16).channels[0].scale
    expected = sum(2 * (n - d) * Fraction(scale, d) for d in range(1, 17))
    assert expected > 2**32
    for memory in (None, 32 * 500):  # each of these segments stays below 2**32; their sum does not
        assert count(["a " * n], Context.bag(16), memory=memory).tocsr()[0, 0] == expected


def test_errors_give_the_numbers():
    with pytest.raises(
        InputError, match=r"occurs 3 times.* 3 tokens has a count of 2.*`min_count`"
    ):
        count(["a b a"], Context.bag(2), min_count=3)
    with pytest.raises(InputError, match="from 1 to 100"):
        Context.bag(101)
