"""Train on a Dask cluster whose hosts are network namespaces. It needs Linux and root.

python -m benchmarks.hosts bytes CORPUS...   network bytes and the client's peak, on three workers
python -m benchmarks.hosts check CORPUS      the local bytes with phrases, and with a worker cut off
python -m benchmarks.hosts time CORPUS       two local workers beside two threads; needs no root

The client, the scheduler and each worker get a namespace and a temporary folder of their own. One
more namespace holds the bridge between them, so the machine's own network is never touched. Every
run is compared with the same command on threads.
"""

import argparse
import filecmp
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.measure import Cost, cca_embed, measure
from benchmarks.record import SCRATCH, corpus_name, record
from benchmarks.scale import beside_plain_run

WORKERS = ("w1", "w2", "w3")
HOSTS = {name: f"10.77.0.{i}" for i, name in enumerate(["client", "scheduler", *WORKERS], 1)}
SCHEDULER = f"tcp://{HOSTS['scheduler']}:8786"
SMALL = ("--memory", "1GB")  # a client with so little memory leaves the counts on the workers
# A large corpus exchanges its counts, and this program makes a small one do so.
EXCHANGING_COUNTS = """import cca_embed.cluster.counting as c, runpy
c.TOKEN_COST = float("inf")
runpy.run_module("cca_embed", run_name="__main__")"""
DROP_EVERYTHING = """table inet cut {
    chain input { type filter hook input priority 0; policy drop; }
    chain output { type filter hook output priority 0; policy drop; }
}"""


def namespace(host: str) -> str:
    return f"cca-embed-{os.getpid()}-{host}"


def ip(arguments: str) -> bytes:
    return subprocess.check_output(["ip", *arguments.split()])


def on(host: str, folder: Path, *command: object) -> list[str]:
    """The command line that runs ``command`` on a host."""
    own = [f"TMPDIR={folder / host}", f"DASK_TEMPORARY_DIRECTORY={folder / host}"]
    return ["ip", "netns", "exec", namespace(host), "env", *own, *map(str, command)]


def traffic(host: str) -> dict[str, int]:
    """The bytes that a host has sent (``tx``) and received (``rx``), headers included."""
    (link,) = json.loads(ip(f"-n {namespace(host)} -json -stats link show eth0"))
    return {way: link["stats64"][way]["bytes"] for way in ("tx", "rx")}


