"""Applying one task to a stream of batches, in order, wherever it is to run.

Local processes come from joblib's executor, which starts fresh interpreters and does not import the
caller's main module in them. So a notebook, a script without a ``__main__`` guard and a process
that has JAX's threads running can all use it.
"""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING, Any

from compare_ppl.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

type Scheduler = Client | str | None
type Pool = tuple[Callable[..., Any], Callable[[], int]]
"""Workers that hold a task: a function from its arguments to a future, and one that counts them."""

_BATCHES_AHEAD = 2  # per worker
_CHARACTERS_PER_WORKER = 8_000_000  # less text than this is read before a process could start

_task: Callable[..., Any]  # set in worker processes only


@dataclass(frozen=True)
class Workers:
    """Where batches run: on a Dask cluster, or else in `count` processes, by default this one."""

    count: int | None = None
    client: "Client | None" = None

    @property
    def is_this_process(self) -> bool:
        return self.client is None and (self.count or 1) == 1

    def for_text(self, characters: int) -> "Workers":
        """With as many processes as pay for so much text, unless the user has chosen."""
        from joblib import cpu_count  # which knows a container's limit

        return replace(
            self, count=self.count or min(cpu_count(), characters // _CHARACTERS_PER_WORKER)
        )

    def map[Result](
        self, task: Callable[..., Result], batches: Iterable[tuple[Any, ...]]
    ) -> Generator[Result]:
        """Yield ``task(*batch)``. Each worker gets `task` once, so what it caches stays warm."""
        if self.is_this_process:
            yield from starmap(task, batches)
            return
        if self.client is None:
            pool = _local_pool(task, self.count or 1)
        else:
            from compare_ppl.readers.cluster import cluster_pool

            pool = cluster_pool(self.client, task)
        waiting: deque[Any] = deque()
        with pool as (submit, size):
            for batch in batches:
                waiting.append(submit(*batch))
                if len(waiting) > _BATCHES_AHEAD * size():
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()


@contextmanager
def open_workers(count: int | None, scheduler: Scheduler) -> Iterator[Workers]:
    """The user's choice of workers, checked. A client that is passed in is left open."""
    if count is not None and count < 1:
        raise InputError(f"The number of workers must be 1 or more, not {count}.")
    if scheduler is None:
        yield Workers(count)
        return
    if count is not None:
        raise InputError("--workers counts local processes. Leave it out with --scheduler.")
    try:
        from compare_ppl.readers.cluster import connected
    except ModuleNotFoundError as error:
        raise InputError(
            '--scheduler needs Dask. In the compare-ppl folder, run: pip install ".[dask]".'
        ) from error
    with connected(scheduler) as client:
        yield Workers(client=client)


@contextmanager
def _local_pool(task: Callable[..., Any], count: int) -> Iterator[Pool]:
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(task, os.getpid()), env=one_thread
    )
    try:
        yield partial(pool.submit, _work), lambda: count
        pool.shutdown()
    except BrokenProcessPool as error:
        raise InputError(
            "A worker process was ended, perhaps for lack of memory. Try fewer with --workers."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _start_worker(task: Callable[..., Any], parent: int) -> None:
    global _task
    _task = task
    gc.set_threshold(200_000, 50, 100)  # a batch makes many objects, and hardly a cycle
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the pool
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()


def _leave_with(parent: int) -> None:
    """End this worker if its parent is killed, which may have happened before it got this far."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)


def _work(*arguments: Any) -> Any:
    return _task(*arguments)
