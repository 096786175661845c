"""The models do not inherit from ``BaseEstimator``, so scikit-learn's tools are tried on them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.utils import estimator_html_repr

import cca_embed
from cca_embed import OSCCA, InputError, SmoothedCCA

TOPICS = [["river", "boat", "fish", "water"], ["loan", "cash", "debt", "money"]]
LABELS = np.arange(40) % 2
TEXTS = [
    " ".join(np.random.default_rng(i).choice([*TOPICS[y], "the"], 9)) for i, y in enumerate(LABELS)
]
TABLE = pd.DataFrame({"text": TEXTS, "year": 2000}, index=np.arange(40) + 100)


@pytest.mark.parametrize("routing", [False, True])
def test_a_search_tunes_the_model_and_pickles(routing):
    pipeline = make_pipeline(SmoothedCCA(), LogisticRegression())
    search = GridSearchCV(
        pipeline, {"smoothedcca__n_components": [2, 3]}, cv=2, error_score="raise"
    )
    with sklearn.config_context(enable_metadata_routing=routing):
        search.fit(TEXTS, LABELS)
    assert pickle.loads(pickle.dumps(search)).score(TEXTS, LABELS) > 0.9
    assert "SmoothedCCA" in estimator_html_repr(search)


def test_frames_keep_their_index_and_name_their_columns():
    expected = np.hstack([model(2).fit_transform(TEXTS) for model in (SmoothedCCA, OSCCA)])
    union = make_union(SmoothedCCA(2), OSCCA(2))
    columns = make_column_transformer((union, "text"), remainder="passthrough")
    frame = clone(make_pipeline(columns).set_output(transform="pandas")).fit_transform(TABLE)
    assert frame.index.equals(TABLE.index)
    assert frame.columns[2] == "featureunion__oscca__oscca0"
    np.testing.assert_array_equal(frame.iloc[:, :4], expected)


def test_the_global_output_setting_gives_way_to_the_models_own():
    model = OSCCA(2).fit(TEXTS)
    with sklearn.config_context(transform_output="pandas"):
        assert list(model.transform(TEXTS).columns) == ["oscca0", "oscca1"]
        assert isinstance(model.set_output(transform="default").transform(TEXTS), np.ndarray)


def test_a_table_or_a_path_is_not_taken_for_documents():
    with pytest.raises(InputError, match="no field 'text'"):
        OSCCA(2).fit(TEXTS).transform(TABLE[["year"]])
    with pytest.raises(InputError, match="call fit"):
        OSCCA(2).fit_transform("articles/")


@pytest.mark.parametrize("more", [[], TEXTS[:5]])
def test_a_pickle_holds_none_of_the_text(more):
    model = SmoothedCCA(2).fit([*TEXTS, "the patient wolfgang has a loan"])
    model = model.partial_fit(more) if more else model
    stored = pickle.dumps(model)
    assert b"wolfgang" not in stored and b"Tokens" not in stored and b"Counts" not in stored
    restored = pickle.loads(stored)
    np.testing.assert_array_equal(restored.transform(TEXTS), model.transform(TEXTS))
    with pytest.raises(InputError, match="no longer has its earlier text"):
        restored.partial_fit(TEXTS)
    model.partial_fit(TEXTS)  # pickling took nothing from the model itself


def test_tokens_that_the_caller_holds_are_never_released():
    tokens = SmoothedCCA().tokenize(TEXTS)
    first, second = (SmoothedCCA(2).fit(tokens, keep_text=False).wv.vectors for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_an_unseeded_path_records_the_seed_that_repeats_it():
    _, (_, last) = OSCCA(2, oversampling=0, random_state=None).fit_path(TEXTS, [0, 1])
    again = OSCCA(**last.metadata["parameters"]).fit(TEXTS).embeddings_
    np.testing.assert_array_equal(again.vectors, last.vectors)


def test_completion_offers_the_lazy_names():
    assert set(cca_embed.__all__) <= set(dir(cca_embed))
