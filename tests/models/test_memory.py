"""The budget that a refusal names holds the fit, and is not far too much."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from cca_embed import InputError, SmoothedCCA
from cca_embed.counts import merge
from cca_embed.models import METHODS
from cca_embed.models.budget import Peak
from cca_embed.runtime.memory import INTERPRETER
from cca_embed.runtime.threads import thread_count
from tests.models.peaks import CASES

IN_FLIGHT = 50 * 10**6  # of the interpreter's allowance, for buffers and the blocks being worked on
EXTRAS = {"deep-cca": "jax", "cbow": "gensim", "skipgram": "gensim"}
RUNNABLE = [name for name in CASES if find_spec(EXTRAS.get(name, "numpy"))]


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("reads the peak from /proc")
    command = [sys.executable, "-m", "tests.models.peaks", tmp_path_factory.mktemp("peaks")]
    root = Path(__file__).parents[2]
    lines = subprocess.check_output([*command, *RUNNABLE], cwd=root).splitlines()
    return {name: sizes for name, *sizes in map(json.loads, lines)}


def test_every_method_is_measured():
    assert {method for method, _, _ in CASES.values()} == set(METHODS)


@pytest.mark.parametrize("case", RUNNABLE)
def test_the_estimate_is_true(measured, case):
    figure, before, peak = measured[case]
    assert peak <= figure <= 1.75 * peak
    assert peak - before <= figure - INTERPRETER + IN_FLIGHT


def test_threads_are_added_only_as_the_budget_has_room_for_them(zipf_lines):
    class Watched(SmoothedCCA):
        def _peak(self, corpus, size):
            return Peak(100, 300 * 10**6)

        def _train(self, counts, seed):
            self.threads_ = thread_count()
            return super()._train(counts, seed)

    lines = zipf_lines(100, 50)
    found = [Watched(2, n_jobs=2, memory=m).fit(lines).threads_ for m in ("820MB", "950MB")]
    assert found == [1, 2]


def test_counting_and_merging_refuse_a_vocabulary_that_cannot_fit(tmp_path):
    text = [[f"w{i}" for i in range(150_000)]]
    model = SmoothedCCA(window=1, neighbor_weight=0, preprocess="none")
    model.count(text).save(tmp_path / "counts.npz")
    refusal = r"150,000 different words need `memory="
    with pytest.raises(InputError, match=refusal):
        merge([tmp_path / "counts.npz"], memory="270MB")
    with pytest.raises(InputError, match=refusal):
        model.set_params(window=2, neighbor_weight=1, memory="270MB").count(model.tokenize(text))
