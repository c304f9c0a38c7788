"""What a running Bobbin holds: memory, descriptors, containers and disk. It reads Linux's /proc."""

import contextlib
import os
import re
import time
from pathlib import Path

KIB = 2**10


def processes_of(bobbin):
    return {name: it.pid for name, it in (bobbin.processes | {"NATS": bobbin.nats.process}).items()}


def memory_mib(pid, field="RssAnon"):
    """By default without the files that it maps, which the kernel may drop at any time."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"^{field}:\s+(\d+) kB", status, re.MULTILINE)[1]) / KIB


def descriptors(pid):
    return sum(1 for _ in Path(f"/proc/{pid}/fd").iterdir())


def cpu_seconds(pid):
    """By the clock that clock_getcpuclockid(3) would name, which Python does not offer."""
    try:
        return time.clock_gettime(~pid << 3 | 2)
    except OSError:  # It has just gone.
        return 0


def disk_bytes(folder, *, without=frozenset()):
    """The lengths of its files, outside the folders `without`."""
    total = 0
    for parent, folders, files in os.walk(folder):
        folders[:] = (name for name in folders if Path(parent, name) not in without)
        for name in files:
            with contextlib.suppress(OSError):  # It has just gone.
                total += Path(parent, name).lstat().st_size
    return total
