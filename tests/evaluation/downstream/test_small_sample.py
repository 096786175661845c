import numpy as np
import pytest
from sklearn.base import BaseEstimator

from cca_embed import OSCCA
from cca_embed.embeddings import Embeddings
from cca_embed.evaluation.downstream import small_sample_curve
from cca_embed.evaluation.downstream.scoring import FLOOR
from cca_embed.evaluation.downstream.small_sample import MAJORITY, OTHER, type_accuracy
from cca_embed.runtime.errors import InputError


@pytest.fixture(scope="module")
def data(toy):
    train, _ = toy
    tags = [pair for s in train for pair in zip(s.words, s.tags, strict=True)]
    return [sentence.words for sentence in train], tags


def test_more_text_gives_better_tags_and_the_floors_stay_put(data):
    curve = small_sample_curve({"OSCCA": OSCCA(n_components=8)}, *data, [200, 3000], n_splits=3)
    mean = curve.pivot_table("accuracy", "model", "tokens")
    assert len(curve) == 3 * 2 * 3
    assert mean.loc["OSCCA", 3000] > max(90, mean.loc["OSCCA", 200] + 5)
    for floor in (FLOOR, MAJORITY):
        assert mean.loc[floor, 200] == mean.loc[floor, 3000] < 45


def test_samples_are_nested_of_exact_size_and_of_one_vocabulary(data):
    samples = []

    class Recorder(BaseEstimator):
        def __init__(self, n_components=2, min_count=5, preprocess="default", random_state=0):
            self.n_components, self.min_count = n_components, min_count
            self.preprocess, self.random_state = preprocess, random_state

        def fit(self, lines):
            samples.append([word for line in lines for word in line])
            words = sorted(set(samples[-1]))
            self.embeddings_ = Embeddings(words, np.ones((len(words), 2)))
            return self

    curve = small_sample_curve({"recorder": Recorder()}, *data, [50, 701], n_splits=1)
    small, large = samples
    assert (len(small), len(large)) == (50, 701) and large[:50] == small
    assert set(large) == {*small, OTHER}
    assert set(curve["types"]) == {len(set(small))}


def test_only_held_out_types_are_scored():
    vectors = np.array([[1, 0], [1, 0], [0, 1], [1, 0], [0, 1], [0, 1], [0, 1]], float)
    labels = np.array(list("aabbbba"))
    train = np.array([1, 1, 1, 0, 1, 1, 0], bool)  # both held-out types are exceptions
    assert type_accuracy(vectors, labels, train) == 0
    assert type_accuracy(None, labels, train) == 50


def test_too_little_text_or_too_few_tags_is_refused(data):
    lines, tags = data
    with pytest.raises(InputError, match=r"text has [\d,]+ tokens"):
        small_sample_curve({"OSCCA": OSCCA()}, lines, tags)
    with pytest.raises(InputError, match="Only 0 words"):
        small_sample_curve({"OSCCA": OSCCA()}, lines, [], [100])
