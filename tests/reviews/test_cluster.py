"""Reading on a real Dask scheduler and workers, each a process on loopback."""

import os
import socket
from importlib.resources import files

import pandas as pd
import psutil
import pytest

import compare_ppl as cp
from compare_ppl.cli import main
from compare_ppl.readers import review_pass
from compare_ppl.readers.workers import Workers

pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

EARBUDS = str(files("compare_ppl") / "examples" / "earbuds.csv")


@pytest.fixture(scope="module")
def client(cluster, tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), [1, 2]) as (client, _, _):
        yield client


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(review_pass, "BATCH", 20)


def after_first_batch(monkeypatch, action):
    mapped, pending = Workers.map, [action]

    def spy(*arguments, **options):
        for result in mapped(*arguments, **options):
            while pending:
                pending.pop()()
            yield result

    monkeypatch.setattr(Workers, "map", spy)


@pytest.mark.parametrize("command", ["rank", "extract"])
def test_a_command_writes_what_a_local_run_does(client, tmp_path, command):
    def written(name, *flags):
        (folder := tmp_path / name).mkdir()
        assert main([command, EARBUDS, "--out", str(folder / "out"), *flags]) == 0
        return {f.name: f.read_bytes() for f in folder.rglob("*") if f.is_file()}

    def batches_done():
        return client.run(lambda dask_worker: dask_worker.state.executed_count)

    before = batches_done()
    assert written("cluster", "--scheduler", client.scheduler.address) == written("local")
    assert all(count > before[worker] for worker, count in batches_done().items())


def test_a_client_is_left_open_and_clean(client, example):
    found = cp.extract(example, scheduler=client)
    pd.testing.assert_frame_equal(found.comparisons, cp.extract(example).comparisons)
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert not [name for names in plugins.values() for name in names if "compare" in name]


def test_a_worker_killed_midway_loses_nothing(cluster, tmp_path, example, monkeypatch):
    """The only worker dies with batches in hand, so one that joins later must do the rest."""
    expected = cp.extract(example)
    with cluster(tmp_path, [1]) as (client, _, add_worker):
        (pid,) = client.run(os.getpid).values()
        after_first_batch(monkeypatch, lambda: (psutil.Process(pid).kill(), add_worker()))
        found = cp.extract(example, scheduler=client)
        assert pid not in client.run(os.getpid).values()
    pd.testing.assert_frame_equal(found.comparisons, expected.comparisons)
    assert found.left_out == expected.left_out


def test_a_cluster_that_starts_empty_and_then_is_lost(cluster, tmp_path, example, monkeypatch):
    with cluster(tmp_path, []) as (client, scheduler, add_worker):

        def batches():
            add_worker()
            yield (-1,)

        with pytest.warns(cp.DataWarning, match="no workers yet"):
            (result,) = Workers(client=client).map(abs, batches())
        assert result == 1
        after_first_batch(monkeypatch, scheduler.kill)
        with pytest.raises(cp.InputError, match="was lost"):
            cp.extract(example, scheduler=client.scheduler.address)
        client.close(timeout=2)


def test_an_unreachable_scheduler_is_refused(tmp_path, capsys):
    with socket.socket() as held:  # bound, so that nothing else has the port, but not listening
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        status = main(["rank", EARBUDS, "--out", str(tmp_path / "out"), "--scheduler", address])
    assert status == 2
    assert capsys.readouterr().err.startswith(f"error: No Dask scheduler answers at {address}.")
    assert not (tmp_path / "out").exists()
