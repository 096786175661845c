"""A Dask cluster gives the bytes that threads give."""

import os
import signal
import socket
import textwrap
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from cca_embed import OSCCA, InputError, InputWarning, SmoothedCCA
from cca_embed.cluster import counting
from cca_embed.cluster import reading as remote
from cca_embed.cluster.blocks import RemoteBlocks
from cca_embed.cluster.connection import local_cluster
from cca_embed.counts import Counts
from cca_embed.counts import counts as table
from cca_embed.runtime.progress import report_progress

both_models = pytest.mark.parametrize("model", [SmoothedCCA(12), OSCCA(12)], ids=repr)


def vectors(model, source, **settings):
    return clone(model).set_params(**settings).fit(source).embeddings_.vectors


@pytest.fixture(scope="module")
def lines(zipf_lines):
    return zipf_lines(6000, 5000)


@pytest.fixture
def corpus(lines, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "_BAND_COST", 60_000)
    monkeypatch.setattr(remote, "SMALLEST_PART", 40_000)
    (tmp_path / "text.txt").write_text("\n".join(lines))
    return tmp_path / "text.txt"


@pytest.fixture(scope="module")
def client():
    from distributed import Client

    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@both_models
@pytest.mark.parametrize("fetched", [False, True])
def test_a_cluster_gives_the_same_bytes(model, corpus, client, monkeypatch, fetched):
    monkeypatch.setattr(counting, "FETCHED_BYTES_PER_WORD", 10**6 * fetched)
    products, multiply = [], RemoteBlocks.multiply
    monkeypatch.setattr(RemoteBlocks, "multiply", lambda *a: products.append(multiply(*a)))
    found = vectors(model, corpus, scheduler=client.scheduler.address)
    assert bool(products) != fetched
    np.testing.assert_array_equal(found, vectors(model, corpus))


@both_models
@pytest.mark.parametrize(("token_cost", "used"), [(0, "_count_rows"), (1e9, "_count_share")])
def test_exchanging_text_or_counts_is_the_same(
    model, corpus, client, monkeypatch, token_cost, used
):
    tasks, submit = set(), counting.submit

    def spy(client, function, *arguments, **options):
        tasks.add(function.__name__)
        return submit(client, function, *arguments, **options)

    monkeypatch.setattr(counting, "submit", spy)
    monkeypatch.setattr(counting, "TOKEN_COST", token_cost)
    np.testing.assert_array_equal(vectors(model, corpus, scheduler=client), vectors(model, corpus))
    assert tasks & {"_count_rows", "_count_share"} == {used}


def test_counts_files_to_and_from_a_cluster(corpus, client, tmp_path):
    model = SmoothedCCA(12, scheduler=client)
    model.count(corpus).save(tmp_path / "remote.npz")
    SmoothedCCA(scheduler=client.scheduler.address).count(corpus).save(tmp_path / "fetched.npz")
    SmoothedCCA().count(corpus).save(tmp_path / "local.npz")
    assert len({path.read_bytes() for path in tmp_path.glob("*.npz")}) == 1
    expected = vectors(SmoothedCCA(12), corpus)
    np.testing.assert_array_equal(vectors(model, tmp_path / "remote.npz"), expected)
    with pytest.raises(InputError, match="fitted on a cluster"):
        model.fit(corpus).partial_fit(corpus)


def test_workers_report_bad_bytes_and_bad_files(corpus, client):
    corpus.write_bytes("é ".encode() * 50 + b"caf\xff\n" + corpus.read_bytes())
    with pytest.warns(InputWarning, match="text.txt"):
        vectors(SmoothedCCA(12), corpus, scheduler=client, encoding="utf-8")
    corpus.write_bytes(b"%PDF-1.4\n\x00\x01")
    with pytest.raises(InputError, match="not text"):
        vectors(SmoothedCCA(12), corpus, scheduler=client)


def test_parquet_units_conditions_and_listed_phrases_on_a_cluster(lines, client, tmp_path):
    texts = ["\n".join(lines[i : i + 3]) for i in range(0, 900, 3)]
    table = pd.DataFrame({"text": texts, "year": 1900 + np.arange(300)})
    table.to_parquet(tmp_path / "a.parquet", row_group_size=100)
    (tmp_path / "b.txt").write_text("\n".join(lines[900:1000]))
    options = {"unit": "document", "where": "year>=2050", "phrase_list": ["w0 w1"]}
    there, here = (OSCCA(scheduler=s, **options).count(tmp_path) for s in (client, None))
    there.save(tmp_path / "there.npz")
    here.save(tmp_path / "here.npz")
    assert (tmp_path / "there.npz").read_bytes() == (tmp_path / "here.npz").read_bytes()
    assert "w0_w1" in there.words
    with pytest.raises(InputError, match="yaer"):
        OSCCA(scheduler=client, where="yaer>1").count(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="heavy preprocessing needs the whole corpus"):
        OSCCA(scheduler=client, preprocess="heavy").count(tmp_path / "a.parquet")


