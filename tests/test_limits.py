import pandas as pd
import pytest

from compare_ppl import InputError, limits
from compare_ppl.files import read_table
from compare_ppl.files.columns import check_text_length

MIB = 2**20


def test_text_length():
    longest = "a" * limits.MAX_TEXT_LENGTH
    table = read_table(pd.DataFrame({"fits": ["", longest], "text": ["", longest + "a"]}))
    check_text_length(table, "fits")
    with pytest.raises(InputError, match="row 1, column 'text': the text has 1,000,001"):
        check_text_length(table, "text")


def test_count():
    limits.check_count("aspects", 200, 200)
    with pytest.raises(InputError, match="201 aspects, and the limit is 200"):
        limits.check_count("aspects", 201, 200)


def test_a_job_too_large_for_the_machine():
    limits.check_memory(MIB, "ranking")
    with pytest.raises(InputError, match=r"Ranking needs about 1,048,576\.0 GiB"):
        limits.check_memory(2**50, "ranking")


@pytest.mark.parametrize(
    "files",
    [
        {
            "self": "0::/outer/inner",
            "outer/inner/memory.max": "max",
            "outer/inner/memory.current": MIB,
            "outer/memory.max": 10 * MIB,
            "outer/memory.current": 8 * MIB,
            "outer/memory.stat": f"anon {5 * MIB}\nactive_file {MIB}\ninactive_file {2 * MIB}",
        },
        {
            "self": "5:cpu:/other\n4:memory:/seen/only/from/the/host",
            "memory/memory.limit_in_bytes": 10 * MIB,
            "memory/memory.usage_in_bytes": 8 * MIB,
            "memory/memory.stat": f"inactive_file {MIB}\ntotal_inactive_file {3 * MIB}",
        },
    ],
    ids=["cgroup v2", "cgroup v1"],
)
def test_a_containers_limit_counts_and_its_file_cache_does_not(tmp_path, monkeypatch, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "self")
    assert limits.available_memory() == 5 * MIB


def test_a_file_too_large_for_memory_is_refused_unread(tmp_path, monkeypatch):
    (path := tmp_path / "big.csv").write_text("a,b\n" * 1000)
    monkeypatch.setattr(limits, "available_memory", lambda: 5000)
    with pytest.raises(InputError, match=r"Reading .*big\.csv needs"):
        read_table(path)
