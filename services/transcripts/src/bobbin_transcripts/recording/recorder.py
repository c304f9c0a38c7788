"""Brings a thread's transcript up to date with its folders and its audit records."""

import asyncio
import time
import weakref
from dataclasses import dataclass
from pathlib import Path

from bobbin_common.bus.resources import DAY
from bobbin_common.bus.tables import Stale
from bobbin_common.ids import Place
from bobbin_common.service import Host
from bobbin_common.transcript import Entry
from bobbin_transcripts.archive import Archive
from bobbin_transcripts.audit_trail import AuditTrail, Fact
from bobbin_transcripts.raw.tail import Progress, in_time_order, read_folder
from bobbin_transcripts.recording.appender import Appender
from bobbin_transcripts.recording.facts import KINDS, as_entries, new_facts

LAG_SECONDS = 0.5
"""The CLI writes its lines late. An audit record waits this long for those that came before it,
or else a turn's first request would be charged to the turn before."""


@dataclass(eq=False)
class Source:
    """A folder that is being recorded."""

    folder: Path
    place: Place
    since: float
    progress: Progress
    gone: bool = False
    """Its worker's record has been removed."""


class Recorder:
    def __init__(self, host: Host, archive: Archive, trail: AuditTrail) -> None:
        self._host = host
        self._archive = archive
        self._trail = trail
        self._locks = weakref.WeakValueDictionary[Place, asyncio.Lock]()
        self.sources: dict[str, Source] = {}
        self.ready = asyncio.Event()
        """Set once the folders that were there at start-up are among the sources."""

    async def notice(self, fact: Fact) -> None:
        """A worker that never wrote a line still has a beginning and an end."""
        if fact.record.kind in KINDS:
            await asyncio.sleep(min(LAG_SECONDS, max(0, fact.at + LAG_SECONDS - time.time())))
            await self.ready.wait()
            await self.record(fact.place, until=fact.at)

    async def record(self, place: Place, *, until: float = 0) -> None:
        """Audit records from before `until` wait no longer."""
        async with self._locks.setdefault(place, asyncio.Lock()):
            appender, more = Appender(self._archive, place), True
            while more:
                try:
                    more = await self._round(appender, place, until)
                except Stale:
                    appender = Appender(self._archive, place)

    async def _round(self, appender: Appender, place: Place, until: float) -> bool:
        """Whether there is more to read."""
        now = time.time()
        lines, progress, more = await asyncio.to_thread(_read, self._sources_of(place), now)
        if not (lines or until):  # Much of what the CLI writes makes no entry.
            return self._advance(progress, more)
        await appender.catch_up()
        if not (place.thread or lines or appender.summary.entries):
            return self._advance(progress, more)  # Spares come and go here, with no router.
        newest = max((line.at for line in lines), default=0)
        horizon = newest if more else max(newest, until, now - LAG_SECONDS)
        facts = await new_facts(self._trail, appender.summary, until=horizon)
        entries = in_time_order([as_entries(facts, appender.summary), lines])
        keep_seconds = self._host.config.transcripts.keep_days * DAY
        await appender.add(entries, now=now, keep_seconds=keep_seconds)
        await appender.save({fact.record.kind: fact.position for fact in facts})
        return self._advance(progress, more)

    def _sources_of(self, place: Place) -> list[Source]:
        sources = (source for source in self.sources.values() if source.place == place)
        return sorted(sources, key=lambda source: source.since)

    @staticmethod
    def _advance(progress: dict[Source, Progress], more: bool) -> bool:
        for source, reached in progress.items():
            source.progress = reached
        return more


def _read(sources: list[Source], now: float) -> tuple[list[Entry], dict[Source, Progress], bool]:
    """An earlier worker is read to its end before a later one is begun."""
    lines: list[Entry] = []
    progress = {}
    for source in sources:
        reading = read_folder(source.folder, source.progress, now, final=source.gone)
        lines += reading.entries
        progress[source] = reading.progress
        if reading.more:
            return lines, progress, True
    return lines, progress, False
