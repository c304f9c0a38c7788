"""Workers that threads are waiting for take turns to boot, one for each core.

A boot is bound by CPU. All at once, every thread would wait as long as the last, and the last
longer than it does in turn.
"""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator

from bobbin_common.records import Claim, Worker
from bobbin_common.store import Store
from bobbin_orchestrator.runtimes.protocol import Runtime

CORES = os.cpu_count() or 1
TURN_SECONDS = 2
"""A worker that is not heard from by then holds up the next no longer."""
LOOK_SECONDS = 0.25
PATIENCE_SECONDS = 30
"""Then a worker boots out of turn, well before its thread could take it for silent."""


class Boots:
    def __init__(self, store: Store, runtime: Runtime, at_once: int = CORES) -> None:
        self._store = store
        self._runtime = runtime
        self._turns = asyncio.Semaphore(at_once)

    @property
    def crowded(self) -> bool:
        return self._turns.locked()

    @contextlib.asynccontextmanager
    async def turn(self, worker: Worker) -> AsyncIterator[None]:
        """The block starts it. Spares need no turn, since they are warmed one at a time."""
        if worker.claim is None or not await self._take_turn():
            yield
            return
        try:
            yield
            await self._outlast_boot(worker.id, worker.claim)
        finally:
            self._turns.release()

    async def _take_turn(self) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await self._turns.acquire()
        return False

    async def _outlast_boot(self, id: str, claim: Claim) -> None:
        threads, key, began = self._store.threads, claim.place.key, time.time()

        async def heard_or_unwanted() -> bool:
            thread = await threads.get(key)
            session = thread.session if thread and thread.wants(claim.generation) else None
            return session is None or session.heard_at > began

        while not await self._store.bus.until(threads.bell(key), heard_or_unwanted, LOOK_SECONDS):
            if time.time() > began + TURN_SECONDS or not await self._is_running(id):
                return

    async def _is_running(self, id: str) -> bool:
        container = (await self._runtime.containers(id)).get(id)
        return container is not None and container.state == "running"
