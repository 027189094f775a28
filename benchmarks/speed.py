"""Speed and memory, each job beside its peer.

    python benchmarks/speed.py [JOB ...]

Every measurement is a process of its own. Cold is a first run, with imports and compilation; warm
is a second run of the command, which finds its compiled code in the cache. Memory is the peak of
the process and its workers together. All jobs take about 40 minutes on two cores, half of it nuts.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import speed_data
from common import data_path, show

HERE = Path(__file__).parent


def run(folder, *arguments):
    """Run Python with `arguments`. Returns its time, memory and cores, and any last JSON line."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("JAX_", "PYTHONDONT"))}
    environment["XDG_CACHE_HOME"] = str(folder / "cache")
    with (folder / "log").open("w+") as log:
        start, peak = time.perf_counter(), 0
        command = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, stdout=log, stderr=log, env=environment)
        family, polls, cpu = [process], 0, {}
        while process.poll() is None:
            with suppress(psutil.Error):  # a process can end between two questions
                if polls % 25 == 0:
                    family = [process, *process.children(recursive=True)]
                    cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                peak = max(peak, sum(member.memory_info().rss for member in family))
            polls += 1
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        log.seek(0)
        lines = log.read().splitlines()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, "\n".join(lines))
    figures = next((json.loads(line) for line in reversed(lines) if line.startswith('{"')), {})
    cores = sum(cpu.values()) / seconds
    return {"seconds": seconds, "peak_gib": peak / 2**30, "busy_cores": cores, **figures}


def summed_up(runs):
    """The first of `runs` as cold, and the median of the others as warm."""
    cold, *warm = (one["seconds"] + one.get("skipped_seconds", 0) for one in runs)
    return {
        "cold_seconds": cold,
        "warm_seconds": statistics.median(warm),
        "peak_gib": max(one["peak_gib"] for one in runs),
    }


def twice(folder, *arguments, warm_runs=1):
    return summed_up([run(folder, *arguments) for _ in range(1 + warm_runs)])


def ranked(folder, table, truth, *, peer=None, flags=(), warm_runs=1):
    """Time `rank` or a peer on `table`, and check its scores against the `truth`."""
    path, out = folder / "input.csv", folder / "out"
    table.to_csv(path, index=False)
    if peer:
        figures = twice(folder, HERE / "speed_peers.py", peer, path, out, warm_runs=warm_runs)
    else:
        command = ("-m", "compare_ppl", "rank", path, "--out", out, *flags)
        figures = twice(folder, *command, warm_runs=warm_runs)
        figures["report_mb"] = (out / "report.html").stat().st_size / 1e6
    scores = pd.read_csv(out / "rankings.csv").drop_duplicates("entity").set_index("entity")
    return figures | {"spearman_with_truth": scores["score"].corr(truth, method="spearman")}


def million(folder):
    data = speed_data.sentences(1_000_000)
    ours = ranked(folder, *data, warm_runs=3)
    return {"ours": ours, "peer": ranked(folder, *data, peer="pipeline", warm_runs=3)}


def aspects(folder):
    return {
        f"{rows:,}": ranked(folder, *speed_data.sentences(rows), flags=["--aspects", "4"])
        for rows in (100_000, 1_000_000)
    }


def votes(folder):
    data = speed_data.votes(1_000_000)
    ours = ranked(folder, *data, flags=["--engine", "cavi"])
    return {"ours": ours, "peer": ranked(folder, *data, peer="bootstrap")}


def both_sides(script, *arguments):
    return lambda folder: {s: run(folder, HERE / script, *arguments, s) for s in ("ours", "peer")}


def extract(folder):
    figures, path = {}, folder / "reviews.csv"
    for count in (100_000, 1_000_000):
        speed_data.write_reviews(path, count)
        command = ("-m", "compare_ppl", "extract", path, "--out", folder / "comparisons.csv")
        figures[f"{count:,}"] = run(folder, *command)
    return figures


def usual(folder):
    command, data = ("-m", "compare_ppl"), data_path("comparisons/compsent.csv.gz")
    commands = {
        "rank": (*command, "rank", data, "--out", folder / "out"),
        "import jax, numpyro": ("-c", "import jax, numpyro"),
        "--help": (*command, "--help"),
    }
    # In turns, so that a slow spell of the machine falls on all alike.
    rounds = [{name: run(folder, *words) for name, words in commands.items()} for _ in range(10)]
    return {name: summed_up([one[name] for one in rounds]) for name in commands}


JOBS = {
    "usual": usual,
    "million": million,
    "aspects": aspects,
    "votes": votes,
    "svi": both_sides("speed_engines.py", "svi"),
    "nuts": both_sides("speed_engines.py", "nuts"),
    "rating": both_sides("speed_rating.py"),
    "extract": extract,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=JOBS, help="default: all")
    for name in parser.parse_args().jobs or JOBS:
        with tempfile.TemporaryDirectory() as folder:
            show(f"speed_{name}", pd.DataFrame.from_dict(JOBS[name](Path(folder)), orient="index"))


if __name__ == "__main__":
    main()
