"""Stated limits on input, and quick refusals past them."""

from collections.abc import Iterator
from pathlib import Path

from compare_ppl.errors import InputError

MAX_TEXT_LENGTH = 1_000_000
"""Characters in one sentence or review."""
MAX_ENTITIES = 200_000
"""Different things to rank."""
MAX_ASPECTS = 200
"""Aspects to rank or to rate."""
MAX_LEVELS = 201
"""Levels on one rating scale: 0 to 100 in halves."""

_CGROUP_ROOT = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
# A container's limit, its use, and the part of that use which is cache that can be freed.
_CGROUP_V1 = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_{}active_file")
_CGROUP_V2 = ("memory.max", "memory.current", "{}active_file")


def check_count(what: str, count: int, limit: int) -> None:
    """Refuse more than `limit` of `what`, a plural such as "entities in votes.csv"."""
    if count > limit:
        raise InputError(
            f"There are {count:,} {what}, and the limit is {limit:,}. "
            "Check that the right column is used, or merge or leave out the rare ones."
        )


def check_memory(bytes_needed: float, job: str) -> None:
    """Refuse a job, such as "Ranking votes.csv", that needs more memory than is free."""
    free = available_memory()
    if bytes_needed > free:
        raise InputError(
            f"{job[:1].upper()}{job[1:]} needs about {bytes_needed / 2**30:,.1f} GiB of memory, "
            f"and {free / 2**30:,.1f} GiB is free. Use fewer rows, entities or aspects, or a "
            "larger machine."
        )


def available_memory() -> int:
    """Bytes that this process can still take, on the machine and within its container."""
    import psutil

    return min([psutil.virtual_memory().available, *_room_in_cgroups()])


def _room_in_cgroups() -> Iterator[int]:
    """The room under each limit, from the process's own control group up to the root."""
    try:
        memberships = _OWN_CGROUPS.read_text().splitlines()
    except OSError:
        return
    for line in memberships:
        _, controllers, group = line.split(":", 2)
        if controllers not in ("", "memory"):
            continue
        limit_file, use_file, cache_key = _CGROUP_V1 if controllers else _CGROUP_V2
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = _CGROUP_ROOT / controllers / level
            try:
                room = int((folder / limit_file).read_text()) - int((folder / use_file).read_text())
            except (OSError, ValueError):  # no such group here, or "max" for no limit
                continue
            yield max(0, room + _cache_bytes(folder, {cache_key.format(p) for p in ("", "in")}))


def _cache_bytes(folder: Path, keys: set[str]) -> int:
    try:
        statistics = [line.split() for line in (folder / "memory.stat").read_text().splitlines()]
    except OSError:
        return 0
    return sum(int(value) for key, value in statistics if key in keys)
