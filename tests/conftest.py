import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

DATA = Path(os.environ.get("COMPARE_PPL_DATA", Path(__file__).parents[2] / "shared" / "data"))
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets. Tests that need it skip without it."""
    if not DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data or $COMPARE_PPL_DATA")
    return DATA


@contextmanager
def running_cluster(folder, threads):
    """A client, the scheduler's process, and a function that starts one more worker."""
    distributed = pytest.importorskip("distributed")
    processes, file = [], str(folder / "scheduler.json")

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK, "--scheduler-file", file]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        return processes[-1]

    def add_worker(threads=1):
        return start("worker", "--no-nanny", f"--nthreads={threads}")

    try:
        scheduler = start("scheduler", "--port=0")
        for count in threads:
            add_worker(count)
        with distributed.Client(scheduler_file=file, timeout=120, set_as_default=False) as client:
            if threads:
                client.wait_for_workers(len(threads), timeout=120)
            yield client, scheduler, add_worker
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def cluster():
    """Starts a Dask scheduler, and a worker for each of some numbers of threads."""
    return running_cluster
