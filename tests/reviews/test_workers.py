"""Batches in this process and on local workers."""

import os
import sys

import joblib
import pytest

from compare_ppl import InputError
from compare_ppl.readers.workers import Workers, open_workers


def test_only_much_text_starts_workers(monkeypatch):
    def processes(characters):
        return set(Workers().for_text(characters).map(os.getpid, [()] * 4))

    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    assert processes(10**6) == {os.getpid()}
    assert os.getpid() not in processes(10**9)


def test_batches_are_read_in_order_and_only_a_little_ahead():
    taken = []
    batches = (taken.append(number) or (-number,) for number in range(50))
    for number, result in enumerate(Workers(2).map(abs, batches)):
        assert result == number
        assert len(taken) <= number + 5
    assert number == 49


def test_the_death_of_a_local_worker_is_explained():
    with pytest.raises(InputError, match="worker process was ended"):
        list(Workers(2).map(os._exit, [(1,)]))


def test_workers_and_a_scheduler_exclude_each_other():
    with pytest.raises(InputError, match="Leave it out"), open_workers(2, "tcp://127.0.0.1:0"):
        pass


def test_a_scheduler_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "compare_ppl.readers.cluster", raising=False)
    with pytest.raises(InputError, match=r"\[dask\]"), open_workers(None, "tcp://127.0.0.1:0"):
        pass
