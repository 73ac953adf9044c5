"""How many cores and how much memory this process may use, under affinity and cgroup limits."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """This process's cgroup and its ancestors, in version 1 or 2. A limit on any of them binds."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            relative = Path(group.lstrip("/"))
            yield from (CGROUP_ROOT / controllers / folder for folder in (relative, *relative.parents))


def _limits(folder: Path, *names: str) -> list[int]:
    """The positive numbers in those of these files that exist. No limit is written `max` or -1."""
    words = [word for name in names if (folder / name).exists() for word in (folder / name).read_text().split()]
    return [int(word) for word in words if word.isdigit()]


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for folder in _cgroup_folders("cpu"):
        match _limits(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                cores = min(cores, math.ceil(quota / period))
    return cores


def usable_memory() -> int:
    import psutil

    limits = [_limits(folder, "memory.max", "memory.limit_in_bytes") for folder in _cgroup_folders("memory")]
    return min([int(psutil.virtual_memory().available), *(limit for found in limits for limit in found)])
