import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from cca_embed import InputError
from cca_embed.runtime import memory
from cca_embed.runtime.spill import Shelf
from cca_embed.runtime.threads import (
    available_cores,
    parallel_for,
    parallel_map,
    thread_count,
    use_threads,
)


@pytest.mark.parametrize(
    ("text", "size"),
    [("2GB", 2 * 10**9), ("1.5 g", 15 * 10**8), ("512MiB", 2**29), (1000, 1000), (".5kb", 500)],
)
def test_sizes(text, size):
    assert memory.parse_size(text) == size


@pytest.mark.parametrize("text", ["", "lots", "-1GB", "0", "2,5GB"])
def test_bad_sizes(text):
    with pytest.raises(InputError, match="2GB"):
        memory.parse_size(text)


@pytest.mark.parametrize(
    "limited", ["memory.max", "slurm/job/memory.max", "memory/batch/memory.limit_in_bytes"]
)
def test_the_default_budget_respects_a_container_or_job(tmp_path, monkeypatch, limited):
    files = {
        "own": "4:memory:/batch\n0::/slurm/job/step\n",
        "slurm/job/step/memory.max": "max\n",
        "slurm/other/memory.max": "1000\n",
        limited: "123456789\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    assert memory.machine_memory.__wrapped__() == 123456789


@pytest.mark.parametrize("dense", [0, 5 * 10**8, 7 * 10**9])
def test_the_smallest_budget_holds_dense_and_resident_data(dense):
    with memory.use_memory(int(budget := memory.smallest_budget(dense))):
        held = memory.INTERPRETER + dense + max(0, memory.resident_limit())
    assert held == pytest.approx(budget)


def test_spilled_arrays_come_back_and_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    groups = [(np.arange(n, dtype=np.int32), np.ones((n, 3))) for n in (5, 0, 3000)]
    shelf = Shelf()
    with memory.use_memory("1MB"):
        handles = [shelf.put(*group) for group in groups]
    for handle, group in zip(handles, groups, strict=True):
        assert not np.shares_memory(handle.load()[0], group[0])
        np.testing.assert_equal(handle.load(), group)
        np.testing.assert_equal(pickle.loads(pickle.dumps(handle)).load(), group)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda prefix: Path("/dev/full").open("r+b"))  # noqa: SIM115
    with memory.use_memory("1MB"), pytest.raises(InputError, match=r"No space.*TMPDIR"):
        Shelf().put(np.ones(10**4))


def test_a_run_answers_for_the_blocks_that_it_makes_or_reads_and_no_others():
    def stays():  # a budget of 1 GB and 4,000 bytes leaves 1,000 for blocks
        array = np.zeros(600, np.uint8)
        stored = Shelf().put(array)
        return stored if np.shares_memory(stored.load()[0], array) else None

    with memory.use_memory(10**9 + 4000):
        earlier = stays()
        assert earlier and not stays()
    with memory.use_memory(10**9 + 4000):
        assert [bool(stays()) for _ in range(2)] == [True, True]  # each is dropped at once
        earlier.load()
        assert not stays()


def test_parallel_map_keeps_order_and_reads_only_a_little_ahead():
    taken = []

    def work(i):
        time.sleep(0.01 * (i % 3 == 0))
        return i

    with use_threads(3):
        for i, result in enumerate(parallel_map(work, (taken.append(i) or i for i in range(30)))):
            assert result == i
            assert len(taken) <= i + 7
    assert len(taken) == 30


def test_any_thread_count_is_accepted():
    cores = available_cores()
    for asked, given in [(1, 1), (0, cores), (-1, cores), (-(10**6), 1), (10**6, 4 * cores)]:
        with memory.use_memory("1TB"), use_threads(asked):
            assert thread_count() == given
    with memory.use_memory("500MB"), use_threads(8):
        assert thread_count() == 1


@pytest.mark.parametrize("threads", [1, 4])
def test_a_parallel_loop_takes_each_item_once_and_stops_at_an_error(threads):
    seen = []

    def visit(item):
        seen.append(1000 // item and item)

    with use_threads(threads):
        parallel_for(visit, range(1, 1000))
        assert sorted(seen) == list(range(1, 1000))
        with pytest.raises(ZeroDivisionError):
            parallel_for(visit, range(-20, 10**6))
    assert len(seen) < 10**6
