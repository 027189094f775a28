"""Speed and memory, each job beside its peer.

    python benchmarks/speed.py [JOB ...]

Every measurement is a process of its own. Cold is a first run, with imports and compilation; warm
is a second run of the command, which finds its compiled code in the cache. Memory is the peak of
the process and its workers together. `others_cores` tells how busy the rest of the machine was.

arena-rank pins its own NumPy and JAX, so `votes` needs ARENA_PYTHON: a Python that has it.
"""

import argparse
import json
import os
import shutil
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


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.system + getattr(times, "nice", 0)


def run(folder, *arguments, python=sys.executable):
    """Run Python with `arguments`. Returns its time, memory and cores, and any last JSON line."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("JAX_", "PYTHONDONT"))}
    environment["XDG_CACHE_HOME"] = str(folder / "cache")
    with (folder / "log").open("w+") as log:
        start, peak, busy, own = time.perf_counter(), 0, busy_seconds(), os.times()
        command = [python, *map(str, arguments)]
        process = psutil.Popen(command, stdout=log, stderr=log, env=environment)
        family, polls = [process], 0
        while process.poll() is None:
            with suppress(psutil.Error):  # a process can end between two questions
                if polls % 20 == 0:
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            polls += 1
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        log.seek(0)
        lines = log.read().splitlines()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, "\n".join(lines))
    figures = next((json.loads(line) for line in reversed(lines) if line.startswith('{"')), {})
    spent = [after - before for after, before in zip(os.times(), own, strict=True)]
    return {
        "seconds": seconds,
        "cpu_seconds": sum(spent[2:4]),
        "peak_gib": peak / 2**30,
        "others_cores": (busy_seconds() - busy - sum(spent[:4])) / seconds,
        **figures,
    }


def summed_up(runs):
    """The first of `runs`, which is cold, and the median time of any others as warm."""
    cold, *warm = runs
    if not warm:
        return cold
    return cold | {"warm_seconds": statistics.median(one["seconds"] for one in warm)}


def saved(folder, table):
    table.to_csv(path := folder / "input.csv", index=False)
    return path


def with_truth(figures, out, truth):
    if truth is None:
        return figures
    scores = pd.read_csv(out / "rankings.csv").drop_duplicates("entity").set_index("entity")
    return figures | {"spearman_with_truth": scores["score"].corr(truth, method="spearman")}


def ours(folder, path, *flags, truth=None, runs=1):
    """Time `rank`, from an empty cache, and check its scores against any `truth`."""
    shutil.rmtree(folder / "cache", ignore_errors=True)
    command = ("-m", "compare_ppl", "rank", path, "--out", out := folder / "ours", *flags)
    figures = summed_up([run(folder, *command) for _ in range(runs)])
    figures["report_mb"] = (out / "report.html").stat().st_size / 1e6
    return with_truth(figures, out, truth)


def peer(folder, name, path, *more, truth=None, python=sys.executable):
    command = (HERE / "speed_peers.py", name, path, out := folder / "peer", *more)
    return with_truth(run(folder, *command, python=python), out, truth)


def cars(folder):
    """The script takes one review after another, so it is timed on the smaller file only."""
    aspects = data_path("reviews/car_aspects.toml")
    path = saved(folder, speed_data.car_reviews(1_000_000))
    figures = {"1,000,000": ours(folder, path, "--aspects", aspects)}
    path = saved(folder, speed_data.car_reviews(100_000))
    figures["100,000"] = ours(folder, path, "--aspects", aspects)
    return figures | {"script, 100,000": peer(folder, "vader", path, aspects)}


def sedans(folder):
    path, aspects = data_path("reviews/sedans.csv.gz"), data_path("reviews/car_aspects.toml")
    return {
        "ours": ours(folder, path, "--aspects", aspects, runs=2),
        "script": peer(folder, "vader", path, aspects),
    }


def shop(folder):
    table, truth = speed_data.shop_reviews(1_000_000)
    path = saved(folder, table)
    del table
    # The texts are dealt at random, so stars that were not named would be refused as unrelated.
    return {"ours": ours(folder, path, "--stars-column", "stars", truth=truth)}


def sentences(folder):
    table, truth = speed_data.sentences(1_000_000)
    path = saved(folder, table)
    return {
        "ours": ours(folder, path, truth=truth),
        "peer": peer(folder, "pipeline", path, truth=truth),
    }


def lounges(folder):
    return {"nuts": ours(folder, data_path("reviews/lounges.csv.gz"), "--engine", "nuts")}


def votes(folder):
    table, truth = speed_data.votes(1_000_000)
    path, python = saved(folder, table), os.environ.get("ARENA_PYTHON", sys.executable)
    return {
        "ours": ours(folder, path, truth=truth, runs=2),
        "arena-rank": peer(folder, "arena", path, truth=truth, python=python),
    }


def both_sides(script, *arguments):
    return lambda folder: {s: run(folder, HERE / script, *arguments, s) for s in ("ours", "peer")}


JOBS = {
    "cars": cars,
    "sedans": sedans,
    "shop": shop,
    "sentences": sentences,
    "lounges": lounges,
    "votes": votes,
    "gradient": both_sides("speed_engines.py", "gradient"),
    "svi": both_sides("speed_engines.py", "svi"),
    "nuts": both_sides("speed_engines.py", "nuts"),
    "rating": both_sides("speed_rating.py"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", choices=JOBS, help="default: all")
    for name in parser.parse_args().jobs or JOBS:
        with tempfile.TemporaryDirectory() as folder:
            show(f"speed_{name}", pd.DataFrame.from_dict(JOBS[name](Path(folder)), orient="index"))


if __name__ == "__main__":
    main()
