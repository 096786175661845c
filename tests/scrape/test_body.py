import gzip
import itertools
import tracemalloc
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cca_embed.scrape.body import read_body
from cca_embed.scrape.outcomes import PageError

PACKINGS = [
    ("", lambda data: data),
    ("gzip", gzip.compress),
    ("", gzip.compress),
    ("gzip", lambda data: gzip.compress(gzip.compress(data))),
    ("gzip", lambda data: gzip.compress(data[:3]) + gzip.compress(data[3:])),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
]


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(st.binary(max_size=300), st.integers(1, 900), st.integers(1, 99), st.sampled_from(PACKINGS))
def test_any_packing_and_chunking_gives_the_page(data, repeats, step, packing):
    page = b"<" + data * repeats
    wire = packing[1](page)
    chunks = (wire[start : start + step] for start in range(0, len(wire), step))
    assert read_body(chunks, packing[0], 10**6) == page


def test_the_limit_applies_during_decompression():
    bomb = gzip.compress(b" " * 30_000_000)
    tracemalloc.start()
    size = len(read_body([bomb], "gzip", 100_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 100_001 and peak < 3_000_000


def test_an_endless_body_is_cut():
    assert len(read_body(itertools.repeat(b"x" * 7), "", 100)) == 101


@pytest.mark.parametrize(
    ("wire", "coding"),
    [(gzip.compress(b"page" * 99)[:-9], "gzip"), (b"\x1f\x8bpage", "gzip"), (b"page", "br")],
    ids=["truncated", "damaged", "unknown"],
)
def test_what_cannot_be_unpacked_is_never_passed_on(wire, coding):
    with pytest.raises(PageError):
        read_body([wire], coding, 1000)
