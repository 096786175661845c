"""A connection to a Dask cluster."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, TypeAlias

from cca_embed import __version__
from cca_embed.runtime.errors import InputError, import_extra
from cca_embed.runtime.memory import memory_budget
from cca_embed.runtime.threads import thread_count

if TYPE_CHECKING:
    from distributed import Client, LocalCluster

Scheduler: TypeAlias = "str | Client | None"

CONNECT_SECONDS = 5
WORKER_SECONDS = 30
# Counting fills gigabytes of new memory. Dask would have malloc return each freed block at once.
_MALLOC_SETTINGS = {
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.nanny.pre-spawn-environ.GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
# A terminal sends Ctrl-C to the workers too. They wait to be closed, and so print no traceback.
_IGNORE_INTERRUPTS = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"


@contextmanager
def connect(scheduler: Scheduler) -> Iterator["Client | None"]:
    """A client for an address or ``"local"``, closed afterwards. A client or ``None`` passes."""
    if scheduler is None:
        yield None
        return
    distributed = import_extra("distributed", "cluster")
    with ExitStack() as stack:
        if isinstance(scheduler, distributed.Client):
            client = scheduler
        elif scheduler == "local":
            client = _client(distributed, stack.enter_context(local_cluster(thread_count())), stack)
        elif isinstance(scheduler, str):
            client = _client(distributed, scheduler, stack)
        else:
            raise InputError(
                f"`scheduler` must be an address, 'local' or a Client, not {scheduler!r}."
            )
        _check_workers(client)
        try:
            yield client
        except distributed.KilledWorker as error:
            raise InputError(
                "Workers died repeatedly on one task, most likely for want of memory. "
                "Give them more, or split large compressed files."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise InputError(
                "The scheduler was lost in mid-run. Restart it and run again."
            ) from error


def local_cluster(workers: int) -> "LocalCluster":
    """Worker processes of one thread each that share the memory budget, all on loopback."""
    distributed = import_extra("distributed", "cluster")
    with import_extra("dask", "cluster").config.set(_MALLOC_SETTINGS):
        return distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            memory_limit=memory_budget() // workers,
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            preload=[_IGNORE_INTERRUPTS],
            silence_logs=logging.CRITICAL,
        )


def _client(distributed: ModuleType, address: "str | LocalCluster", stack: ExitStack) -> "Client":
    # A firewall may hide another cluster's workers, so its data goes through the scheduler.
    direct = not isinstance(address, str)
    try:
        return stack.enter_context(
            distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=direct
            )
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, as in tcp://host:8786, "
            'or use `scheduler="local"`.'
        ) from error


def _check_workers(client: "Client") -> None:
    def installed() -> str | None:  # nested, so that it travels whole to a worker that lacks us
        try:
            return str(__import__("cca_embed").__version__)
        except ImportError:
            return None

    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise InputError(
            "The cluster has no workers. Start some with: dask worker ADDRESS"
        ) from error
    for worker, version in client.run(installed).items():
        if version != __version__:
            found = f"cca-embed {version}" if version else "no cca-embed"
            raise InputError(f"The worker at {worker} has {found}. Install {__version__} there.")