def counts_there_and_here(client, source, folder, **options):
    """The counts of a cluster, once their file is known to equal that of threads."""
    for name, scheduler in [("there", client), ("here", None)]:
        OSCCA(scheduler=scheduler, **options).count(source).save(folder / f"{name}.npz")
    assert (folder / "there.npz").read_bytes() == (folder / "here.npz").read_bytes()
    counts = Counts.load(folder / "there.npz")
    return counts, dict(zip(counts.words, counts.frequencies, strict=True))


@pytest.mark.parametrize(
    ("options", "copies"), [({}, 5), ({"dedupe": True}, 1), ({"keep_repeats": True}, 6)]
)
def test_repeats_are_found_across_workers(corpus, lines, client, tmp_path, options, copies):
    footer = "Sign up for our newsletter to read more like this."  # three times on each worker
    text = [f"{line}\n{footer}" if i % 1000 == 500 else line for i, line in enumerate(lines)]
    corpus.write_text("\n".join(text))
    assert counts_there_and_here(client, corpus, tmp_path, **options)[1]["newsletter"] == copies


@pytest.mark.parametrize("share_bytes", [10**9, 40_000])  # one share for each worker, or many
def test_a_phrase_too_rare_in_each_share_is_found(
    corpus, lines, client, tmp_path, monkeypatch, share_bytes
):
    monkeypatch.setattr(remote, "SHARE_BYTES", share_bytes)
    text = [f"{line} solar wind" if i % 1000 == 500 else line for i, line in enumerate(lines)]
    corpus.write_text("\n".join(text))
    _, frequencies = counts_there_and_here(client, corpus, tmp_path, phrases=True)
    assert frequencies["solar_wind"] == 6


def test_wrapped_text_is_joined_alike_on_every_worker(corpus, lines, client, tmp_path):
    paragraphs = (" ".join(lines[i : i + 8]) + "." for i in range(0, len(lines), 8))
    corpus.write_text("\n\n".join(textwrap.fill(paragraph, 70) for paragraph in paragraphs))
    joined, _ = counts_there_and_here(client, corpus, tmp_path)
    assert joined.tocsr().sum() > OSCCA(unit="line").count(corpus).tocsr().sum()


@pytest.mark.parametrize("beside", [False, True])
def test_a_sheet_and_file_names_choose_the_documents(lines, client, tmp_path, beside):
    texts, names = tmp_path / "texts", [f"{party}_{1990 + i}" for i, party in enumerate("abab")]
    texts.mkdir()
    for i, name in enumerate(names):
        (texts / f"{name}.txt").write_text("\n".join([f"only{i}", *lines[i::4]]))
    sheet = (texts if beside else tmp_path) / "metadata.csv"
    files = [f"{name}.txt" for name in names]
    pd.DataFrame({"file": files, "consent": ["yes", "yes", "no", "yes"]}).to_csv(sheet, index=False)
    options = {"name_fields": "{party}_{year}", "where": ["consent=yes", "year>1990"]}
    counts, _ = counts_there_and_here(
        client, texts, tmp_path, metadata=None if beside else sheet, **options
    )
    assert [word for word in counts.words if word.startswith("only")] == ["only1", "only3"]


def test_a_file_that_only_the_client_sees(client):
    import fsspec

    fsspec.filesystem("memory").pipe("private.txt", b"some words")
    with pytest.raises(InputError, match=r"worker at .* cannot read memory://"):
        SmoothedCCA(scheduler=client).fit("memory://private.txt")
    with pytest.raises(InputError, match="Workers read files"):
        SmoothedCCA(scheduler=client).fit(["some words"])


def test_local_workers_leave_ctrl_c_to_the_client(client):
    assert set(client.run(signal.getsignal, signal.SIGINT).values()) == {signal.SIG_IGN}


def test_an_unreachable_scheduler(corpus, monkeypatch):
    monkeypatch.setattr("cca_embed.cluster.connection.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:  # ours, and bound but not listening
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            SmoothedCCA(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}").fit(corpus)


def test_a_worker_killed_between_products(corpus, client, monkeypatch):
    monkeypatch.setattr(counting, "FETCHED_BYTES_PER_WORD", 0)
    killed = []

    def kill(amount):
        if not killed:
            held = client.has_what()
            killed.append(client.run(os.getpid)[max(held, key=lambda worker: len(held[worker]))])
            os.kill(killed[0], signal.SIGKILL)

    @contextmanager
    def reporter(stage, total):
        yield kill if stage == "Factorising" else lambda amount: None

    with report_progress(reporter):
        found = vectors(SmoothedCCA(12), corpus, scheduler=client)
    assert killed[0] not in client.run(os.getpid).values()
    np.testing.assert_array_equal(found, vectors(SmoothedCCA(12), corpus))
