"""Bobbin under steady, light traffic, to show that nothing piles up: `python -m benchmarks.soak`.

Each fifth of the run is given by its medians. The first is the warm-up.
"""

import argparse
import asyncio
import random
import statistics
import sys
import time
from pathlib import Path

import httpx
import uvloop
from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks import gauges
from benchmarks.gauges import KIB, disk_bytes
from benchmarks.rig import rigged
from benchmarks.soak import traffic
from bobbin_common.bus.catalogue import PLANES
from bobbin_common.bus.resources import DAY, LANES
from tests.support.bobbin import free_port
from tests.support.docker import docker_engine
from tests.support.waiting import until
from tests.transcripts.rig import TOKEN

SAMPLES = 100
MOST_ACTIONS = 14_400
"""Beyond this the channel would reach its limit of wakes in a day."""
IDLE_MINUTES = 0.5
NO_CAP_USD = 100_000
"""The simulated model caches nothing, so the default caps would end the run in half an hour."""
PROCESS = ("memory", "descriptors")
FOLDERS = {"Raw transcripts": "transcripts", "The router's own": "routers", "Notes": "memory"}

# Streams with no limit of age that are meant to grow, and what ends each of their records.
KEPT = {"KV_threads": "for good", "KV_wakes": "1 d after it ends"}
STANDING_RECORDS = 3
"""The most that any other such stream may hold once all is quiet, such as a node and its spare."""


class Sampler:
    """A sample has a figure for each pair of what is measured and whose it is."""

    def __init__(self, rig, docker_root):
        self.rig, self.bobbin, self.docker_root = rig, rig.bobbin, docker_root
        self.samples = []
        self._images = {it for it in docker_root.glob("*/*") if it.parent.name != "containers"}

    async def run(self, mix, seconds):
        began, names = time.monotonic(), gauges.processes_of(self.bobbin)
        print("Memory and descriptors are of:", *names, flush=True)
        for number in range(1, SAMPLES + 1):
            await asyncio.sleep(began + number * seconds / SAMPLES - time.monotonic())
            self.samples.append(now := await self.sample() | {("count", "threads"): mix.threads})
            memory, fds = (" ".join(f"{now[it, name]:.0f}" for name in names) for it in PROCESS)
            store = sum(kib for (what, _), kib in now.items() if what == "files")
            print(
                f"{(time.monotonic() - began) / 60:5.1f} min  {mix.done.total():4} done  "
                f"MiB {memory}  fds {fds}  containers {now['held', 'Containers']}  "
                f"NATS {store / KIB:.1f} MiB",
                flush=True,
            )

    async def sample(self):
        containers = await self.rig.docker("ps", "--all", "--quiet", "--filter=label=bobbin.worker")
        streams = await self.bobbin.store.bus.js.streams_info()
        return (
            {("held", "Containers"): len(containers.split())}
            | {("records", it.config.name): it.state.bytes / KIB for it in streams}
            | await asyncio.to_thread(lambda: dict(self._read()))
        )

    def _read(self):
        home = self.bobbin.home
        for name, pid in gauges.processes_of(self.bobbin).items():
            yield ("memory", name), gauges.memory_mib(pid)
            yield ("descriptors", name), gauges.descriptors(pid)
        for stream in home.glob("nats/jetstream/*/streams/*"):
            yield ("files", stream.name), disk_bytes(stream) / KIB
        yield ("held", "Workers' folders"), len(list(home.glob("transcripts/*")))
        for name, folder in FOLDERS.items():
            yield ("held", f"{name}, KiB"), disk_bytes(home / folder) / KIB
        docker = disk_bytes(self.docker_root, without=self._images)
        yield ("held", "Docker, less its images, KiB"), docker / KIB

    def fifths(self, *gauge):
        figures, fifth = [sample[gauge] for sample in self.samples], SAMPLES // 5
        return [statistics.median(figures[at : at + fifth]) for at in range(0, SAMPLES, fifth)]

    def early_and_late(self, *gauge):
        _, early, *_, late = self.fifths(*gauge)
        return early, late


def held_table(sampler, quiet):
    def figures(*gauge):
        return *sampler.fifths(*gauge), quiet[gauge]

    table = Table("Fifth", *"12345", "At rest, afterwards", box=box.MARKDOWN)
    for name in gauges.processes_of(sampler.bobbin):
        both = (figures(what, name) for what in PROCESS)
        table.add_row(name, *map("{:.1f} MiB, {:.0f} fds".format, *both))
    for name in (name for what, name in quiet if what == "held"):
        table.add_row(name, *map("{:,.0f}".format, figures("held", name)))
    return table


