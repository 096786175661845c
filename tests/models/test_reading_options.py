"""Units, conditions, repeats and phrases, through models and their counts."""

import pickle
from copy import deepcopy
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from cca_embed import OSCCA, Embeddings, InputError, SmoothedCCA
from cca_embed.counts import merge
from cca_embed.reading.provenance import Provenance
from cca_embed.runtime.archive import open_archive

LISTED = ["w0 w1", "w2 w0 w1"]


@pytest.fixture(scope="module")
def table(zipf_lines):
    lines = zipf_lines(600, 60)
    texts = ["\n".join(lines[i : i + 3]) for i in range(0, 600, 3)]
    return pd.DataFrame({"body": texts, "year": 1900 + np.arange(200)}, index=np.arange(200) + 7)


def vectors(model, source):
    return model.fit(source).embeddings_.vectors.tobytes()


def test_the_options_equal_preparing_the_text_by_hand(table):
    options = {"unit": "document", "where": "year>=1950", "dedupe": True, "text_field": "body"}
    model, twice = SmoothedCCA(5, **options), pd.concat([table, table])
    expected = vectors(SmoothedCCA(5), [text.replace("\n", " ") for text in table.body[50:]])
    for made in (twice, model.tokenize(twice), model.scan(twice), model.count(twice)):
        assert vectors(model, made) == expected
    recorded = model.embeddings_.metadata["parameters"]
    assert (
        vectors(SmoothedCCA(**recorded, text_field="body"), twice[twice.year >= 1950]) == expected
    )
    assert model.scan_key() != SmoothedCCA(5, **options | {"where": "year>1"}).scan_key()


def test_no_file_or_pickle_names_what_was_left_out(table, tmp_path):
    named = table.assign(patient=["Jane Roe", "Ann Poe"] * 100)
    model = OSCCA(
        5, text_field="body", where="patient!=Jane Roe", phrase_list=["jane roe", "w0 w1"]
    )
    for name, part in [("a", named[:100]), ("b", named[100:])]:
        model.count(part).save(tmp_path / f"{name}.npz")
    merged = OSCCA(5).fit(merge([tmp_path / "a.npz", tmp_path / "b.npz"])).embeddings_
    model.fit(named).embeddings_.save(tmp_path / "model.npz")
    assert merged.metadata["provenance"] == model.embeddings_.metadata["provenance"]
    assert len(Provenance.from_json(merged.metadata["provenance"]).kept) == 8 * 100
    for stored in (
        *map(pickle.dumps, [model, model.count(named)]),
        *(path.read_bytes() for path in tmp_path.iterdir()),
    ):
        assert b"jane" not in stored.lower()
    restored = pickle.loads(pickle.dumps(model))
    with pytest.raises(InputError, match="leaves out `where`"):  # never a fit to everybody
        clone(restored).fit(named)
    assert deepcopy(model).partial_fit(named[:10]).where == model.where


def test_unit_and_phrases_pass_through_merged_files_into_the_model(table, tmp_path):
    model = SmoothedCCA(5, unit="document", phrase_list=LISTED)
    for name, part in [("a", table.body[:80]), ("b", table.body[80:]), ("whole", table.body)]:
        model.count(part).save(tmp_path / f"{name}.npz")
    merge([tmp_path / "b.npz", tmp_path / "a.npz"]).save(tmp_path / "sum.npz")
    assert (tmp_path / "sum.npz").read_bytes() == (tmp_path / "whole.npz").read_bytes()
    SmoothedCCA(5).fit(tmp_path / "sum.npz").embeddings_.save(tmp_path / "model.npz")
    loaded = Embeddings.load(tmp_path / "model.npz")
    assert loaded.vectors.tobytes() == vectors(model, table.body)
    assert (loaded.words[loaded.index("W0 w1")], loaded.metadata["unit"]) == ("w0_w1", "document")


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"unit": "document"}, "unit is document in"), ({"phrase_list": LISTED}, "joins 'w0 w1'")],
)
def test_other_units_and_phrases_do_not_add_up(table, tmp_path, options, cause):
    for name, chosen in [("plain", {}), ("other", options)]:
        OSCCA(**chosen).count(table.body).save(tmp_path / f"{name}.npz")
        with open_archive(tmp_path / f"{name}.npz") as archive:
            assert archive.header["format_version"] == 3
    with pytest.raises(InputError, match=cause):
        merge([tmp_path / "plain.npz", tmp_path / "other.npz"])
    with pytest.raises(InputError, match=cause):
        OSCCA(5).fit(table.body).set_params(**options).partial_fit(table.body)


@pytest.mark.parametrize(
    "option",
    [
        {"unit": "document"},
        {"where": "a=1"},
        {"dedupe": True},
        {"phrases": True},
        {"phrase_list": LISTED},
    ],
)
def test_an_option_that_counts_cannot_honour_is_refused(table, option):
    counts = OSCCA().count(table.body)
    with pytest.raises(InputError, match=f"`{next(iter(option))}.* acts on the text"):
        OSCCA(5, **option).fit(counts)
    with pytest.raises(InputError, match="needs the text itself"):
        OSCCA().tokenize(counts)


def test_partial_fit_joins_the_phrases_of_the_first_text(zipf_lines):
    def text(seed, phrase):
        lines = zipf_lines(1500, 400, seed)
        return [f"{a} {phrase} {b}" if i % 9 else a for i, (a, b) in enumerate(pairwise(lines))]

    first, second = text(0, "solar wind"), text(1, "dark matter") + ["w1 solar wind w2"] * 9
    model = OSCCA(5, phrases=True).fit(first)
    found = model.embeddings_.phrases
    assert "solar wind" in found
    grown = model.partial_fit(second).embeddings_
    assert (grown.phrases, "dark_matter" in grown.words) == (found, False)
    assert grown.vectors.tobytes() == vectors(OSCCA(5, phrase_list=found), first + second)


def test_transform_takes_tables_and_records_and_gives_zeros_for_gaps(table):
    gappy = table.assign(body=[None, np.nan, pd.NA, *table.body[3:]])
    model = OSCCA(5, text_field="body", where="year>=1950").set_output(transform="pandas")
    frame = model.fit_transform(gappy)
    assert frame.index.equals(table.index)
    assert not frame.iloc[:3].to_numpy().any()
    np.testing.assert_array_equal(frame.iloc[3:], model.transform(list(table.body[3:])))
    np.testing.assert_array_equal(frame, model.transform(gappy.to_dict("records")))


def test_transform_joins_several_text_fields(table):
    both = table.assign(title=["w1 w2", None] * 100)
    model = OSCCA(5, text_field=["title", "body"]).fit(both)
    by_hand = model.transform(
        [f"{title} {body}" for title, body in zip(["w1 w2", ""] * 100, table.body, strict=True)]
    )
    for source in (both, both.to_dict("records")):
        np.testing.assert_allclose(model.transform(source), by_hand, atol=1e-6)


def test_refit_holds_the_vocabulary_and_leaves_the_model(table):
    model = OSCCA(5, min_count=60, where="year<0", oversampling=60)
    tokens = OSCCA(text_field="body").tokenize(table)
    sample = tokens.take(np.arange(40).repeat(2), keep_vocabulary=True)
    free = OSCCA(5, min_count=1, max_vocab=30, oversampling=60).fit(list(sample.lines()))
    words = ["absent", *free.embeddings_.words[::-1]]
    held = model.refit(sample, words)
    assert (held.words, hasattr(model, "n_entries_")) == (words[1:], False)
    np.testing.assert_allclose(held.vectors[::-1], free.embeddings_.vectors, atol=1e-4)
