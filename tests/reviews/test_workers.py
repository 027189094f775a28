"""Batches in this process and on local workers."""

import os
import sys

import pytest

from compare_ppl import InputError
from compare_ppl.readers import workers
from compare_ppl.readers.workers import Workers, open_workers


def processes(chosen, **how):
    return {pid for _, pid in chosen.map(os.getpid, [(0, ())] * 4, **how)}


def test_only_much_text_starts_workers(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    assert processes(Workers(), characters=10**6) == {os.getpid()}
    assert processes(Workers(2), characters=10**9, is_threaded=True) == {os.getpid()}
    assert os.getpid() not in processes(Workers(), characters=10**9)


def test_batches_are_read_only_a_little_ahead():
    taken = []
    batches = ((taken.append(number) or number, (-number,)) for number in range(50))
    for number, (tag, result) in enumerate(Workers(2).map(abs, batches, characters=0)):
        assert tag == result == number
        assert len(taken) <= number + 5
    assert number == 49


def test_the_death_of_a_local_worker_is_explained():
    with pytest.raises(InputError, match="worker process was ended"):
        list(Workers(2).map(os._exit, [(0, (1,))], characters=0))


def test_workers_and_a_scheduler_exclude_each_other():
    with pytest.raises(InputError, match="Leave it out"), open_workers(2, "tcp://127.0.0.1:0"):
        pass


def test_a_scheduler_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "compare_ppl.readers.cluster", raising=False)
    with pytest.raises(InputError, match=r"\[dask\]"), open_workers(None, "tcp://127.0.0.1:0"):
        pass