def history_table(sampler, streams):
    """A stream's files also hold replaced records, until NATS compacts the block they are in."""
    table = Table("KiB", "Early", "Late", "Its files", "A thread", "Kept", box=box.MARKDOWN)
    first, last = sampler.early_and_late("count", "threads")
    rest = []
    for stream in (it.config for it in streams):
        early, late = sampler.early_and_late("records", stream.name)
        sizes = early, late, sampler.early_and_late("files", stream.name)[1]
        if (each := (late - early) / max(1, last - first)) < 1 and stream.name not in KEPT:
            rest.append(sizes)
        else:
            table.add_row(stream.name, *map("{:,.0f}".format, sizes), f"{each:.1f}", bound(stream))
    table.add_row(f"{len(rest)} others", *(f"{sum(it):,.0f}" for it in zip(*rest, strict=True)))
    return table


def bound(stream):
    """As the server says that it enforces it."""
    if not (age := stream.max_age):
        return KEPT.get(stream.name, "")
    return f"{age / DAY:g} d" if age >= DAY else f"{age / 60:g} min"


async def age(bus, megabytes):
    """Gives each plane a past, in a channel and a lane that no service looks at."""
    for plane in PLANES:
        for number in range(megabytes * 10):
            subject = f"bobbin.{plane.name}.C0THEPAST.{number + 1}_000000.filler"
            await bus.js.publish(subject + (f".{LANES}" if plane.lanes_for else ""), bytes(100_000))


async def come_to_rest(rig, sampler, problems, seconds):
    """Only the spare is to be left, and the folders of the spare and the router. An idle NATS
    collects its garbage every two minutes, so its memory takes a while to settle."""
    await rig.configure(idleMinutes=0.001)

    async def at_rest():
        await asyncio.sleep(1)
        now = await sampler.sample()
        live = await rig.bobbin.store.live.keys()
        return now["held", "Containers"] == 1 and now["held", "Workers' folders"] <= 2 and not live

    try:
        await until(at_rest, 120)
    except AssertionError:
        problems.append("containers, folders or live threads were left over")
    await asyncio.sleep(seconds)
    return await sampler.sample()


async def main(engine, options):
    port, seconds = free_port(), options.minutes * 60
    async with (
        rigged(engine, BOBBIN_VIEWER_PORT=str(port), BOBBIN_VIEWER_TOKEN=TOKEN) as rig,
        httpx.AsyncClient(
            base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60
        ) as viewer,
    ):
        bobbin = rig.bobbin
        bobbin.model.script, bobbin.settings["wake"] = traffic.model, "ambient"
        bobbin.config["spend"] = {"dailyTotalUsd": NO_CAP_USD, "dailyPersonUsd": NO_CAP_USD}
        bobbin.settings["dailyChannelUsd"] = NO_CAP_USD
        await viewer.post("/sign-in", data={"token": TOKEN})
        sampler = Sampler(
            rig, Path((await rig.docker("info", "--format={{.DockerRootDir}}")).strip())
        )
        await age(bobbin.store.bus, options.history_mb)
        await rig.configure(idleMinutes=IDLE_MINUTES)
        await rig.warm()
        mix = traffic.Traffic(bobbin, viewer, random.Random(options.seed))
        await asyncio.gather(mix.run(seconds, options.pace), sampler.run(mix, seconds))
        problems, console = list(mix.failures), Console(width=160)
        quiet = await come_to_rest(rig, sampler, problems, seconds / 10)
        console.print(held_table(sampler, quiet))
        streams = await bobbin.store.bus.js.streams_info()
        console.print(history_table(sampler, streams))
        problems += [
            f"{it.config.name} has no bound, and still holds {it.state.messages} records"
            for it in streams
            if not bound(it.config) and it.state.messages > STANDING_RECORDS
        ]
        errors = [line for line in bobbin.log.splitlines() if '"level": "error"' in line]
        problems += [f"logged: {line[:2000]}" for line in errors[:10]]
    print(
        f"{mix.done.total()} done in {mix.threads} threads, {len(mix.failures)} not:",
        dict(mix.done),
    )
    print(*problems or ["No problems."], sep="\n")
    return bool(problems)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--pace", type=float, default=2, help="seconds between actions")
    parser.add_argument("--history-mb", type=int, default=0, help="in each plane, at the start")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not 60 <= options.minutes * 60 <= MOST_ACTIONS * options.pace:
        parser.error(f"run for at least a minute, and for at most {MOST_ACTIONS:,} actions")
    with docker_engine() as engine:
        sys.exit(uvloop.run(main(engine, options)))
