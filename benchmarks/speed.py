"""`make bench`: Bobbin against the baseline, in one run. docs/performance.md has the method."""

import argparse
import asyncio
import json
import re
import statistics
from collections import defaultdict
from pathlib import Path

import uvloop
from rich.console import Console
from rich.table import Table

from benchmarks.cpu import Profile
from benchmarks.rig import QUIET_SECONDS, rigged
from tests.support.docker import docker_engine

BURST = 10
# The warden hides its maps, so its status stands in for them.
MAPS = "cat /proc/[0-9]*/smaps_rollup 2>/dev/null; grep RssAnon /proc/1/status"

# Each row's target, as a multiple of the median of one of the baseline's rows.
TARGETS = {
    "Baseline: reply": None,
    "Baseline: follow-up": None,
    "Mention to reply": (0.5, "Baseline: reply"),
    "Reply in a reaped thread": (0.6, "Baseline: reply"),
    "Follow-up in a live thread": (1.8, "Baseline: follow-up"),
    "Mention to eyes": (0.1, "Baseline: reply"),
    "Ten at once, ten spares: last reply": (4, "Baseline: reply"),
    "Ten at once, one spare: last reply": (20, "Baseline: reply"),
    "Ten at once, ten spares: median reply": None,
    "Ten at once, one spare: median reply": None,
    "Ten at once: last eyes": None,
}


async def beside_baseline(rig, seconds):
    """Comes before each of our samples, so that both meet the same noise."""
    await rig.warm()
    reply, follow_up = await rig.baseline()
    seconds["Baseline: reply"].append(reply)
    seconds["Baseline: follow-up"].append(follow_up)
    await asyncio.sleep(QUIET_SECONDS)


async def single_threads(rig, samples, seconds, profile):
    bobbin, roots = rig.bobbin, []
    for number in range(samples):
        await beside_baseline(rig, seconds)
        roots.append(root := bobbin.mention(f"hello {number}"))
        seconds["Mention to reply"].append(await rig.time_reply(root, root))
        seconds["Mention to eyes"].append(await rig.time_eyes(root))
        await asyncio.sleep(0.3)
        with profile.of("A follow-up"):
            follow_up = bobbin.reply(root, "and again")
            seconds["Follow-up in a live thread"].append(await rig.time_reply(root, follow_up))
    await rig.reap_all()
    for root in roots:
        await beside_baseline(rig, seconds)
        reply = bobbin.reply(root, "still there?")
        seconds["Reply in a reaped thread"].append(await rig.time_reply(root, reply))


async def bursts(rig, samples, seconds, profile):
    for spares, row in ((BURST, "ten spares"), (1, "one spare")):
        await rig.configure(spares=spares)
        for _ in range(samples):
            await rig.reap_all()
            await beside_baseline(rig, seconds)
            with profile.of(f"Ten at once, {row}"):
                roots = [rig.bobbin.mention(f"burst {number}") for number in range(BURST)]
                replies = [await rig.time_reply(root, root) for root in roots]
            seconds[f"Ten at once, {row}: last reply"].append(max(replies))
            seconds[f"Ten at once, {row}: median reply"].append(statistics.median(replies))
            seconds["Ten at once: last eyes"].append(max([await rig.time_eyes(r) for r in roots]))


async def footprint(rig):
    bobbin = rig.bobbin
    await rig.reap_all()
    services = [*bobbin.processes.values(), bobbin.nats.process]
    idle = sum(
        memory_mib(Path(f"/proc/{it.pid}/smaps_rollup").read_text(), "Pss") for it in services
    )
    bobbin.model.requests.clear()
    for text in ("one thing", "quite another"):
        await bobbin.settled(root := bobbin.mention(text))
    await rig.warm()
    worker = (await bobbin.thread(root)).session.worker
    container = await rig.docker("ps", "--quiet", f"--filter=label=bobbin.worker={worker}")
    maps = await rig.docker("exec", container.strip(), "sh", "-c", MAPS)
    private = memory_mib(maps, "Private_Clean|Private_Dirty|RssAnon")
    requests = bobbin.model.requests
    prefixes = {json.dumps([it.body["tools"], it.body["system"]]) for it in requests}
    return [
        ("Model requests for a one-message answer", len(requests) / 2, 1),
        ("First model request, KB", len(requests[0].raw) / 1000, 60),
        ("Different tools and system prompts in two threads", len(prefixes), 1),
        ("A session's private memory, MiB", private, 100),
        ("The idle services and NATS, MiB PSS", idle, 400),
    ]


def memory_mib(smaps, fields):
    return sum(map(int, re.findall(rf"^(?:{fields}):\s+(\d+) kB", smaps, re.MULTILINE))) / 1024


def timing_table(seconds):
    table = Table("", "p50 ms", "p95 ms", "Target ms", "Met")
    for row, target in TARGETS.items():
        if samples := sorted(1000 * sample for sample in seconds[row]):
            p50, p95 = statistics.median(samples), samples[round(0.95 * (len(samples) - 1))]
            limit = target and 1000 * target[0] * statistics.median(seconds[target[1]])
            verdict = [f"{limit:.0f}", "yes" if p50 <= limit else "NO"] if limit else []
            table.add_row(row, f"{p50:.0f}", f"{p95:.0f}", *verdict)
    return table


def size_table(rows):
    table = Table("", "Measured", "At most", "Met")
    for row, measured, limit in rows:
        table.add_row(row, f"{measured:.3g}", str(limit), "yes" if measured <= limit else "NO")
    return table


async def main(engine, options):
    seconds, console = defaultdict(list), Console(width=100)
    async with rigged(engine, options.repo_files) as rig:
        profile = Profile(rig.bobbin)
        await single_threads(rig, options.samples, seconds, profile)
        await bursts(rig, options.bursts, seconds, profile)
        console.print(timing_table(seconds))
        console.print(profile.table())
        console.print(size_table(await footprint(rig)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=15, help="threads timed one at a time")
    parser.add_argument("--bursts", type=int, default=3, help="bursts of each kind")
    parser.add_argument("--repo-files", type=int, default=0, help="give the channel such a repo")
    options = parser.parse_args()
    with docker_engine() as engine:
        uvloop.run(main(engine, options))
