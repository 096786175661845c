import json
from types import SimpleNamespace

import numpy as np
import pytest

from cca_embed import OSCCA
from study import Job, cache, runner


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Runs an experiment of jobs given as name=setting. A job's row holds its setting."""
    ran = []

    def rows(name, value):
        ran.append(name)
        return [{"word": "nan", "value": 6 // value}]

    def run(**settings):
        jobs = [
            Job(name, {"value": v}, lambda name=name, v=v: rows(name, v), "toy", round=-v)
            for name, v in settings.items()
        ]
        monkeypatch.setattr(runner, "jobs_of", lambda experiment: jobs)
        ran.clear()
        return runner.run([("toy", job) for job in jobs], tmp_path)

    return SimpleNamespace(run=run, ran=ran, table=tmp_path / "results" / "toy.csv")


def test_rounds_order_the_work_but_not_the_rows(study):
    assert study.run(a=1, b=2) == 0
    assert study.ran == ["b", "a"]
    assert study.table.read_text() == "word,value,job\nnan,6,a\nnan,3,b\n"


def test_only_changed_jobs_run_again_and_retired_ones_go(study):
    study.run(a=1, b=2, c=3)
    study.run(a=1, b=6)
    assert study.ran == ["b"]
    assert study.table.read_text() == "word,value,job\nnan,6,a\nnan,1,b\n"
    settings = json.loads(study.table.with_suffix(".json").read_text())
    assert settings == {"a": {"value": 1}, "b": {"value": 6}}


def test_a_new_version_of_a_method_makes_its_rows_stale(tmp_path, monkeypatch):
    def job(**options):
        return Job("a", cache.describe(OSCCA(**options)), lambda: [{"value": 1}], "toy")

    monkeypatch.setattr(runner, "jobs_of", lambda experiment: [job()])
    assert runner.state(job(), tmp_path) == "to do"
    runner.run([("toy", job())], tmp_path)
    assert runner.state(job(n_jobs=1), tmp_path) == "done"
    assert runner.state(job(contextual=True), tmp_path) == "stale"
    monkeypatch.setattr(OSCCA, "version", 99, raising=False)
    assert runner.state(job(), tmp_path) == "stale"


def test_a_failed_job_does_not_stop_the_rest_and_is_tried_again(study, capsys):
    assert study.run(a=0, b=-1) == 1
    assert "ZeroDivisionError" in capsys.readouterr().out
    assert study.table.read_text() == "word,value,job\nnan,-6,b\n"
    study.run(a=0, b=-1)
    assert study.ran == ["a"]


def test_committed_rows_are_measured_again_on_a_new_machine(study):
    study.table.parent.mkdir()
    study.table.write_text("word,value,old,job\nnan,99,1,a\n")
    study.run(a=1)
    assert study.table.read_text() == "word,value,job\nnan,6,a\n"


def test_a_model_is_trained_once_for_each_set_of_parameters(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    text = [" ".join(rng.choice(list("abcdefghij"), 9)) for _ in range(50)]
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    monkeypatch.setattr(cache, "study_corpus", lambda: text)
    monkeypatch.setattr(cache, "tokens", cache.tokens.__wrapped__)
    np.testing.assert_array_equal(
        cache.trained(OSCCA(3)).vectors, OSCCA(3).fit(text).embeddings_.vectors
    )
    assert cache.model_file(OSCCA(3, square_root=False)) != cache.model_file(OSCCA(3))
    monkeypatch.setattr(OSCCA, "fit", None)
    assert cache.trained(OSCCA(3, n_jobs=1)).dim == 3
