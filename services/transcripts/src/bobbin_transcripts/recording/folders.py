"""Each raw folder's life: found, watched while its worker lives, read to the end, and removed.

Folders are polled. A recursive watch would follow a worker's links, and file events do not cross
every kind of container mount.
"""

import asyncio
import re
import time

import structlog

from bobbin_common.audit import Spawned
from bobbin_common.bus.tables import Table
from bobbin_common.ids import Place
from bobbin_common.loops import Reconciler, every, tolerate
from bobbin_common.service import Host
from bobbin_transcripts.audit_trail import AuditTrail, Fact
from bobbin_transcripts.raw.folder import Survey, remove, survey
from bobbin_transcripts.raw.tail import Progress
from bobbin_transcripts.recording.recorder import LAG_SECONDS, Recorder, Source

log = structlog.get_logger()

SWEEP_SECONDS = 2
BUSY_POLL_SECONDS = 0.04
QUIET_POLL_SECONDS = 0.15
BUSY_SECONDS = 5
SECONDS_PER_NAME = 0.0005
"""A folder full of files is polled less often, so that it costs no more than any other."""
REST_PER_WORK = 4
"""The longer recording takes, the longer until the next look. On a busy machine that makes for
fewer and larger rounds, and leaves the cores to replies."""
LONGEST_REST_SECONDS = LAG_SECONDS / 2
"""Or else another node could record a request's cost before this one has read its ask."""
SETTLE_SECONDS = 0.05
"""A burst of claims needs only one sweep, and the CLI writes its first line later than this."""
RETRY_SECONDS = 2

_WORKER_ID = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)


class Folders:
    def __init__(self, host: Host, recorder: Recorder, trail: AuditTrail) -> None:
        self._host = host
        self._root = host.settings.transcripts_dir
        self._recorder = recorder
        self._trail = trail
        self._progress = Table(host.store.bus, "transcript-progress", Progress)
        self._saved: dict[str, Progress] = {}
        self._sweeps = Reconciler(host.tasks, lambda _: self._sweep())

    async def run(self) -> None:
        async def sweep() -> None:
            self._sweeps.wake("folders")

        await self._host.store.workers.on_change(lambda _: self._sweeps.wake("folders"))
        await every(SWEEP_SECONDS, sweep)

    async def _sweep(self) -> None:
        await asyncio.sleep(SETTLE_SECONDS)
        # A record is written before its folder is made, so folders are listed first.
        folders = self._listing()
        workers = set(await self._host.store.workers.keys())
        for id, source in list(self._recorder.sources.items()):
            source.gone = id not in workers
            await self._save(source)
        claimed = await self._claimed(workers - self._recorder.sources.keys())
        orphans = await self._orphans(folders - workers - self._recorder.sources.keys())
        for source in (*claimed, *orphans):
            self._recorder.sources[source.folder.name] = source
            self._host.tasks.create_task(self._follow(source))
        self._recorder.ready.set()

    def _listing(self) -> set[str]:
        found = (path for path in self._root.glob("*") if _WORKER_ID.fullmatch(path.name))
        return {path.name for path in found if path.is_dir() and not path.is_symlink()}

    async def _claimed(self, ids: set[str]) -> list[Source]:
        """A folder may not exist yet. If it never does, the worker is on another node."""
        workers = await asyncio.gather(*map(self._host.store.workers.get, ids))
        return [
            await self._source(worker.id, worker.claim.place, worker.claim.at)
            for worker in workers
            if worker and worker.claim
        ]

    async def _orphans(self, ids: set[str]) -> list[Source]:
        """Their workers came and went unseen. One that never served a thread leaves nothing."""
        spawnings = await self._spawnings({id for id in ids if self._may_hold_lines(id)})
        for id in ids - spawnings.keys():
            await tolerate(asyncio.to_thread(remove, self._root / id))
        return [
            await self._source(id, fact.place, fact.at, gone=True) for id, fact in spawnings.items()
        ]

    def _may_hold_lines(self, id: str) -> bool:
        try:
            return bool(survey(self._root / id).files)
        except OSError:
            return True

    async def _spawnings(self, ids: set[str]) -> dict[str, Fact]:
        if not ids:
            return {}
        return {
            fact.record.worker: fact
            async for fact in self._trail.read(None, "spawned")
            if isinstance(fact.record, Spawned) and fact.record.worker in ids
        }

    async def _source(self, id: str, place: Place, since: float, *, gone: bool = False) -> Source:
        self._saved[id] = progress = await self._progress.get(id) or Progress()
        return Source(self._root / id, place, since, progress, gone)

    async def _save(self, source: Source) -> None:
        id, progress = source.folder.name, source.progress
        if progress.marks and not source.gone and progress != self._saved.get(id):
            await self._progress.put(id, progress)
            self._saved[id] = progress

    async def _follow(self, source: Source) -> None:
        id = source.folder.name
        with structlog.contextvars.bound_contextvars(worker=id):
            while self._recorder.sources.get(id) is source:
                await tolerate(self._watch_to_the_end(source))
                await asyncio.sleep(RETRY_SECONDS)

    async def _watch_to_the_end(self, source: Source) -> None:
        await self._watch(source)
        await self._recorder.record(source.place)
        await asyncio.to_thread(remove, source.folder)
        id = source.folder.name
        await self._progress.remove(id)
        del self._recorder.sources[id], self._saved[id]

    async def _watch(self, source: Source) -> None:
        recorded, busy_until = Survey().files, time.monotonic() + BUSY_SECONDS
        while not source.gone:
            found, began = survey(source.folder), time.monotonic()
            if found.files != recorded:
                await self._recorder.record(source.place)
                recorded, busy_until = found.files, time.monotonic() + BUSY_SECONDS
            pause = BUSY_POLL_SECONDS if time.monotonic() < busy_until else QUIET_POLL_SECONDS
            rest = min((time.monotonic() - began) * REST_PER_WORK, LONGEST_REST_SECONDS)
            await asyncio.sleep(max(pause, rest, found.names * SECONDS_PER_NAME))
