"""Workers on a Dask cluster. Only a run with a scheduler imports this module, and so Dask."""

import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from distributed import Client, Future, KilledWorker, Worker, WorkerPlugin, get_worker
from distributed.comm import CommClosedError

from compare_ppl.errors import InputError, warn

_SECONDS_TO_CONNECT = 5


@contextmanager
def connected(scheduler: Client | str) -> Iterator[Client]:
    """A client for the address `scheduler`, or `scheduler` itself, which is then left open."""
    if isinstance(scheduler, Client):
        if scheduler.status != "running":
            raise InputError(f"The Dask client is {scheduler.status}. Pass one that is running.")
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise InputError(f"The scheduler must be an address or a Dask Client, not {scheduler!r}.")
    try:
        client = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Give the address that `dask scheduler` "
            "prints, in the form tcp://HOST:8786."
        ) from error
    with client:
        yield client


class _Task(WorkerPlugin):
    """A task that the scheduler hands to every worker, also to one that joins later.

    Each thread unpickles its own copy, since a reader's caches grow as it reads.
    """

    def __init__(self, task: Callable[..., Any]) -> None:
        self._pickled = pickle.dumps(task, pickle.HIGHEST_PROTOCOL)

    def setup(self, worker: Worker) -> None:
        self._own = threading.local()

    def run(self, *arguments: Any) -> Any:
        if not hasattr(self._own, "task"):
            self._own.task = pickle.loads(self._pickled)
        return self._own.task(*arguments)


def _work(name: str, *arguments: Any) -> Any:
    task = get_worker().plugins[name]
    assert isinstance(task, _Task)
    return task.run(*arguments)


@contextmanager
def cluster_pool(
    client: Client, task: Callable[..., Any]
) -> Iterator[tuple[Callable[..., Future], Callable[[], int]]]:
    """A `workers.Pool`. The scheduler keeps each batch, and reruns those of a worker that dies."""
    name, address = f"compare-ppl-{uuid.uuid4().hex}", client.scheduler.address

    def submit(*arguments: Any) -> Future:
        # Bound to the function, the texts are not searched for Dask's keys.
        key = f"read-{uuid.uuid4().hex}"
        return client.submit(partial(_work, name, *arguments), key=key)

    def threads() -> int:
        if client.status != "running":
            raise CommClosedError
        return max(1, sum(client.nthreads().values()))

    try:
        if not client.nthreads():
            message = f"The scheduler at {address} has no workers yet. Waiting for one."
            warn(message)
        client.register_plugin(_Task(task), name)
        yield submit, threads
    except ModuleNotFoundError as error:
        raise InputError(
            f"The cluster at {address} lacks {error.name}. Install the same compare-ppl, with the "
            "same extras, for its scheduler and every worker."
        ) from error
    except KilledWorker as error:
        raise InputError(
            f"Several workers of {address} died on one batch, perhaps for lack of memory."
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise InputError(f"The Dask scheduler at {address} was lost during the run.") from error
    finally:
        if client.status == "running":
            with suppress(OSError, ValueError):  # the scheduler is gone, or never got the task
                client.unregister_worker_plugin(name)
