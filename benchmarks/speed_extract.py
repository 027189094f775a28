"""Time the real `compare-ppl extract` command on many reviews, and watch its memory.

    python benchmarks/speed_extract.py 1000000

The input repeats the sedan reviews as often as needed. Prints one line of JSON. Peak memory is
the largest sum over the command and its workers; a CPU share of 2.0 means two busy cores.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from common import read


def write_reviews(path, count):
    reviews = read("reviews/sedans.csv.gz")
    for start in range(0, count, len(reviews)):
        reviews.head(count - start).to_csv(path, mode="a", header=not start, index=False)


def watch(command):
    """Run `command`; return its seconds, peak bytes, CPU seconds and number of processes."""
    start, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):  # a process can end between two questions
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed with status {process.returncode}")
    return time.perf_counter() - start, peak, sum(cpu.values()), len(cpu)


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        reviews, out = Path(folder, "reviews.csv"), Path(folder, "comparisons.csv")
        write_reviews(reviews, count)
        command = [sys.executable, "-m", "compare_ppl", "extract", reviews, "--out", out]
        seconds, peak, cpu, processes = watch(command)
        with out.open(encoding="utf-8") as lines:
            comparisons = sum(1 for _ in lines) - 1
    result = {
        "reviews": count,
        "comparisons": comparisons,
        "seconds": round(seconds, 1),
        "peak_mib": round(peak / 2**20),
        "cpu_share": round(cpu / seconds, 2),
        "processes": processes,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
