"""More text and less memory give the same vectors as one ordinary fit."""

import re

import numpy as np
import pytest
from sklearn.base import clone

from cca_embed import OSCCA, InputError, SmoothedCCA

both_models = pytest.mark.parametrize("model", [SmoothedCCA(12), OSCCA(12)], ids=repr)


def vectors(model, source, **settings):
    return clone(model).set_params(**settings).fit(source).embeddings_.vectors


@pytest.fixture(scope="module")
def lines(zipf_lines):
    return zipf_lines(6000, 5000)


@both_models
def test_partial_fit_equals_one_fit(model, lines):
    grown = clone(model).fit(lines[:2000])
    known = len(grown.embeddings_)
    grown.partial_fit(lines[2000:2500]).partial_fit(iter(lines[2500:]))
    assert len(grown.embeddings_) > known
    np.testing.assert_array_equal(grown.embeddings_.vectors, vectors(model, lines))


def test_a_failed_partial_fit_changes_nothing(lines):
    model = SmoothedCCA(12).partial_fit(lines[:3000])
    with pytest.raises(InputError, match="at most"):
        model.set_params(n_components=4000).partial_fit(["other words"] * 9)
    model.set_params(n_components=12).partial_fit(lines[3000:])
    np.testing.assert_array_equal(model.embeddings_.vectors, vectors(model, lines))


@both_models
def test_the_budget_named_in_the_refusal_gives_the_same_bytes(model, lines):
    with pytest.raises(InputError, match="need `memory=") as refusal:
        vectors(model, lines, memory="1MB")
    needed = re.search(r'memory="(\w+)"', str(refusal.value))[1]
    np.testing.assert_array_equal(vectors(model, lines, memory=needed), vectors(model, lines))