@contextmanager
def cluster() -> Iterator[Path]:
    """Start the hosts, and yield the folder that holds their temporary folders."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for host in ("switch", *HOSTS):
            ip(f"netns add {namespace(host)}")
            stack.callback(ip, f"netns delete {namespace(host)}")
        switch = f"-n {namespace('switch')}"
        ip(f"{switch} link add bridge0 up type bridge")
        for host, address in HOSTS.items():
            (folder / host).mkdir()
            ip(f"{switch} link add to-{host} type veth peer name eth0 netns {namespace(host)}")
            ip(f"{switch} link set to-{host} master bridge0 up")
            ip(f"-n {namespace(host)} address add {address}/24 dev eth0")
            for device in ("eth0", "lo"):
                ip(f"-n {namespace(host)} link set {device} up")

        def start(host: str, program: str, *arguments: object) -> None:
            dask = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
            command = on(host, folder, *dask, "--host", HOSTS[host], "--no-dashboard")
            log = stack.enter_context((SCRATCH / f"hosts-{host}.log").open("wb"))
            stack.callback(stack.enter_context(subprocess.Popen(command, stderr=log)).kill)

        start("scheduler", "scheduler", "--port", 8786)
        for worker in WORKERS:
            start(worker, "worker", SCHEDULER, "--nthreads=1", "--memory-limit=4GB", "--no-nanny")
        wait = f"Client({SCHEDULER!r}, timeout=120).wait_for_workers({len(WORKERS)}, 120)"
        code = f"from distributed import Client; {wait}"
        subprocess.run(on("client", folder, sys.executable, "-c", code), check=True)
        yield folder


def train(
    corpus: Path, *options: object, folder: Path | None = None, counts: bool = False
) -> tuple[Path, Cost, str]:
    """Train on threads, or from the client of the cluster in ``folder``. Also gives the log."""
    output, log = SCRATCH / f"hosts-{'cluster' if folder else 'local'}.npz", SCRATCH / "hosts.log"
    command = cca_embed("train", corpus.resolve(), "-o", output, "--force", *options)
    if counts:
        command[1:3] = "-c", EXCHANGING_COUNTS
    if folder:
        command = [*on("client", folder, *command, "--scheduler", SCHEDULER)]
    with log.open("wb") as file:
        cost = measure(command, stderr=file)
    return output, cost, log.read_text()


def beside_threads(
    corpus: Path,
    case: str,
    *options: object,
    counts: bool = False,
    cut_after: tuple[str, int] | None = None,
) -> dict:
    """One run on a fresh cluster. ``cut_after`` names a host and some bytes.

    Once that host has sent so many, every packet to or from one of the workers is dropped. With
    ``counts``, the workers exchange counts even if the text is smaller.
    """
    expected, local, _ = train(corpus, *options)
    with cluster() as folder:
        before, finished = {host: traffic(host) for host in HOSTS}, threading.Event()

        def cut_off(host: str, n_bytes: int) -> None:
            while not finished.wait(0.05):
                if traffic(host)["tx"] - before[host]["tx"] > n_bytes:
                    rules = DROP_EVERYTHING.encode()
                    subprocess.run(on("w2", folder, "nft", "-f", "-"), input=rules, check=True)
                    return

        if cut_after:
            threading.Thread(target=cut_off, args=cut_after, daemon=True).start()
        try:
            found, cost, log = train(corpus, *options, folder=folder, counts=counts)
        finally:
            finished.set()
        sent = {host: traffic(host)["tx"] - before[host]["tx"] for host in HOSTS}
        received = {host: traffic(host)["rx"] - before[host]["rx"] for host in HOSTS}
        was_cut = b"drop" in subprocess.check_output(on("w2", folder, "nft", "list", "ruleset"))
    if bool(cut_after) != was_cut:
        sys.exit("The run ended before the worker was cut off.")
    sizes = re.search(r"([\d,]+) words.* ([\d,]+) tokens and ([\d,]+) non-zero", log, re.DOTALL)
    words, tokens, entries = (int(size.replace(",", "")) for size in sizes.groups())
    return {
        "corpus": corpus_name(corpus),
        "case": case,
        "tokens": tokens,
        "words": words,
        "entries": entries,
        "seconds": cost.seconds,
        "network_mb": round(sum(sent.values()) / 1e6),
        "workers_received_mb": round(sum(received[worker] for worker in WORKERS) / 1e6),
        "client_sent_mb": round(sent["client"] / 1e6),
        "client_received_mb": round(received["client"] / 1e6),
        "client_peak_gb": cost.peak_gb,
        "local_peak_gb": local.peak_gb,
        "same_bytes": filecmp.cmp(expected, found, shallow=False),
    }


def network_bytes(corpus: Path) -> list[dict]:
    return [
        beside_threads(corpus, "default"),
        beside_threads(corpus, "counts exchanged", counts=True),
        beside_threads(corpus, "remote products", *SMALL),
    ]


def check(corpus: Path) -> list[dict]:
    return [
        beside_threads(corpus, "phrases", "--phrases"),
        beside_threads(corpus, "cut off in the exchange", cut_after=("w2", 5 * 10**6)),
        beside_threads(corpus, "cut off among the counts", counts=True, cut_after=("w2", 10**7)),
        beside_threads(
            corpus, "cut off among the products", *SMALL, cut_after=("client", 5 * 10**7)
        ),
    ]


def timing(corpus: Path) -> list[dict]:
    return [beside_plain_run(corpus, "--scheduler", "local", shared=("--threads", 2))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    jobs = {"bytes": network_bytes, "check": check, "time": timing}
    parser.add_argument("job", choices=jobs)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    options = parser.parse_args()
    SCRATCH.mkdir(exist_ok=True)
    rows = [row for corpus in options.corpora for row in jobs[options.job](corpus)]
    if options.job == "time":
        record("scale", rows, ["corpus", "options"])
    else:
        record("hosts", rows, ["corpus", "case"])
    if not all(row["same_bytes"] for row in rows):
        sys.exit("The cluster's model differs from that of threads.")


if __name__ == "__main__":
    main()
