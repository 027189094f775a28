"""Apply one function to a stream of batches on several cores, in order and in flat memory.

The processes come from loky, which starts fresh interpreters and does not import the caller's main
module in them. So a notebook, a script without a ``__main__`` guard and a process that has JAX's
threads running can all use it.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

_BATCHES_AHEAD = 2  # per worker

_task: Callable[..., Any]  # set in worker processes only


def usable_cores() -> int:
    """The cores that this process may use, within its container's limit."""
    from joblib import cpu_count

    return cpu_count()


def map_in_order[Tag, Result](
    task: Callable[..., Result], batches: Iterable[tuple[Tag, tuple[Any, ...]]], workers: int
) -> Iterator[tuple[Tag, Result]]:
    """Yield ``(tag, task(*arguments))`` for each ``(tag, arguments)``. Tags are not sent away."""
    if workers <= 1:
        yield from ((tag, task(*arguments)) for tag, arguments in batches)
        return
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(task, os.getpid()))
    waiting: deque[tuple[Tag, Future[Result]]] = deque()
    try:
        for tag, arguments in batches:
            waiting.append((tag, pool.submit(_work, *arguments)))
            if len(waiting) > _BATCHES_AHEAD * workers:
                tag, result = waiting.popleft()
                yield tag, result.result()
        while waiting:
            tag, result = waiting.popleft()
            yield tag, result.result()
    finally:
        pool.shutdown(kill_workers=bool(waiting))


def _start_worker(task: Callable[..., Any], parent: int) -> None:
    global _task
    _task = task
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
