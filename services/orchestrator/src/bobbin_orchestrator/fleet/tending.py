"""Makes this node's containers match its worker records, one worker at a time.

Nothing here depends on what happened before, so start-up needs no code of its own: the first
sweep adopts the living and prunes the dead.
"""

import contextlib
import time
from collections.abc import Callable

import structlog

from bobbin_common.audit import WorkerRemoved
from bobbin_common.errors import Refused
from bobbin_common.events import WorkerExited
from bobbin_common.ids import Place
from bobbin_common.loops import Reconciler
from bobbin_common.records import Thread, Worker
from bobbin_common.redaction import redact
from bobbin_common.service import Host
from bobbin_orchestrator.fleet import plans
from bobbin_orchestrator.fleet.blueprints import blueprint, transcripts_of
from bobbin_orchestrator.fleet.boots import Boots
from bobbin_orchestrator.fleet.roster import Roster
from bobbin_orchestrator.runtimes.protocol import Container, Runtime

log = structlog.get_logger()

LOG_TAIL_CHARS = 16_000
COOL_OFF_SECONDS = 10
"""A spare that died is not replaced at once, in case its successor dies as quickly."""


class Tending:
    def __init__(
        self, host: Host, roster: Roster, runtime: Runtime, on_vacancy: Callable[[], None]
    ) -> None:
        self._host = host
        self._store = host.store
        self._roster = roster
        self._runtime = runtime
        self._on_vacancy = on_vacancy
        self._boots = Boots(host.store, runtime)
        self._cool_until = 0.0
        self.wake = Reconciler(host.tasks, self._tend).wake

    def observe(self, thread: Thread) -> None:
        """Act at once on a release or a restart, rather than at the next sweep."""
        for worker in self._roster.workers.values():
            if worker.claim and worker.claim.place == thread.place:
                assumed = Container("", plans.container_name(worker.claim), "running")
                if self._care(worker, thread, assumed):
                    self.wake(worker.id)

    async def sweep(self, live: list[Thread]) -> None:
        containers = await self._survey()
        threads = {thread.place: thread for thread in live}
        for id in containers.keys() - self._roster.workers.keys():
            self.wake(id)
        for id, worker in self._roster.workers.items():
            thread = threads.get(worker.claim.place) if worker.claim else None
            if self._care(worker, thread, containers.get(id)):
                self.wake(id)
        await self._report_unrecorded(live)
        await self._warm_one_spare()

    async def _report_unrecorded(self, live: list[Thread]) -> None:
        """A node that was taken for lost may wake, and offer a worker that has been written off."""
        for thread in live:
            id = thread.session.worker if thread.session else None
            ours = plans.node_of(thread) == self._roster.node
            if id and ours and id not in self._roster.workers:
                exit = WorkerExited(generation=thread.generation, worker=id, restarts=None)
                await self._store.events.publish(thread.place, exit, key=f"unrecorded-{id}")

    async def _survey(self) -> dict[str, Container]:
        try:
            await self._roster.images.survey()
            containers = await self._runtime.containers()
        except Exception:
            self._roster.runtime_ready = False
            raise
        self._roster.runtime_ready = self._roster.images.ready
        return containers

    async def _warm_one_spare(self) -> None:
        claimed_at = (worker.claim.at for worker in self._roster.workers.values() if worker.claim)
        calm_at = max(self._cool_until, max(claimed_at, default=0) + plans.CALM_SECONDS)
        short = plans.short_of_spares(self._roster.spares(), self._host.config)
        if short and self._roster.in_order and time.time() > calm_at and not self._boots.crowded:
            self.wake((await self._roster.enrol(short[0])).id)

    def _care(
        self, worker: Worker, thread: Thread | None, container: Container | None
    ) -> plans.Care | None:
        if worker.claim:
            return plans.care_for_claimed(worker, thread, container, time.time())
        return plans.care_for_spare(container, wanted=self._is_wanted_spare(worker))

    def _is_wanted_spare(self, worker: Worker) -> bool:
        return worker in self._roster.spares(worker.profile.channel.id)

    async def _tend(self, id: str) -> None:
        """A sweep's view may be stale by now, so everything is read again before acting."""
        container = (await self._runtime.containers(id)).get(id)
        worker = await self._roster.reread(id)
        if worker is None:
            if container:
                await self._runtime.remove(container)
            return
        if container is None and id in self._roster.tokens:
            container = await self._create(worker)
        self._roster.tokens.pop(id, None)
        worker = self._roster.workers.get(id, worker)  # It may have been claimed meanwhile.
        thread = await self._store.threads.get(worker.claim.place.key) if worker.claim else None
        match self._care(worker, thread, container):
            case "start" | "restart" as care:
                async with self._boots.turn(worker):
                    await self._start(worker, container, again=care == "restart")
            case "rename" if container and worker.claim:
                await self._runtime.rename(container, plans.container_name(worker.claim))
            case "report":
                await self._report_exit(worker, restartable=container is not None)
            case "remove":
                await self._remove(worker, container)

    async def _create(self, worker: Worker) -> Container | None:
        try:
            planned = blueprint(self._host, worker, self._roster.tokens[worker.id])
            return await self._runtime.create(planned)
        except (Refused, OSError) as refusal:
            log.error("could not create a worker", worker=worker.id, reason=str(refusal))
            return None

    async def _start(self, worker: Worker, container: Container | None, *, again: bool) -> None:
        if container:
            try:
                await self._runtime.start(container)
            except Refused as refusal:
                log.error("could not start a worker", worker=worker.id, reason=str(refusal))
                await self._runtime.remove(container)
        if again:
            await self._roster.save(worker.but(restarts=worker.restarts + 1))

    async def _report_exit(self, worker: Worker, *, restartable: bool) -> None:
        assert worker.claim is not None
        restarts = worker.restarts if restartable else None
        exit = WorkerExited(generation=worker.claim.generation, worker=worker.id, restarts=restarts)
        key = f"exit-{worker.id}-{worker.restarts}"
        await self._store.events.publish(worker.claim.place, exit, key=key)

    async def _remove(self, worker: Worker, container: Container | None) -> None:
        if self._is_wanted_spare(worker):
            self._cool_until = time.time() + COOL_OFF_SECONDS
        self._roster.withdraw(worker.id)
        if container:
            await self._store_log_tail(worker, container)
            await self._runtime.remove(container)
        with contextlib.suppress(OSError):
            transcripts_of(self._host, worker).rmdir()  # Only if the worker never wrote one.
        await self._roster.strike(worker.id)
        self._on_vacancy()

    async def _store_log_tail(self, worker: Worker, container: Container) -> None:
        try:
            tail = (await self._runtime.log_tail(container)).decode(errors="replace")
        except Refused as refusal:
            tail = str(refusal)
        place = worker.claim.place if worker.claim else Place(channel=worker.profile.channel.id)
        record = WorkerRemoved(worker=worker.id, log_tail=redact(tail)[-LOG_TAIL_CHARS:])
        await self._store.audit.publish(place, record, key=f"removed-{worker.id}")
