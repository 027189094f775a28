"""What a killed run leaves behind must not trouble the machine, or the next run."""

import os
import subprocess
import sys

import psutil
import pytest

KILLED_AS_WORKERS_START = """
import os, psutil
from compare_ppl.readers.workers import Workers

def batches():
    yield (0,)
    print(*(child.pid for child in psutil.Process().children()), flush=True)
    psutil.Process().kill()

list(Workers(2).map(abs, batches()))
"""


def test_workers_end_if_their_parent_is_killed_while_they_start():
    command = [sys.executable, "-c", KILLED_AS_WORKERS_START]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        children = [int(pid) for pid in parent.stdout.readline().split()]
        assert len(children) >= 2
        try:  # the pipe closes when the last process that inherited it has ended
            parent.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            for pid in filter(psutil.pid_exists, children):
                psutil.Process(pid).kill()
            raise


@pytest.mark.slow
def test_a_damaged_compilation_cache_heals(tmp_path):
    table = tmp_path / "rated.csv"
    table.write_text("text,stars\n" + "good one,5\nbad one,1\n" * 30)
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    environment.pop("JAX_COMPILATION_CACHE_DIR", None)
    environment.pop("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", None)
    command = [sys.executable, "-m", "compare_ppl", "rate", "fit", table, "--aspects=stars"]
    command += ["--method=prank", "--epochs=1", "--out", tmp_path / "rater"]

    def run():
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        assert "cache" not in done.stderr.replace(str(tmp_path), "")
        return sorted((tmp_path / "compare-ppl" / "jax").iterdir())

    entries = run()
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:20])
    assert run() == entries
    assert all(entry.stat().st_size > 20 for entry in entries)
