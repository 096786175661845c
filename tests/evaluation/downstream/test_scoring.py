from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import bootstrap

from cca_embed.embeddings import Embeddings
from cca_embed.evaluation.bootstrap import ratio
from cca_embed.evaluation.downstream import evaluate_downstream, load_tasks
from cca_embed.evaluation.downstream.features import WordFeatures, source_of
from cca_embed.evaluation.downstream.scoring import FLOOR
from cca_embed.evaluation.downstream.sentences import Sentence
from cca_embed.evaluation.downstream.tasks import wikigold_folds
from cca_embed.runtime.errors import InputError
from cca_embed.runtime.threads import use_threads

BENCHMARKS = ["pos", "ner", "uas", "las"]


@pytest.fixture(scope="module")
def tasks(toy_files):
    return load_tasks(**toy_files)


@pytest.fixture(scope="module")
def report(toy_vectors, tasks):
    return evaluate_downstream({"toy": toy_vectors}, tasks)


def test_vectors_carry_each_task_to_unseen_words_and_the_floor_cannot(report):
    assert [(s.benchmark, s.model) for s in report.scores] == [
        (benchmark, model) for benchmark in BENCHMARKS for model in ("toy", FLOOR)
    ]
    for ours, floor, gap in zip(
        report.scores[::2], report.scores[1::2], report.differences, strict=True
    ):
        assert ours.score > 95 and floor.high < ours.low
        assert (ours.covered, floor.covered) == (ours.total, 0)
        assert (gap.model, gap.other) == ("toy", FLOOR)
        assert 0 < gap.low <= gap.score == pytest.approx(ours.score - floor.score)


def test_the_seed_alone_decides_the_result(toy_vectors, tasks):
    noise = np.random.default_rng(0).normal(size=toy_vectors.vectors.shape)
    model = Embeddings(toy_vectors.words, noise)
    with use_threads(2):
        both = evaluate_downstream({"a": model, "b": model}, tasks[:2], floor=False)
    assert {(gap.score, gap.low, gap.high) for gap in both.differences} == {(0, 0, 0)}
    again = evaluate_downstream({"a": model}, tasks[:1], floor=False)
    other = evaluate_downstream({"a": model}, tasks[:1], floor=False, random_state=1)
    assert both.scores[0] == again.scores[0]
    assert both.scores[0].score != other.scores[0].score


def test_no_learner_reads_the_answers_and_the_parser_reads_no_tags(tasks):
    for task in tasks:
        ((train, test),) = task.folds
        train = train[:40]
        untagged = [replace(s, tags=()) for s in train] if task.name == "parsing" else train
        features = WordFeatures(source_of(None), 4, train, test, np.random.default_rng(0))
        full = task.learner(features, train, test, np.random.default_rng(0))
        bare = [Sentence(sentence.words) for sentence in test]
        assert task.learner(features, untagged, bare, np.random.default_rng(0)) == full


def test_a_file_in_another_language_is_scored_with_no_coverage(toy_files, tmp_path):
    Embeddings(["Fluss", "Ufer"], np.eye(2)).save(path := tmp_path / "other.vec")
    tasks = load_tasks(entities=toy_files["entities"])
    (score,) = evaluate_downstream(path, tasks, floor=False, n_resamples=0).scores
    assert (score.benchmark, score.covered, score.low) == ("ner", 0, None)
    assert score.score < 80


def test_a_treebank_of_single_words_can_be_learnt(toy_vectors, tmp_path):
    (path := tmp_path / "tiny").write_text("1 verb1 _ VERB _ _ 0 root _ _\n")
    report = evaluate_downstream(toy_vectors, load_tasks(treebank=(path, path)), floor=False)
    assert [(s.score, s.low) for s in report.scores] == [(100, None)] * 3


def test_the_interval_agrees_with_scipy():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 40, size=200)
    right = rng.binomial(lengths, rng.beta(4, 1, size=200))
    expected = bootstrap(
        (right, lengths),
        lambda a, b, axis: 100 * a.sum(axis) / b.sum(axis),
        paired=True,
        method="percentile",
        random_state=rng,
    ).confidence_interval
    score, *interval = ratio(np.column_stack([right, lengths]), 5000, 0).percent()
    assert score == pytest.approx(100 * right.sum() / lengths.sum())
    assert interval == pytest.approx(expected, abs=0.2)


def test_wikigold_scores_each_document_once_and_never_trains_on_it():
    sentences = [Sentence((str(i),), document=i // 3) for i in range(36)]
    folds = wikigold_folds(sentences, "dev") + wikigold_folds(sentences, "test")
    assert sorted(int(s.words[0]) for _, test in folds for s in test) == list(range(36))
    for train, test in folds:
        assert not {s.document for s in train} & {s.document for s in test}


def test_bad_arguments_are_refused(toy_vectors, toy_files, tmp_path):
    (plain := tmp_path / "plain.txt").write_text("word O\n")
    with pytest.raises(InputError, match=r"plain\.txt marks no entities"):
        load_tasks(entities=(toy_files["entities"][0], plain))
    with pytest.raises(InputError, match="two files"):
        load_tasks(treebank="ab")
    with pytest.raises(InputError, match="no dev split"):
        load_tasks(**toy_files, split="dev")
    with pytest.raises(InputError, match="taken by the floor"):
        evaluate_downstream({FLOOR: toy_vectors}, [])
