"""Where the CPU time of a sample goes. It counts every process, so the machine must be quiet."""

import contextlib
import os
import statistics
from collections import Counter, defaultdict
from pathlib import Path

from rich.table import Table

from benchmarks import gauges

PROGRAMS = {
    "claude": "Claude Code",
    "python": "Workers' Python",
    **dict.fromkeys(("dockerd", "containerd", "containerd-shim"), "Docker"),
}
OTHERS = "Others"


class Profile:
    def __init__(self, bobbin):
        self._ours = {pid: name for name, pid in gauges.processes_of(bobbin).items()}
        self._ours[os.getpid()] = "The simulators"
        self._samples = defaultdict(list)

    @contextlib.contextmanager
    def of(self, column):
        """A process that ends within the block, as runc does, is left out."""
        before = _clocks()
        yield
        spent = Counter()
        for pid, seconds in (_clocks() - before).items():
            spent[self._name(pid)] += seconds
        self._samples[column].append(spent + Counter({"In all": spent.total()}))

    def table(self):
        columns = self._samples.values()
        names = sum((it for samples in columns for it in samples), Counter()).most_common()
        table = Table("Median CPU ms", *self._samples)
        for name, _ in names:
            medians = (statistics.median(it[name] for it in samples) for samples in columns)
            table.add_row(name, *(f"{1000 * seconds:.0f}" for seconds in medians))
        return table

    def _name(self, pid):
        try:
            program = Path(f"/proc/{pid}/comm").read_text().strip()
        except OSError:
            return OTHERS
        return self._ours.get(pid) or PROGRAMS.get(program, OTHERS)


def _clocks():
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())  # noqa: PTH208
    return Counter({pid: gauges.cpu_seconds(pid) for pid in pids})
